"""What the tests of the tap and of --instrument share."""
import re

from support.cluster import JOB, container_of, script_job, standin_job

BLOCK = re.compile(r"^ +block +\d+:", re.M)
RANK_BLOCK = re.compile(r"^\[rank(\d+)\] +block +\d+:", re.M)


def edited_standin(edits, name=JOB, **env):
    """The stand-in Job, with the first of each key in its script replaced by the value. It may use `gate`."""
    script = container_of(standin_job())["command"][2]
    for old, new in edits.items():
        assert old in script
        script = script.replace(old, new, 1)
    return script_job(script, name, **env)


def inside(cluster, script):
    return cluster.kubectl("exec", f"job/{JOB}", "--", "sh", "-c", script)


def visitors(cluster):
    """The names of the container's processes that exec started. Its own are all in the first one's session."""
    rows = [re.match(r"(\d+) \((.*)\) (\S) \d+ \d+ (\d+)", line).groups()
            for line in inside(cluster, "echo $$ '(asker) R 0 0 0'; cat /proc/[0-9]*/stat; true").splitlines()]
    return [f"{name} {state}" for _, name, state, session in rows[1:] if session not in ("1", rows[0][0])]


def recorded_passes(state):
    """The pass files under a state directory, by name, without their stamps."""
    return {path.name: re.sub(rb"(?m)^\S+ ", b"", path.read_bytes()).decode(errors="replace")
            for path in state.glob("**/passes/*") if path.name != "index.json"}


def run_files(cluster):
    """The text files that the cluster's one finished stand-in Job archived."""
    return {path.name: path.read_text() for path in cluster.models.glob("rolling-forcing/runs/*/*.txt")}
