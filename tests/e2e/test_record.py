"""`rftop record` and the notify command, against the stand-in API server."""
import http.server
import json
import os
import re
import shutil
import signal
import threading

import pytest

from support.attached import printed, recorded, recordings, wait_printed
from support.fake_api import JOB, stamp
from support.program import ROOT, wait_for
from support.recorder import Recorder

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def recorder(rftop, api):
    with Recorder(rftop) as one:
        yield one


def end_job(api, code=0):
    with api.change():
        api.finish(code, "Error" if code else "Completed")
        api.job["status"]["conditions"] = [{"type": "Failed" if code else "Complete", "status": "True",
                                            "lastTransitionTime": stamp(api.now, False)}]
        api.announce("jobs")


def follow_to_the_end(rftop, api, followers=1, code=1, message=f"$(touch pwned) \x1b[2J {TOKEN}"):
    processes = [rftop.start("follow", "--raw", "--no-tap", JOB) for _ in range(followers)]
    api.write("begun")
    for process in processes:
        wait_printed(process, "begun")
    api.write("Traceback (most recent call last):", '  File "x.py", line 1, in <module>', f"ValueError: {message}")
    end_job(api, code)
    for process in processes:
        printed(process, 1)
    return processes


def test_one_recorder_runs_for_a_namespace_and_outlives_its_terminal(rftop, api, recorder, screen):
    assert "Nothing is recording namespace lab" in rftop.run("record", "--status", status=1).stdout
    login = screen(shell=f"{rftop.path} record --detach --no-tap; echo back; read line")
    login.wait("in the background", "back")
    login.keys("C-c")
    login.wait_exit()
    pid = recorder.status()["pid"]
    assert os.getsid(pid) == pid
    assert f"process {pid}" in rftop.run("record", "--detach").stderr
    assert "--stop` ends it" in rftop.run("record", status=1).stderr
    assert "--stop` ends it" in rftop.run("record", "--detach", "-l", "owner=ana", status=1).stderr
    rftop.run("record", "--status", "-n", "other", status=1)

    lines = api.write("one", "two")
    wait_for(lambda: recorded(rftop) == lines and recorder.status()["jobs"], "the lines")
    assert f"job/bench  run/{recordings(rftop)[0].name}" in rftop.run("record", "--status").stdout
    monitor = rftop.start("follow", "--raw", "--no-tap", JOB)
    lines += api.write("three")
    end_job(api)
    assert printed(monitor) == recorded(rftop) == lines and len(recordings(rftop)) == 1
    wait_for(lambda: not recorder.status()["jobs"], "it to let the Job go")
    recorder.stop()
    assert [notice["event"] for notice in recorder.notices()] == ["ended"]
    assert "killed" not in rftop.run("record", "--status", status=1).stdout
    assert "nothing was recording" in rftop.run("record", "--stop").stderr


def test_in_the_foreground_it_says_what_happens_and_a_job_that_ended_before_is_no_news(rftop, api, recorder):
    lines = api.write("one")
    end_job(api)
    process = rftop.start("record", "--no-tap")
    wait_for(lambda: recordings(rftop) and (recordings(rftop)[0] / "ending.json").exists(), process.output)
    process.send_signal(signal.SIGTERM)
    output = "\n".join(printed(process))
    assert f"job/bench: run/{recordings(rftop)[0].name}" in output and "namespace lab" in output
    assert recorded(rftop) == lines and not recorder.notices()


def test_a_switch_of_context_does_not_move_the_recorder(rftop, api, recorder):
    api.objects["jobs"] = []
    process = rftop.start("record", "--no-tap")
    wait_for(lambda: "start" in process.output() and api.watches, process.errors)
    config = api.set_user({})
    config["contexts"].append({"name": "other", "context": {"cluster": "fake", "user": "me", "namespace": "other"}})
    api.kubeconfig.write_text(json.dumps({**config, "current-context": "other"}))
    with api.change():
        api.objects["jobs"] = [api.job]
        api.announce("jobs", "ADDED")
    wait_for(lambda: recordings(rftop), process.output)
    assert not [request.path for request in api.requests if "/other/" in request.path]


def test_a_recorder_that_cannot_work_says_so_before_it_detaches(rftop, api):
    api.tokens = {"another"}
    assert "401" in rftop.run("record", "--detach", status=3).stderr
    api.tokens = None
    rftop.write("config/rftop/config.yaml", "notify: {command: x, events: [hang]}")
    assert '"hung"' in rftop.run("record", "--detach", status=2).stderr
    assert "only one of" in rftop.run("record", "--detach", "--stop", status=2).stderr
    assert "killed" not in rftop.run("record", "--status", status=1).stdout


def test_a_notice_is_sent_once_as_masked_json_and_never_as_a_command_line(rftop, api):
    rftop.write("config/rftop/config.yaml", json.dumps(
        {"notify": {"command": ["sh", "-c", 'cat >> notices; echo "$# $*" >> arguments; env >> arguments', "sh"]}}))
    follow_to_the_end(rftop, api, followers=3)
    rftop.run("follow", JOB, status=1)
    [notice] = map(json.loads, (rftop.directory / "notices").read_text().splitlines())
    assert (notice["event"], notice["outcome"], notice["job"]) == ("failed", "failed", "bench")
    assert notice["source"] == f"run/{recordings(rftop)[0].name}" and notice["failure"]["kind"] == "exception"
    assert "$(touch pwned)" in notice["text"] and not (rftop.directory / "pwned").exists()
    assert TOKEN not in json.dumps(notice) and "\x1b" not in notice["text"]
    arguments = (rftop.directory / "arguments").read_text()
    assert arguments.startswith("0 \n") and "ValueError" not in arguments


@pytest.mark.parametrize("notify, said", [
    ("echo no route >&2; exit 7", "the notify command failed for job/bench: exit status 7: no route"),
    ({"command": ["/no/such/program"]}, "cannot run /no/such/program"),
    ({"command": "exit 7", "events": ["ended", "hung"]}, None)])
def test_a_notify_command_that_fails_is_reported_and_one_for_other_events_is_not_run(rftop, api, notify, said):
    rftop.write("config/rftop/config.yaml", json.dumps({"notify": notify}))
    [process] = follow_to_the_end(rftop, api)
    assert said in process.errors() if said else "notify" not in process.errors()


def test_the_recorders_status_tells_of_a_notify_command_that_failed(rftop, api, recorder):
    rftop.write("config/rftop/config.yaml", "notify: echo no route >&2; exit 7\n")
    api.write("  block  1: DiT 1158.2 ms  VAE 337.9 ms  12 frames  8.02 fps")
    recorder.detach("--no-tap")
    wait_for(lambda: any(job["recording"] for job in recorder.status()["jobs"]), recorder.log)
    assert recorder.status()["notify_failure"] is None
    end_job(api, 1)
    wait_for(lambda: "exit status 7: no route" in rftop.run("record", "--status").stdout, recorder.log)


def manual_example(word):
    """The example of rftop-record(1) that has this word."""
    page = (ROOT / "man" / "rftop-record.1").read_text()
    [example] = [text for text in re.findall(r"\.Bd -literal.*?\n(.*?)\.Ed\n", page, re.S) if word in text]
    return example


@pytest.mark.skipif(not (shutil.which("jq") and shutil.which("curl")), reason="the example needs jq and curl")
def test_the_manuals_slack_example_posts_text_that_mentions_nobody(rftop, api):
    class Hook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            posts.append((self.headers["Content-Type"], json.loads(body)))
            self.send_response(200)
            self.end_headers()

    posts = []
    with http.server.HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        rftop.write(".config/rftop/slack.curl", f"url = http://127.0.0.1:{server.server_port}/hook\n")
        rftop.write("config/rftop/config.yaml", manual_example("slack.curl"))
        [process] = follow_to_the_end(rftop, api, message="<!channel> & more")
    [(kind, body)] = posts
    assert kind == "application/json" and list(body) == ["text"] and "notify" not in process.errors()
    assert body["text"].startswith("job/bench failed") and body["text"].endswith("&lt;!channel> &amp; more")


@pytest.mark.skipif(not shutil.which("jq"), reason="the example needs jq")
def test_the_manuals_desktop_example_shows_the_text_as_one_argument(rftop, api):
    mock = rftop.write("bin/notify-send", '#!/bin/sh\nprintf "%s\\n" "$@" >shown\n')
    mock.chmod(0o755)
    rftop.env["PATH"] = f"{mock.parent}:{rftop.env['PATH']}"
    rftop.write("config/rftop/config.yaml", manual_example("notify-send"))
    follow_to_the_end(rftop, api)
    *options, text = (rftop.directory / "shown").read_text().splitlines()
    assert options == ["-a", "rftop", "--"] and text.startswith("job/bench failed") and "$(touch pwned)" in text


def test_a_recording_that_may_be_behind_says_so_and_a_job_that_is_gone_is_asked_for_once(rftop, api):
    api.write("one")
    rftop.run("report", "--no-tap", JOB)
    api.tokens = {"another"}
    assert "may be behind its Job" in rftop.run("report", "run/last").stderr
    api.tokens = None
    api.objects["jobs"] = []
    assert not rftop.run("report", "run/last").stderr
    asked = len(api.requests)
    rftop.run("report", "run/last")
    assert len(api.requests) == asked
