"""From a finished Job to the code behind a NEFF."""
import re

from support.cluster import PATIENCE


def test_keys_alone_lead_from_a_finished_job_to_a_source_line(rftop, screen, cluster):
    job = cluster.start_standin(STANDIN_SPEED=1000, STANDIN_PROMPTS=2)
    cluster.wait_for_end()
    view = screen(job, size=(100, 40))
    view.wait("Safe targets", "calls are unknown", seconds=PATIENCE)
    view.keys("Enter")
    text = view.wait(re.compile(r"model\.py:\d+ +600 +75%"), re.compile(r"calls +\d+, "), seconds=PATIENCE)
    fetched, = rftop.state.rglob("*.neff")
    assert f"NEFF {fetched.name[:14]}" in text
    view.keys("Escape")
    view.wait("measured in one process's system trace", "max fps")
    assert view.quit() == 0
    assert not cluster.get("pods", "-l", "app.kubernetes.io/name=rftop-pull")
