"""From a finished Job to its videos."""
import re

from support import genvideo
from support.cluster import PATIENCE


def test_keys_alone_lead_from_a_finished_job_to_a_frame(rftop, screen, cluster):
    genvideo.clip(cluster.models / "standin/videos/prompt_000.mp4")
    job = cluster.start_standin(STANDIN_SPEED=1000, STANDIN_PROMPTS=2)
    cluster.wait_for_end()
    view = screen(job)
    view.wait("succeeded", "Frames", seconds=PATIENCE)
    view.keys("F")
    view.wait("Enter fetches them")
    view.keys("Enter")
    view.wait("2 videos, mean sharpness", "1 broken", seconds=PATIENCE)  # the stand-in has no clip for the second
    view.keys("Enter", "Right")
    view.wait("frame 1 of 0-5", "sharpness", re.compile("▀{6}"))
    assert view.quit() == 0
    assert [video["frames"] for video in rftop.json("frames", "--no-fetch", job)["videos"]] == [6, None]
    assert not list(rftop.state.rglob("*.neff"))
