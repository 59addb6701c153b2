"""A small S3 on loopback, for keys and faults that a real server cannot be made to produce. It checks no signature."""
import collections
import contextlib
import hashlib
import http.server
import threading
import urllib.parse
from xml.sax.saxutils import escape

Request = collections.namedtuple("Request", "method key query headers")
Reply = collections.namedtuple("Reply", "status body headers", defaults=(b"", {}))


def error(status, code, **headers):
    return Reply(status, f"<Error><Code>{code}</Code><Message>as planned</Message></Error>".encode(), headers)


class FakeS3:
    """`objects` maps keys to bytes, in any bucket. `fault(request, reply)` returns another Reply, or None."""

    def __init__(self, objects, page=1000):
        self.objects, self.page, self.requests, self.fault = objects, page, [], lambda request, reply: None
        self.sizes, self.etags = {}, {}  # to claim, in place of the true ones
        outer = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                path, _, query = self.path.partition("?")
                request = Request(self.command, urllib.parse.unquote(path[1:].partition("/")[2]),
                                  dict(urllib.parse.parse_qsl(query)), self.headers)
                outer.requests.append(request)
                reply = outer.get(request) if request.key else outer.list(request.query)
                reply = outer.fault(request, reply) or reply
                with contextlib.suppress(OSError):
                    self.send_response(reply.status)
                    for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
                        self.send_header(name.replace("_", "-"), value)
                    self.end_headers()
                    self.wfile.write(reply.body if self.command == "GET" else b"")

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.socket.listen(64)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def etag(self, key):
        return f'"{self.etags.get(key) or hashlib.md5(self.objects[key]).hexdigest()}"'

    def get(self, request):
        if request.key not in self.objects:
            return error(404, "NoSuchKey")
        if request.headers.get("If-Match") != self.etag(request.key):
            return error(412, "PreconditionFailed")
        body = self.objects[request.key]
        if "Range" not in request.headers:
            return Reply(200, body)
        start = int(request.headers["Range"].removeprefix("bytes=").rstrip("-"))
        return Reply(206, body[start:], {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"})

    def list(self, query):
        prefix, start = query["prefix"], int(query.get("continuation-token", "+/=0").removeprefix("+/="))
        keys = sorted(key for key in self.objects if key.startswith(prefix))
        if "delimiter" in query:
            names = sorted({key[len(prefix):].split("/")[0] for key in keys if "/" in key[len(prefix):]})
            items = [f"<CommonPrefixes><Prefix>{urllib.parse.quote_plus(prefix + name)}/</Prefix></CommonPrefixes>"
                     for name in names]
        else:
            items = [f"<Contents><Key>{urllib.parse.quote_plus(key)}</Key><ETag>{escape(self.etag(key))}</ETag>"
                     f"<Size>{self.sizes.get(key, len(self.objects[key]))}</Size>"
                     "<LastModified>2026-03-04T05:30:00.000Z</LastModified></Contents>" for key in keys]
        end = start + self.page
        more = f"<IsTruncated>true</IsTruncated><NextContinuationToken>+/={end}</NextContinuationToken>"
        return Reply(200, (f"<ListBucketResult>{''.join(items[start:end])}{more * (end < len(items))}"
                           "<EncodingType>url</EncodingType></ListBucketResult>").encode())
