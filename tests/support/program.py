"""Runs rftop as a user would, cut off from the real user's files, cluster and cloud."""
import json
import os
import pathlib
import resource
import subprocess
import time

ROOT = pathlib.Path(__file__).resolve().parents[2]
BINARY = os.environ.get("RFTOP", str(ROOT / "build" / "rftop"))
SANITIZER_STATUS = 99


def wait_for(condition, what, seconds=30):
    """Returns the condition's first true result. `what` may be a function, called only to explain a failure."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"after {seconds} s, still waiting for {what() if callable(what) else what}"
        time.sleep(0.02)
    return result


class Program:
    def __init__(self, directory):
        self.path = BINARY
        self.directory = directory
        self.config = directory / "config" / "rftop"
        self.state = directory / "state" / "rftop"
        self.started = []
        self.env = {
            "PATH": os.environ["PATH"], "HOME": str(directory), "LANG": "C.UTF-8", "TZ": "UTC",
            "XDG_CONFIG_HOME": str(self.config.parent), "XDG_STATE_HOME": str(self.state.parent),
            "KUBECONFIG": str(directory / "kubeconfig"),
            "AWS_ENDPOINT_URL": "http://127.0.0.1:9", "AWS_EC2_METADATA_DISABLED": "true",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"halt_on_error=1:print_stacktrace=1:exitcode={SANITIZER_STATUS}",
        }

    def capped(self, megabytes=256):
        """Options for run() that cap its memory. A sanitizer maps terabytes at its start, so it gets no cap."""
        if b"__asan_init" in pathlib.Path(self.path).read_bytes():
            return {}
        return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))}

    def write(self, name, content):
        """Writes text or bytes under the test's directory, and returns the path."""
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *arguments, status=0, input=None, env=None, timeout=120, **options):
        """Runs to the end and checks the exit status, unless that is None. Output comes back as text."""
        data = input.encode() if isinstance(input, str) else input or b""
        options.setdefault("cwd", self.directory)
        result = subprocess.run([self.path, *map(str, arguments)], input=data, capture_output=True, timeout=timeout,
                                env={**self.env, **(env or {})}, start_new_session=True, **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        expected = range(4) if status is None else [status]
        assert result.returncode in expected, f"status {result.returncode}\n{result.stdout[-2000:]}\n{result.stderr}"
        return result

    def json(self, command, *arguments, **options):
        return json.loads(self.run(command, "-o", "json", *arguments, **options).stdout)

    def report(self, log, *arguments, **options):
        """The JSON report of a log given as text or bytes."""
        return self.json("report", self.write("given.log", log), *arguments, **options)

    def start(self, *arguments, env=None, **options):
        """Starts it in the background. `.output()` and `.errors()` give what it has written so far."""
        out, err = (self.directory / f"started-{len(self.started)}.{end}" for end in ("out", "err"))
        with open(out, "wb") as stdout, open(err, "wb") as stderr:
            options = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr, "cwd": self.directory,
                       "start_new_session": True, **options}
            process = subprocess.Popen([self.path, *map(str, arguments)], env={**self.env, **(env or {})}, **options)
        process.output = lambda: out.read_text(errors="replace")
        process.errors = lambda: err.read_text(errors="replace")
        self.started.append(process)
        return process

    def end_all(self):
        for process in self.started:
            process.kill()
            process.wait()
        for process in self.started:
            assert process.returncode != SANITIZER_STATUS, process.errors()
