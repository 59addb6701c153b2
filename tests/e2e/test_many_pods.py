"""Saved logs of several pods and containers, as stern and `kubectl logs --prefix` write them."""
import pytest

from support import genlog

STYLES = ["{pod} {container} ", "[pod/{pod}/{container}] "]
PEER_GONE = ["[rank5]: Traceback (most recent call last):", '[rank5]:   File "e2e_pipeline.py", line 277',
             "[rank5]: RuntimeError: [gloo] Connection closed by peer [10.0.0.7]:4410", *genlog.torchrun_exit(rank=1)]


def merged(style, logs):
    """`logs` maps "pod" or "pod/container" to a generated log."""
    lines = [(time, style.format(pod=name.split("/")[0], container=(name + "/bench").split("/")[1]), text)
             for name, log in logs.items() for time, text in log.lines]
    return "".join(f"{prefix}{genlog.stamp(time)} {text}\n" for time, prefix, text in sorted(lines, key=lambda x: x[0]))


def outcomes(report):
    return [(pod["name"], pod["index"], pod["outcome"], pod["replaced"]) for pod in report["pods"]]


def node(number, *words, after):
    log = genlog.Log()
    log.say(f"+ torchrun --nnodes 2 --node_rank {number} --nproc_per_node 4 e2e_pipeline.py")
    log.say(*words, after=after)
    return log


@pytest.mark.parametrize("style", STYLES)
def test_pods_that_are_each_a_world_keep_their_figures_apart(rftop, style):
    fast, slow = genlog.job(neffs=0), genlog.job(seed=2, slower=1.5, neffs=0, start=genlog.START + 1)
    report = rftop.report(merged(style, {"rf-0-x7k2p": fast, "rf-1-6k4w9": slow}))
    clean = sorted(one["median_fps"] for one in report["passes"] if one["kind"] == "clean")
    assert clean == pytest.approx([slow.clean.median_fps, fast.clean.median_fps])
    assert report["outcome"] == "succeeded"
    assert outcomes(report) == [("rf-0-x7k2p", 0, "succeeded", False), ("rf-1-6k4w9", 1, "succeeded", False)]


@pytest.mark.parametrize("style", STYLES)
def test_a_pod_that_ends_well_does_not_hide_one_that_fails(rftop, style):
    log = merged(style, {"rf-0-x7k2p": genlog.job(), "rf-1-6k4w9": genlog.job(seed=2, fault="device-oom")})
    report = rftop.report(log, status=None)
    assert (report["outcome"], report["failure"]["kind"]) == ("failed", "device-oom")
    assert report["failure"]["pod_name"] == "rf-1-6k4w9"
    assert [pod["outcome"] for pod in report["pods"]] == ["succeeded", "failed"]
    assert "In pod     rf-1-6k4w9" in rftop.run("report", rftop.write("pods.log", log), status=None).stdout


def test_the_first_cause_is_found_in_another_pod_though_its_victim_spoke_first(rftop):
    victim = node(1, *PEER_GONE, after=10)
    culprit = node(0, "[rank2]: Traceback (most recent call last):", "[rank2]: ValueError: no such shard",
                   *genlog.torchrun_exit(rank=2), after=11)
    failure = rftop.report(merged(STYLES[0], {"rf-0-x7k2p": culprit, "rf-1-6k4w9": victim}), status=None)["failure"]
    assert (failure["rank"], failure["pod_name"], failure["message"]) == (2, "rf-0-x7k2p", "ValueError: no such shard")


def test_a_local_rank_is_made_global(rftop):
    logs = {"rf-0-x7k2p": node(0, "waiting", after=1), "rf-1-6k4w9": node(1, *genlog.torchrun_exit(2, -9), after=2)}
    failure = rftop.report(merged(STYLES[1], logs), status=None)["failure"]
    assert (failure["kind"], failure["rank"], failure["pod_name"]) == ("killed", 6, "rf-1-6k4w9")


@pytest.mark.parametrize("first, second", [("rf-x7k2p", "rf-6k4w9"), ("rf-0-x7k2p", "rf-0-6k4w9")])
def test_a_replaced_pod_is_an_event(rftop, first, second):
    dead = genlog.Log()
    dead.header()
    dead.step("clean", stop_after=17, last_words=genlog.FAULTS["killed"], slower=2)
    again = genlog.job(start=dead.time + 20)
    report = rftop.report(merged(STYLES[0], {first: dead, second: again}))
    assert (report["outcome"], report["failure"]) == ("succeeded", None)
    assert report["objective"]["value"] == pytest.approx(again.clean.median_fps)
    assert [(pod["outcome"], pod["replaced"]) for pod in report["pods"]] == [("failed", True), ("succeeded", False)]
    assert report["pod_events"] == [f"the Job replaced pod {first}"]


def test_a_sidecar_neither_fails_a_run_nor_ends_it(rftop):
    noisy, done, cut = genlog.Log(start=genlog.START + 900), genlog.Log(start=genlog.START + 900), genlog.job()
    noisy.say("Traceback (most recent call last):", "ConnectionError: no collector")
    done.ending()
    assert rftop.report(merged(STYLES[0], {"rf-x7k2p": cut, "rf-x7k2p/agent": noisy}))["outcome"] == "succeeded"
    cut.lines = cut.lines[:60]
    assert rftop.report(merged(STYLES[0], {"rf-x7k2p": cut, "rf-x7k2p/agent": done}))["outcome"] == "incomplete"


def test_each_pod_rank_and_device_has_its_own_series(rftop):
    rules = rftop.write("heat.yaml", r"rules: [{event: metric, better: {heat: lower}, "
                                     r"pattern: '^(?<device>nd\d) at (?<step>\d+) is (?<heat>\d+)'}]")
    one, two = genlog.Log(), genlog.Log()
    one.say("nd0 at 1 is 40", "nd1 at 1 is 50", "[rank1]: nd0 at 1 is 60", "nd0 at 2 is 41")
    two.say("nd0 at 1 is 70")
    report = rftop.report(merged(STYLES[0], {"rf-0-x7k2p": one, "rf-1-6k4w9": two}), "--format", rules)
    heat = [(metric["pod"], metric["rank"], metric["device"], metric["last"], metric["step"], metric["better"])
            for metric in report["metrics"] if metric["name"] == "heat"]
    assert sorted(heat, key=lambda row: row[3]) == [
        ("rf-0-x7k2p", None, "nd0", 41, 2, "lower"), ("rf-0-x7k2p", None, "nd1", 50, 1, "lower"),
        ("rf-0-x7k2p", 1, "nd0", 60, 1, "lower"), ("rf-1-6k4w9", None, "nd0", 70, 1, "lower")]


def test_the_log_view_shows_all_pods_or_one(rftop, screen):
    logs = {"rf-0-x7k2p": node(0, "alpha speaks", after=1), "rf-1-6k4w9": node(1, "beta speaks", after=2)}
    view = screen(rftop.write("pods.log", merged(STYLES[0], logs)))
    view.wait("Log")
    view.open("Log")
    view.wait("all logs", "line 4 of 4", "rf-0-x7k2p     alpha speaks", "rf-1-6k4w9     beta speaks")
    view.keys("v")
    assert "beta" not in view.wait("line 2 of 2", "alpha speaks")
    view.keys("v")
    view.wait_gone("alpha")
    view.keys("/")
    view.type("alpha")
    view.wait("not found", "beta speaks")
