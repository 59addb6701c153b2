"""Generated recordings, put straight into a test's ledger."""
import json

from support import exactlog


def manifest(env=None, claim="m-trn2", image="example.com/generated:1", script="torchrun --nproc_per_node 8 run.py",
             cpu="24", selector=None):
    container = {"name": "main", "image": image, "command": ["bash", "-c", script],
                 "env": [{"name": name, "value": str(value)} for name, value in (env or {}).items()],
                 "resources": {"requests": {"cpu": cpu}, "limits": {"cpu": "48"}}}
    pod = {"restartPolicy": "Never", "containers": [container], "nodeSelector": selector or {},
           "resourceClaims": [{"name": "neuron", "resourceClaimTemplateName": claim}]}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "bench", "namespace": "theirs"},
            "spec": {"backoffLimit": 0, "template": {"spec": pod}}}


def record(rftop, day, fps=8.0, lines=None, commit=exactlog.COMMIT, facts=None, stop=None, **job):
    """A finished run of that day of March, whose run directory is run-DAY. Returns its SOURCE. `stop` is how and why
    rftop ended it."""
    lines = lines or exactlog.whole(factor=8 / fps, provenance={"commit": commit})
    name = f"202603{day:02d}-050000-bench-day{day:02d}"
    files = {"recording.json": {"format": 1, "context": "elsewhere", "server": "https://elsewhere.test",
                                "namespace": "theirs", "job": "bench", "job_uid": f"job-{day}",
                                "pod": f"bench-day{day:02d}", "pod_uid": f"pod-{day}", "container": "main",
                                "created": f"2026-03-{day:02d}T05:00:00Z", **(facts or {})},
             "ending.json": {"exit_code": 0, "log_complete": True}, "job.json": manifest(**job)}
    if stop:
        files["stopped.json"] = {"how": stop[0], "reason": stop[1], "time": f"2026-03-{day:02d}T06:00:00Z"}
        files["ending.json"].update(exit_code=137, deleted=True)
    directory = rftop.state / "runs" / name
    directory.mkdir(parents=True)
    for file, tree in files.items():
        (directory / file).write_text(json.dumps(tree))
    (directory / "log.txt").write_text(exactlog.text(lines, 1).replace("runs/251226054205", f"runs/run-{day}"))
    return f"run/{name}"


def listed(rftop, *options):
    return rftop.json("runs", "--local", *options)["runs"]
