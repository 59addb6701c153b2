"""A relay to the local cluster's API server that lets a test spoil what exec sends back, as faulty proxies have."""
import contextlib
import select
import socket
import ssl
import struct

from support.cluster import STATE
from support.relay import Relay

BINARY, CONTINUATION, CLOSE, PING = 2, 0, 8, 9
OUTPUT = b"\1"


def frame(payload, opcode=BINARY, last=True):
    size = len(payload)
    length = bytes([size]) if size < 126 else struct.pack("!BH", 126, size) if size < 65536 else struct.pack(
        "!BQ", 127, size)
    return bytes([last << 7 | opcode]) + length + payload


SUCCESS = frame(b'\3{"metadata":{},"status":"Success"}')
GOODBYE = frame(struct.pack("!H", 1000), CLOSE)


def take_frame(held):
    """Removes one whole frame from a bytearray, and returns its first byte and its payload; or None."""
    if len(held) < 2:
        return None
    start = {126: 4, 127: 10}.get(held[1], 2)
    end = start + (held[1] if start == 2 else int.from_bytes(held[2:start], "big"))
    if len(held) < end:
        return None
    found = held[0], bytes(held[start:end])
    del held[:end]
    return found


class ExecRelay(Relay):
    """`spoil(message)` gets each message of standard output, channel byte first. It returns None to pass it on, or the
    pieces to send instead, each in a packet of its own; the connection ends after GOODBYE."""

    def __init__(self, namespace, spoil):
        self.spoil = spoil
        self.tls = ssl.create_default_context(cafile=STATE / "pki" / "ca.crt")
        self.tls.load_cert_chain(STATE / "pki" / "admin.crt", STATE / "pki" / "admin.key")
        super().__init__(namespace.api_port)
        namespace.relays.append(self)
        namespace.config["clusters"][0]["cluster"] = {"server": f"http://127.0.0.1:{self.port}"}
        namespace.save_config()

    def serve(self, client):
        plain = socket.create_connection(("127.0.0.1", self.target_port))
        with contextlib.suppress(OSError), client, self.tls.wrap_socket(plain, server_hostname="kubernetes") as server:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for piece in self.spoiled(self.replies(client, server)):
                client.sendall(piece)
                if piece == GOODBYE:
                    return

    def replies(self, client, server):
        server.settimeout(0.05)  # TLS has messages of its own, which make it readable with nothing to read
        while True:
            source = server if server.pending() else select.select([client, server], [], [])[0][0]
            with contextlib.suppress(TimeoutError):
                if not (data := source.recv(1 << 16)):
                    return
                if source is server:
                    yield data
                else:
                    server.sendall(data)

    def spoiled(self, replies):
        held, message, upgraded = bytearray(), b"", False
        for data in replies:
            if not upgraded and not (held + data).startswith(b"HTTP/1.1 101"):
                yield data
                continue
            held += data
            if not upgraded and b"\r\n\r\n" in held:
                head, held = held.split(b"\r\n\r\n", 1)
                upgraded = True
                yield head + b"\r\n\r\n"
            while upgraded and (found := take_frame(held)):
                first, payload = found
                if first & 8:
                    yield frame(payload, first & 15)
                    continue
                message += payload
                if first & 128:
                    pieces = self.spoil(message) if message[:1] == OUTPUT and message[1:] else None
                    yield from [frame(message)] if pieces is None else pieces
                    message = b""
