"""What the tests of the tap and of --instrument share."""
import re
import shutil

from support.cluster import JOB, container_of, script_job, standin_job
from support.program import ROOT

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
    """The processes that exec has started, each as its line of /proc/PID/stat, split. The container's own are all in
    the session of its first."""
    asker, *lines = inside(cluster, "echo $$; cat /proc/[0-9]*/stat; true").splitlines()
    return [fields for fields in map(str.split, lines) if fields[5] not in ("1", asker)]


def offer_only(cluster, job, shell, tools):
    """Makes "dash" or "busybox" the only shell that exec finds in the Job's container, beside only these tools."""
    folder = cluster.models / "tools"
    folder.mkdir()
    shutil.copy(f"/bin/{shell}", folder / "sh")
    for tool in tools:
        (folder / tool).symlink_to(f"/bin/{tool}")
    container_of(job)["env"].append({"name": "PATH", "value": "/var/mdl/tools"})
    container_of(job)["command"][2] = "PATH=/bin\n" + container_of(job)["command"][2]


def recorded_passes(state):
    """The pass files under a state directory, by name, without their stamps."""
    return {path.name: re.sub(rb"(?m)^\S+ ", b"", path.read_bytes()).decode(errors="replace")
            for path in state.glob("**/passes/*") if not path.name.startswith("index.json")}


def run_files(cluster):
    """The text files that the cluster's one finished stand-in Job archived."""
    return {path.name: path.read_text() for path in cluster.models.glob("rolling-forcing/runs/*/*.txt")}


def whole_script():
    """The tap's script with its parts, to be run with the arguments MARK and follow or once."""
    folder = ROOT / "src/source/tap"
    return "".join(path.read_text() for path in (*sorted(folder.glob("parts/*.sh.in")), folder / "tap.sh.in"))
