"""The board on real Jobs, in a namespace that is shared."""
import re

from support import cluster as local, genlog
from support.cluster import PATIENCE


def start(cluster, name, script, owner="me", **pod):
    job = local.script_job(script, name)
    job["metadata"]["labels"] = {"owner": owner}
    job["spec"]["template"]["spec"].update(pod)
    cluster.create(job)


def test_the_board_attaches_to_what_matches_and_judges_each_job(rftop, screen, cluster):
    good = genlog.job(neffs=0)
    (cluster.models / "good.log").write_text(good.text(stamps=False))
    ranks = ": as if by torchrun\nRANK=0 LOCAL_RANK=0 WORLD_SIZE=1 python3 -c 'import time; time.sleep(600)' &\n"
    start(cluster, "good", f"{ranks}head -n 40 /var/mdl/good.log; gate end; tail -n +41 /var/mdl/good.log")
    start(cluster, "crashes", ": as if by torchrun\nhead -n 40 /var/mdl/good.log; gate end\n"
                              "echo '[rank3]: RuntimeError: Failed to allocate DEVICE memory'; echo Done!")
    start(cluster, "stuck", ": as if by torchrun", nodeSelector={"no-such": "node"})
    start(cluster, "theirs", ": as if by torchrun\ngate never", owner="other")
    rftop.write("config/rftop/config.yaml", "selector: owner=me\n")
    view = screen(size=(200, 40))
    text = view.wait("with owner=me", "3 live", re.compile("good .* running"), re.compile("crashes .* running"),
                     re.compile("stuck .* pending .*Unschedulable"), re.compile("[12] tapped"), seconds=PATIENCE)
    assert "theirs" not in text and "✓" not in text
    careful = screen("--read-only", "-l", "owner", size=(200, 40))
    careful.wait("4 live", re.compile("theirs .* running"), re.compile("good .* running"), "0 tapped", seconds=PATIENCE)
    assert careful.quit() == 0
    cluster.open_gate("end")
    view.wait(re.compile(rf"good .* ✓ succeeded +{good.clean.median_fps:.2f}"),
              re.compile("crashes .* ✗ failed .* device-oom on rank 3"), "1 live", seconds=PATIENCE)
    cluster.kubectl("delete", "job", "good", "--cascade=foreground")
    view.type("/good\r")
    view.wait(re.compile(r"source +run/"), "✓ succeeded", f"━ {good.clean.median_fps:.2f} fps")
