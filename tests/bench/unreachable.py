"""How soon rftop gives up on a server that accepts a connection and then says nothing. The manual promises 10 s."""
import pathlib
import socket
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support.program import Program  # noqa: E402

PROMISED_SECONDS = 10

with tempfile.TemporaryDirectory() as scratch, socket.create_server(("127.0.0.1", 0)) as server:
    rftop = Program(pathlib.Path(scratch))
    rftop.write("kubeconfig", f"""
current-context: silent
clusters: [{{name: silent, cluster: {{server: "https://127.0.0.1:{server.getsockname()[1]}"}}}}]
contexts: [{{name: silent, context: {{cluster: silent}}}}]
""")
    began = time.monotonic()
    rftop.run("follow", "job/bench", status=3)
    seconds = time.monotonic() - began
print(f"Gave up after {seconds:.1f} s")
if seconds > PROMISED_SECONDS:
    sys.exit(f"missed: giving up within {PROMISED_SECONDS} s")
