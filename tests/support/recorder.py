"""A detached `rftop record`, and the notices that any rftop of the same test sends."""
import json
import os
import pathlib
import signal

from support.program import wait_for


class Recorder:
    """Use it in `with`, so that a recorder that a failed test leaves behind is ended."""

    def __init__(self, rftop):
        self.rftop = rftop
        self.file = rftop.write("notices.json", "")
        self.log_path = None
        rftop.write("config/rftop/config.yaml", f"notify: cat >> '{self.file}'\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if pid := self.status()["pid"]:
            os.kill(pid, signal.SIGKILL)

    def detach(self, *options):
        self.rftop.run("record", "--detach", *options)
        self.log_path = pathlib.Path(self.status()["log"])

    def stop(self):
        assert "stopped recording" in self.rftop.run("record", "--stop").stderr
        assert not self.status()["running"]

    def status(self):
        return self.rftop.json("record", "--status", status=None)

    def log(self):
        return self.log_path.read_text()

    def notices(self):
        return [json.loads(line) for line in self.file.read_text().split("\n")[:-1]]

    def wait_notices(self, count, seconds=30):
        wait_for(lambda: len(self.notices()) >= count, lambda: f"{count} notices:\n{self.log()}", seconds)
