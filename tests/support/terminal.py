"""rftop on a screen: in a tmux of the test's own, or on a bare pty when the bytes themselves matter.

The `screen` fixture opens the first kind:

    view = screen("rf.log", size=(120, 40))
    view.wait("succeeded")          # every part given, as text or a compiled pattern; returns the screen's text
    view.open("NEFFs")              # a tab, by its name
    view.keys("s", "Down")          # as tmux names them; view.type("text") types text as it is
    assert view.quit() == 0
"""
import errno
import fcntl
import glob
import os
import pathlib
import re
import select
import shlex
import shutil
import struct
import subprocess
import tempfile
import termios

from support.program import SANITIZER_STATUS, wait_for

MOST_CAPTURES = 5


def cpu_seconds(pid):
    """Of all its threads, to the nanosecond where the system tells."""
    tasks = glob.glob(f"/proc/{pid}/task/*/schedstat")
    if tasks:
        return sum(int(pathlib.Path(task).read_text().split()[0]) for task in tasks) / 1e9
    clock = subprocess.run(["ps", "-o", "time=", "-p", str(pid)], capture_output=True, text=True, check=True).stdout
    return sum(float(part) * 60 ** place for place, part in enumerate(reversed(clock.split(":"))))


def _holds(part, text):
    return bool(part.search(text)) if isinstance(part, re.Pattern) else part in text


class Screen:
    """`command` is a list, or a line for sh. A variable whose value in `env` is None is unset."""

    def __init__(self, program, command, size=(100, 30), env=None):
        self.sockets = tempfile.mkdtemp(prefix="rftop-tmux-")  # a socket's path must be short
        self.status_file = os.path.join(self.sockets, "status")
        self.tmux_env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "SHELL": "/bin/sh"}
        variables = {"TERM": "tmux-256color", **program.env, **(env or {})}
        words = ["sh", "-c", command] if isinstance(command, str) else list(map(str, command))
        line = shlex.join(["env", "-i", *(f"{k}={v}" for k, v in variables.items() if v is not None), *words])
        script = os.path.join(self.sockets, "run")
        with open(script, "w") as out:  # the pane outlives the program, so that what it left can be read
            out.write(f"trap : INT\n{line}\necho $? >{self.status_file}\nexec cat\n")
        self.tmux("set", "-g", "status", "off", ";", "set", "-s", "escape-time", "0", ";", "new-session", "-d",
                  "-x", size[0], "-y", size[1], "-c", program.directory, f"exec sh {script}")

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-S", os.path.join(self.sockets, "socket"), "-f", "/dev/null", *map(str, arguments)]
        return subprocess.run(command, env=self.tmux_env, stdin=subprocess.DEVNULL, capture_output=True, check=check,
                              timeout=60).stdout.decode(errors="replace")

    def text(self, attributes=False):
        """The screen, with the escape sequences for its colours if `attributes`.

        A frame reaches tmux in pieces, so one capture can be half of the last frame. This captures until two in a row
        agree; a screen that never stands still gives its latest.
        """
        before = None
        for _ in range(MOST_CAPTURES):
            now = self.tmux("capture-pane", "-p", *(["-e"] if attributes else []))
            if now == before:
                break
            before = now
        return now

    def fact(self, name):
        """One of tmux's format variables, such as pane_title or alternate_on."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").rstrip("\n")

    def until(self, condition, what="a condition", seconds=30):
        """Waits until condition(text) holds, and returns that text."""
        seen = [""]

        def holds():
            seen[0] = self.text()
            return condition(seen[0])

        wait_for(holds, lambda: f"{what} on this screen:\n{seen[0]}", seconds)
        return seen[0]

    def wait(self, *parts, seconds=30):
        return self.until(lambda text: all(_holds(part, text) for part in parts), parts, seconds)

    def wait_gone(self, part, seconds=30):
        return self.until(lambda text: not _holds(part, text), f"{part!r} to go", seconds)

    def keys(self, *keys):
        """An Escape with another key hard on its heels can be read as one sequence: wait for its effect first."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def open(self, tab):
        pattern = re.compile(rf"(?<!\S)(\w) {tab}\b")
        self.keys(pattern.search(self.wait(pattern))[1])

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def pid(self):
        """Of the command, while it runs."""
        def child():
            return subprocess.run(["pgrep", "-P", self.fact("pane_pid")], capture_output=True).stdout.split()
        return int(wait_for(child, "the program to start")[0])

    def status(self):
        """None while it runs; 128 plus the number of a signal that ended it."""
        try:
            with open(self.status_file) as file:
                return int(file.read())
        except (FileNotFoundError, ValueError):
            return None

    def wait_exit(self, seconds=30):
        wait_for(lambda: self.status() is not None, lambda: f"it to exit:\n{self.text()}", seconds)
        return self.status()

    def quit(self):
        self.keys("q")
        return self.wait_exit()

    def close(self):
        """Asks for an orderly end, so that a sanitizer gets its say."""
        try:
            if self.status() is None and self.fact("alternate_on") == "1":
                self.keys("C-c", "C-c", "C-c", "y")
                wait_for(lambda: self.status() is not None or self.fact("alternate_on") == "0", "it to quit")
            assert self.status() != SANITIZER_STATUS, self.tmux("capture-pane", "-p", "-J", "-S", "-200")
        finally:
            self.tmux("kill-server", check=False)
            os.rename(self.sockets, self.sockets + "-done")  # or the dying pane may yet write its status there
            shutil.rmtree(self.sockets + "-done", ignore_errors=True)


class Pty:
    """A command on a pty that the test holds the other end of. `output` has every byte read so far."""

    def __init__(self, program, command, size=(100, 30), env=None, controlling=True, stdin=None):
        self.master, self.slave = os.openpty()
        self.output = bytearray()
        self.resize(*size)
        self.modes_at_start = self.modes()
        variables = {"TERM": "xterm-256color", **program.env, **(env or {})}
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=self.slave if stdin is None else stdin, stdout=self.slave,
            stderr=self.slave, cwd=program.directory, env={k: v for k, v in variables.items() if v is not None},
            start_new_session=True, preexec_fn=(lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0)) if controlling else None)

    def resize(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def modes(self):
        return termios.tcgetattr(self.master)

    def read(self, seconds=0):
        """Takes in what has been written, waiting that long for the first of it. Returns all the output so far."""
        while select.select([self.master], [], [], seconds)[0]:
            try:
                self.output += os.read(self.master, 65536)
            except OSError as error:
                if error.errno != errno.EIO:
                    raise
                break
            seconds = 0
        return self.output

    def wait(self, part, start=0, seconds=30):
        """Curses sends only what changed, so wait for a word, not for a line."""
        wait_for(lambda: part in self.read()[start:], lambda: f"{part} in {bytes(self.output[-2000:])}", seconds)

    def send(self, data):
        os.write(self.master, data)

    def wait_exit(self, seconds=30):
        def exited():
            self.read()
            return self.process.poll() is not None
        wait_for(exited, lambda: f"it to exit after {bytes(self.output[-2000:])}", seconds)
        self.read()
        return self.process.returncode

    def quit(self):
        self.send(b"q")
        return self.wait_exit()

    def hang_up(self):
        for fd in (self.master, self.slave):
            if fd is not None:
                os.close(fd)
        self.master = self.slave = None

    def close(self):
        self.process.kill()
        self.process.wait()
        self.hang_up()
        assert self.process.returncode != SANITIZER_STATUS, self.output[-4000:].decode(errors="replace")
