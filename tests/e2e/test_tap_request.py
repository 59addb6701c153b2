"""The request that starts the tap, as a proxy in front of the API server sees it."""
import pytest

from support.fake_api import JOB
from support.program import wait_for


@pytest.mark.parametrize("status", [414, 431])
def test_the_request_is_short_and_a_refusal_of_its_size_is_not_tried_again(rftop, api, status):
    api.intercept = lambda request: request.resource == "exec" and not request.reply(status, b"Too long")
    api.write("=== [2/3] CLEAN RUN ===")
    follower = rftop.start("follow", JOB)
    wait_for(lambda: "the tap is off" in follower.output(), follower.output)
    api.finish()
    follower.wait(30)
    request, = (each for each in api.requests if each.resource == "exec")
    assert len(request.requestline) < 1024 and "proc" not in request.requestline
    assert "reconnecting" not in follower.output()
