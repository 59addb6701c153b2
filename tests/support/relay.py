"""A TCP relay on loopback that a test can break, so that one test's network faults reach no other test."""
import contextlib
import socket
import threading


def drop(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class Relay:
    def __init__(self, target_port):
        self.target_port = target_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.lock = threading.Lock()
        self.open, self.frozen = set(), set()
        self.accepting = True
        self.received = 0  # bytes from the server so far
        self.cut_at = None
        threading.Thread(target=self.accept, daemon=True).start()

    def cut(self):
        """Drops every connection, and each new one until heal()."""
        with self.lock:
            self.accepting = False
            for connection in self.open:
                drop(connection)

    def cut_after(self, count):
        """Cuts once the server has sent this many more bytes. `accepting` then turns false."""
        self.cut_at = self.received + count

    def heal(self):
        self.accepting = True

    def freeze(self):
        """The connections that are open now stay open and carry nothing more, as when a NAT forgets them."""
        with self.lock:
            self.frozen |= self.open

    def close(self):
        self.cut()
        drop(self.listener)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=self.listener.accept()[:1], daemon=True).start()

    def serve(self, client):
        with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", self.target_port)) as server:
            with self.lock:
                if not self.accepting:
                    return
                self.open |= {client, server}
            upward = threading.Thread(target=self.carry, args=(client, server, False), daemon=True)
            upward.start()
            self.carry(server, client, True)
            upward.join()
            with self.lock:
                self.open -= {client, server}

    def carry(self, source, sink, counted):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                if source not in self.frozen:
                    sink.sendall(data)
                    self.received += len(data) * counted
                if self.cut_at is not None and self.received >= self.cut_at:
                    self.cut_at = None
                    self.cut()
        if source not in self.frozen:
            drop(sink)
            drop(source)
