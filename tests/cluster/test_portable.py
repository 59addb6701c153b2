"""The portable folder on a bastion with only BusyBox, against the real cluster."""
from support import cluster as local
from support.portable import enter_busybox_root


def test_it_watches_and_records_a_job(cluster, rftop, screen):
    job = cluster.start_standin()
    enter_busybox_root(rftop)
    view = screen(job)
    view.wait("succeeded", seconds=local.PATIENCE)
    recorded = rftop.json("report", "run/last")
    assert recorded["outcome"] == "succeeded"
    assert recorded["headline"] == rftop.json("report", rftop.write("saved.log", cluster.logs()))["headline"]
