"""Generated run directories, and putting them in the local cluster's S3 server."""
import base64
import contextlib
import datetime
import hashlib
import hmac
import http.client
import os
import random
import re
import urllib.parse
import zlib

from support.genlog import RUN_DIR

BELOW = RUN_DIR.removeprefix("/var/mdl/")
AWKWARD = ["with space", " edges ", "it's", 'say "so"', "$(date)", "`date`", "a;b&c|d", "-rf", "--", "a+b=c", "100%25",
           "what?#", "star*[x]", "back\\slash", "tab\there", "two\nlines", "end\n", "<&>", "ünïcödé 帧 🎞", "\x1b[31mred",
           "~", ".hidden", "...", "end", "sums", "x" * 200, "āĂăĄąĆćĈ"]
USUAL = {"clean.txt": b"clean\n", "per_neff_mfu.txt": b"table\n", "frames/prompt_000.mp4": bytes(range(256)) * 40,
         "harmony_bundle/trace_info.pb": b"info", "harmony_bundle/a.neff": b"neff"}
HUGE = {"trace.json.gz": b"trace", "rf_results.tar.gz": b"results"}


def awkward_files(count, seed=1):
    """{path: content}, with every kind of name that has broken a shell, a URL, XML or a terminal."""
    draw = random.Random(seed)
    files = {f"frames/{name}": name.encode() for name in AWKWARD}
    files.update({"empty": b"", "protocol": b"sums\nend//\n\0", "harmony_bundle/trace_info.pb": b"info"})
    while len(files) < count:
        name = f"{draw.choice(AWKWARD)}.d/{len(files)}{draw.choice(AWKWARD)}"
        files[name] = draw.randbytes(draw.choice([0, 1, 100, 5000, 20000]))
    return files


def write_tree(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    return directory


def read_tree(directory):
    return {str(path.relative_to(directory)): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def write_large(path, megabytes):
    """No two of its megabytes are alike."""
    block = os.urandom(10**6 - 8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as out:
        for index in range(megabytes):
            out.write(index.to_bytes(8, "big") + block)
    return path


def pieces(path, size=8 << 20):
    with open(path, "rb") as file:
        while piece := file.read(size):
            yield piece


def partials(directory):
    """The sizes of the unfinished copies in a destination."""
    return [path.stat().st_size for path in directory.glob(".rftop-partial/*")]


def peak_memory(process):
    """In bytes, so far; 0 once it has exited."""
    with contextlib.suppress(OSError, TypeError), open(f"/proc/{process.pid}/status") as status:
        return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) * 1024
    return 0


class Bucket:
    """A new bucket, written with a signer that owes nothing to rftop's."""

    def __init__(self, name, port, key="localtest", secret="localtest-secret"):
        self.name, self.key, self.secret = name, key, secret
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.send("PUT", "")

    def send(self, method, key, query=None, body=b"", headers=None):
        stamp = datetime.datetime.now(datetime.timezone.utc).strftime("%Y%m%dT%H%M%SZ")
        scope = [stamp[:8], "us-east-1", "s3", "aws4_request"]
        path = urllib.parse.quote(f"/{self.name}/{key}")
        query = urllib.parse.urlencode(sorted((query or {}).items()), quote_via=urllib.parse.quote)
        headers = dict(sorted({"host": f"127.0.0.1:{self.connection.port}", "x-amz-date": stamp,
                               "x-amz-content-sha256": "UNSIGNED-PAYLOAD", **(headers or {})}.items()))
        canonical = "\n".join([method, path, query, *(f"{name}:{value}" for name, value in headers.items()), "",
                               ";".join(headers), "UNSIGNED-PAYLOAD"])
        signature = f"AWS4{self.secret}".encode()
        for text in (*scope, f"AWS4-HMAC-SHA256\n{stamp}\n{'/'.join(scope)}\n"
                             f"{hashlib.sha256(canonical.encode()).hexdigest()}"):
            signature = hmac.digest(signature, text.encode(), "sha256")
        headers["authorization"] = (f"AWS4-HMAC-SHA256 Credential={self.key}/{'/'.join(scope)},"
                                    f"SignedHeaders={';'.join(headers)},Signature={signature.hex()}")
        try:
            self.connection.request(method, f"{path}?{query}", body, headers)
            response = self.connection.getresponse()
        except ConnectionError:  # the server closes a connection that has been idle
            self.connection.close()
            self.connection.request(method, f"{path}?{query}", body, headers)
            response = self.connection.getresponse()
        text = response.read().decode()
        assert response.status // 100 == 2, f"{method} {key!r}: {text}"
        return response.headers, text

    def put_tree(self, prefix, files):
        for name, content in files.items():
            self.send("PUT", f"{prefix}/{name}", body=content)

    def put_in_parts(self, key, parts, crc=False):
        """As Mountpoint writes even the smallest file; with `crc`, a checksum of the parts' checksums is stored."""
        started = self.send("POST", key, {"uploads": ""}, headers={"x-amz-checksum-algorithm": "CRC32"} if crc else {})
        upload = {"uploadId": re.search("<UploadId>(.*)</UploadId>", started[1])[1]}
        listed = ""
        for number, part in enumerate(parts, 1):
            value = crc and base64.b64encode(zlib.crc32(part).to_bytes(4, "big")).decode()
            etag = self.send("PUT", key, {**upload, "partNumber": number}, part,
                             {"x-amz-checksum-crc32": value} if crc else {})[0]["etag"]
            listed += (f"<Part><PartNumber>{number}</PartNumber><ETag>{etag}</ETag>"
                       f"{f'<ChecksumCRC32>{value}</ChecksumCRC32>' if crc else ''}</Part>")
        self.send("POST", key, upload, f"<CompleteMultipartUpload>{listed}</CompleteMultipartUpload>".encode())
