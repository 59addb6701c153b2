"""The monitor on real Jobs, in tmux."""
import re
import termios

from support import genlog
from support.cluster import PATIENCE
from support.program import wait_for
from support.terminal import Pty

COUNTED = re.compile(r"fps median of (\d+) block")
BRAILLE = re.compile("[\u2801-\u28ff]")


def test_a_job_is_plotted_as_it_runs_and_ends_on_its_own_median_and_table(screen, cluster):
    view = screen(cluster.start_standin(), size=(140, 50))
    counts = set()

    def filling(text):
        if "● live" in text and BRAILLE.search(text):
            counts.update(COUNTED.findall(text))
        return len(counts) >= 2
    view.until(filling, "the plot to fill while the Job runs", PATIENCE)
    text = view.wait("succeeded", "ended", "Safe targets", seconds=PATIENCE)

    log = cluster.logs()
    median, blocks = re.search(r"MEDIAN = ([\d.]+) fps over (\d+) blocks", log).groups()
    shown, counted = re.search(r"([\d.]+) fps median of (\d+) blocks, clean", text).groups()
    assert abs(float(shown) - float(median)) < 0.0101 and counted == blocks and f"Job: {median}" in text
    assert cluster.wait_for_end().rsplit("-", 1)[1] in text.splitlines()[0] and "8 ranks" in text.splitlines()[0]
    table = re.findall(r"^(\w{14}) +([\d.]+) +[\d.]+% .* (OVERHEAD|COMPUTE|MIXED)", log, re.M)
    assert table and f"{len(table)} NEFFs" in text
    view.keys(*"vvv")
    text = view.wait("wall us")
    for name, microseconds, kind in table:
        assert re.search(rf"{name} +{microseconds} .* {kind.lower()}", text), f"{name} in\n{text}"
    assert view.fact("window_bell_flag") == "1"
    assert view.quit() == 0


def start_printing(cluster, name, made, gated=False):
    """A Job that prints a generated log; if gated, its ending only once the gate "end" is open."""
    (cluster.models / f"{name}.log").write_text(made.text(stamps=False))
    wait = "gate end" if gated else ""
    path = f"/var/mdl/{name}.log"
    return cluster.start_script(f": as if by torchrun\nhead -n -2 {path}\n{wait}\ntail -n 2 {path}", name)


def test_bare_rftop_finds_the_running_job_and_runs_gives_the_others(rftop, screen, cluster):
    old, new = genlog.job(seed=2, slower=1.25, branch="older"), genlog.job(neffs=0)
    past = start_printing(cluster, "rolling-forcing-old", old)
    cluster.kubectl("wait", "--for=condition=complete", f"--timeout={PATIENCE}s", past)
    assert "exactly one running" in rftop.run(status=2).stderr
    assert f"{old.clean.median_fps:.2f} fps" in rftop.run(past).stdout  # with no terminal it follows, and records
    view = screen(size=(120, 30))
    view.wait("5 Runs", re.compile(rf"rolling-forcing-old .* older .* succeeded +{old.clean.median_fps:.2f}"))
    assert view.quit() == 0

    start_printing(cluster, "rolling-forcing", new, gated=True)
    cluster.wait_for_pod("Running")
    view = screen(size=(120, 30))
    view.wait("job/rolling-forcing ", "● live", f"{new.clean.median_fps:.2f} fps")
    view.open("Runs")
    view.wait("2 runs", re.compile(r"▶ .* running"))
    view.keys("Down", "b")
    change = 100 * (new.clean.median_fps / old.clean.median_fps - 1)
    view.wait(f"{change:+.1f}% vs {cluster.wait_for_end('rolling-forcing-old').rsplit('-', 1)[1]}", "Compare")
    view.keys("Enter")
    view.wait("job/rolling-forcing-old", "older@", "Safe targets")


def test_recording_goes_on_while_the_screen_is_paused_and_the_terminal_stalled(rftop, cluster):
    job = cluster.start_script("echo ready; gate go; seq 20000; gate end")
    term = Pty(rftop, [rftop.path, job])
    try:
        term.wait(b"live", seconds=PATIENCE)
        term.send(b" ")
        term.wait(b"paused")
        termios.tcflow(term.slave, termios.TCOOFF)
        term.send(b"\x0c")
        cluster.open_gate("go")
        wait_for(lambda: any(" 20000\n" in path.read_text() for path in rftop.state.rglob("log.txt")),
                 "the last line to be recorded", PATIENCE)
        termios.tcflow(term.slave, termios.TCOON)
        assert term.quit() == 0
    finally:
        term.close()


def test_the_header_follows_a_cut_and_a_job_that_is_made_again(screen, cluster):
    relay = cluster.relay()
    view = screen(start_printing(cluster, "rolling-forcing", genlog.job(branch="first"), gated=True))
    view.wait("first@", "● live", seconds=PATIENCE)
    relay.cut()
    view.wait("reconnecting", "next try in")
    relay.heal()
    view.wait("● live", seconds=PATIENCE)
    cluster.kubectl("delete", "job", "rolling-forcing", "--cascade=foreground")
    start_printing(cluster, "rolling-forcing", genlog.job(branch="second", prompts=2))
    view.wait("second@", "median of 12 blocks", "succeeded", seconds=PATIENCE)


def test_an_unreachable_cluster_is_said_on_the_ordinary_screen(screen, cluster):
    cluster.relay().cut()
    view = screen("job/rolling-forcing", size=(300, 24))
    assert view.wait_exit() == 3
    view.wait("rftop: ", "127.0.0.1")
