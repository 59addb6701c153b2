"""A stand-in API server on loopback, for faults that a real one cannot be made to produce on demand. It has one Job,
and serves logs by the kubelet's rules: sinceTime is whole seconds, inclusive, and judged record by record."""
import base64
import contextlib
import copy
import datetime
import functools
import http.server
import json
import ssl
import subprocess
import threading
import urllib.parse

import yaml

from support.program import wait_for

SECOND = 10 ** 9
START = 1772600400 * SECOND
JOB = "job/bench"


@functools.lru_cache(16)
def whole_seconds(seconds):
    return datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")


def stamp(nanos, fraction=True):
    time = whole_seconds(nanos // SECOND)
    return f"{time}.{nanos % SECOND:09d}Z" if fraction else f"{time}Z"


def make_certificate(directory, name):
    """A self-signed one for 127.0.0.1 and api.test: the paths of the certificate and its key."""
    paths = directory / f"{name}.crt", directory / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1,DNS:api.test",
                    "-out", paths[0], "-keyout", paths[1]], check=True, capture_output=True)
    return paths


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def reply(self, status, body, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(data)

    def stream(self, chunks):
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in filter(None, chunks):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def do_GET(self):
        api, url = self.server.api, urllib.parse.urlsplit(self.path)
        self.query = dict(urllib.parse.parse_qsl(url.query))
        self.resource = url.path.rsplit("/", 1)[1]
        api.requests.append(copy.copy(self))
        if api.tokens is not None and self.headers.get("Authorization", "")[len("Bearer "):] not in api.tokens:
            self.reply(401, {"kind": "Status", "message": "Unauthorized"})
        elif api.intercept(self):
            pass
        elif "previous" in self.query and not api.previous:
            self.reply(400, {"kind": "Status", "message": "previous terminated container not found"})
        elif self.resource == "log":
            self.stream(api.serve_log(self.query))
        elif self.resource not in api.objects:
            self.reply(403, {"kind": "Status", "message": "forbidden"})
        elif "watch" in self.query:
            self.stream(api.serve_watch(self.resource, int(self.query["resourceVersion"])))
        else:
            with api.changed:
                objects, first = api.objects[self.resource], int(self.query.get("continue", 0))
                end = first + int(self.query.get("limit", len(objects)))
                listing = {"metadata": {"resourceVersion": str(len(api.events)),
                                        "continue": str(end) if end < len(objects) else ""},
                           "items": copy.deepcopy(objects[first:end])}
            self.reply(200, listing)


class FakeApi:
    def __init__(self, kubeconfig, tls=False):
        self.changed = threading.Condition()
        self.requests, self.events = [], []
        self.records, self.previous = [], []  # (time, bytes) of the current log file, and of the last container's
        self.now = START
        self.tokens = None  # those accepted, if any is needed
        self.intercept = lambda request: False  # may answer a request itself, and return true
        self.cuts = []  # the next log replies end, as if complete, after this many bytes each
        self.follow_error = None  # written where a follow would begin to wait
        self.streams, self.watches = [], []
        self.job = {"apiVersion": "batch/v1", "kind": "Job", "status": {},
                    "metadata": {"name": "bench", "uid": "job-1", "creationTimestamp": stamp(START, False)},
                    "spec": {"backoffLimit": 0, "template": {"spec": {
                        "restartPolicy": "Never",
                        "containers": [{"name": "main", "command": ["torchrun", "--nproc_per_node", "8"]}]}}}}
        self.pod = {"metadata": {"name": "bench-7rmn6", "uid": "pod-1", "creationTimestamp": stamp(START, False),
                                 "ownerReferences": [{"kind": "Job", "name": "bench", "uid": "job-1"}]},
                    "spec": copy.deepcopy(self.job["spec"]["template"]["spec"])}
        self.objects = {"jobs": [self.job], "pods": [self.pod], "events": []}
        self.run_container()
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.api = self
        self.cluster = {"server": f"http{'s' * tls}://127.0.0.1:{self.server.server_port}"}
        if tls:
            self.certificate, key = make_certificate(kubeconfig.parent, "server")
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(self.certificate, key)
            self.server.socket = self.tls.wrap_socket(self.server.socket, True, do_handshake_on_connect=False)
            self.cluster["certificate-authority-data"] = base64.b64encode(self.certificate.read_bytes()).decode()
        self.kubeconfig = kubeconfig
        self.set_user({})
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()
        self.end_streams()
        self.end_watches()

    def set_user(self, user):
        """Writes the kubeconfig, and returns it."""
        config = {"current-context": "fake", "clusters": [{"name": "fake", "cluster": self.cluster}],
                  "contexts": [{"name": "fake", "context": {"cluster": "fake", "user": "me", "namespace": "lab"}}],
                  "users": [{"name": "me", "user": user}]}
        self.kubeconfig.write_text(yaml.safe_dump(config))
        return config

    @contextlib.contextmanager
    def change(self):
        """What is done inside is seen all at once."""
        with self.changed:
            yield
            self.changed.notify_all()

    # ---- The pod ----

    def announce(self, resource="pods", kind="MODIFIED"):
        with self.change():
            subject = copy.deepcopy(self.pod if resource == "pods" else self.job)
            subject["metadata"]["resourceVersion"] = str(len(self.events) + 1)
            self.events.append((resource, {"type": kind, "object": subject}))

    def set_status(self, phase, **container):
        with self.change():
            self.pod["status"] = {"phase": phase, "containerStatuses": [{"name": "main", **container}]}
            self.announce()

    def run_container(self, **more):
        self.started = stamp(self.now, False)
        self.running = True
        self.set_status("Running", state={"running": {"startedAt": self.started}}, **more)

    def terminated(self, code=0, reason="Completed"):
        return {"terminated": {"exitCode": code, "reason": reason, "startedAt": self.started,
                               "finishedAt": stamp(self.now, False)}}

    def finish(self, code=0, reason="Completed", **more):
        with self.change():
            self.running = False
            self.set_status("Failed" if code else "Succeeded", state=self.terminated(code, reason), **more)

    def serve_watch(self, resource, sent):
        watch = {"resource": resource}
        self.watches.append(watch)
        while "last" not in watch:
            with self.changed:
                self.changed.wait_for(lambda: len(self.events) > sent or "last" in watch)
                news, sent = self.events[sent:], len(self.events)
            if "last" not in watch:
                yield b"".join(json.dumps(event).encode() + b"\n" for of, event in news if of == resource)
        yield watch["last"]

    def end_watches(self, last=b""):
        with self.change():
            while self.watches:
                self.watches.pop()["last"] = last

    # ---- Its log ----

    def write(self, *texts, step=1000, end="\n"):
        """Adds records, each this many nanoseconds after the last, and returns the texts."""
        with self.change():
            for text in texts:
                self.now += step
                self.records.append((self.now, (text + end).encode()))
        return list(texts)

    def rotate(self):
        """Open streams stay on the old file, and so go silent."""
        self.records = []

    def end_streams(self):
        with self.change():
            while self.streams:
                self.streams.pop()["ended"] = True

    def wait_for_stream(self):
        wait_for(lambda: self.streams, "a request that follows the log")

    def render(self, records, since, at_start):
        """Returns the bytes, and whether they end a line."""
        out = []
        for time, data in records:
            if time >= since:
                out += [stamp(time).encode() + b" " if at_start else b"", data]
            at_start = data.endswith(b"\n")
        return b"".join(out), at_start

    def serve_log(self, query):
        records = self.previous if "previous" in query else self.records
        if "tailLines" in query:
            yield self.render(records[-1:], 0, True)[0]
            return
        since = query.get("sinceTime", "1970-01-01T00:00:00Z").replace("Z", "+00:00")
        since = int(datetime.datetime.fromisoformat(since).timestamp()) * SECOND
        stream, sent, at_start = {}, 0, True
        room = self.cuts.pop(0) if self.cuts else 1 << 60
        while True:
            with self.changed:
                news, sent, running = records[sent:], len(records), self.running
            data, at_start = self.render(news, since, at_start)
            yield data[:room]
            room -= len(data)
            if room <= 0 or "follow" not in query or not running:
                return
            if self.follow_error:
                yield self.follow_error
                return
            with self.changed:
                if not stream:
                    stream["ended"] = False
                    self.streams.append(stream)
                self.changed.wait_for(lambda: len(records) > sent or stream["ended"] or not self.running)
            if stream["ended"]:
                return
