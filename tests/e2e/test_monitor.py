"""The monitor as a whole: its header, help, Log view, time travel, exports and themes."""
import csv
import json
import os
import re
import statistics

import pytest

from support import genlog
from support.program import ROOT, wait_for


@pytest.fixture
def log(rftop):
    made = genlog.job(branch="wide-latent")
    rftop.write("rf.log", made.text())
    return made


class Growing:
    """A log that is written out as far as a test asks."""

    def __init__(self, rftop, made):
        self.lines, self.written = made.text().splitlines(keepends=True), 0
        self.path = rftop.write("live.log", "")

    def write_until(self, text=None):
        end = len(self.lines) if text is None else line_of(self.lines, text, self.written)
        with open(self.path, "a") as out:
            out.writelines(self.lines[self.written:end])
        self.written = end


def line_of(lines, text, start=0):
    """Counted from 1."""
    return next(n + 1 for n in range(start, len(lines)) if text in lines[n])


def headline(blocks):
    steady = [block.fps for block in blocks if block.index]
    return f"{statistics.median(steady):.2f} fps median of {len(steady)} block"


def watch(view):
    """Waits until the run has been on screen, under way, for longer than any load takes."""
    view.wait(re.compile(r"live\D+([2-9]|\d\d)s ago"))


def test_the_identity_and_the_headline_are_in_every_view(screen, log):
    view = screen("rf.log", size=(80, 24))
    view.wait("Safe targets")
    for tab, sign in (("Live", "DiT ms"), ("Ranks", "inferred"), ("NEFFs", "gpsimd"), ("Log", "Run dir"),
                      ("Runs", "No runs yet"), ("Frames", "Enter fetches")):
        view.open(tab)
        rows = view.wait(sign, "succeeded", "q quit").splitlines()
        assert all(part in rows[0] for part in ("rf.log", "wide-latent@5eed00c", "8 ranks"))
        assert headline(log.clean.blocks) in rows[2] and f"Job: {log.clean.median_fps:.2f}" in rows[2]
    view.keys("Tab")
    view.wait("DiT ms")
    view.keys("BTab")
    view.wait("Enter fetches")
    assert view.quit() == 0


def test_a_headline_from_a_profiled_pass_or_unlike_the_jobs_says_so(rftop, screen):
    made = genlog.Log()
    made.step("profiled")
    made.say("  steady-state MEDIAN = 9.99 fps over 24 blocks (block 0 of each prompt excluded)")
    rftop.write("rf.log", made.text())
    screen("rf.log").wait(headline(made.profiled.blocks), "slowed by the profiler", "! Job: 9.99")


def test_help_fits_a_small_screen(screen, log):
    view = screen("rf.log", size=(80, 24))
    view.wait("succeeded")
    view.keys("?")
    text = view.wait("In a view", "Time travel", "Everywhere", "quit; the Job goes on")
    assert "more lines" not in text and "…" not in text
    view.keys("q")
    view.wait_gone("Everywhere")
    assert view.status() is None


def test_the_end_rings_the_bell_sets_the_title_and_opens_the_neffs(rftop, screen, log):
    live = Growing(rftop, log)
    live.write_until("PROFILED RUN")
    view = screen("live.log")
    watch(view)
    assert (view.fact("pane_title"), view.fact("window_bell_flag")) == ("rftop: live.log", "0")
    live.write_until()
    view.wait("succeeded", "Safe targets")
    wait_for(lambda: view.fact("window_bell_flag") == "1", "the bell")
    assert view.fact("pane_title") == "rftop succeeded: live.log"


def test_a_busy_user_is_left_alone_and_a_saved_log_rings_no_bell(rftop, screen, log):
    live = Growing(rftop, log)
    live.write_until("PROFILED RUN")
    view = screen("live.log")
    view.open("Log")
    watch(view)
    live.write_until()
    view.wait("succeeded", "Run dir", "3 shows its NEFFs")
    view = screen("rf.log")
    view.wait("Safe targets")
    view.open("Log")
    view.wait("Run dir")
    assert view.fact("window_bell_flag") == "0"


def test_a_failure_comes_first_and_enter_goes_to_its_line(rftop, screen):
    made = genlog.job(fault="device-oom")
    live = Growing(rftop, made)
    live.write_until("CLEAN RUN")
    view = screen("live.log", size=(80, 24))
    watch(view)
    live.write_until("PROFILED RUN")
    line = line_of(live.lines, "Failed to allocate")
    rows = view.wait(f"Enter line {line}").splitlines()
    assert "device-oom on rank 5 in clean" in rows[1] and "Failed to allocate" in rows[2] and "→" in rows[3]
    wait_for(lambda: view.fact("window_bell_flag") == "1", "the bell")
    assert view.fact("pane_title") == "rftop FAILED: live.log"
    live.write_until()
    view.wait("✗ failed", "DiT ms")
    view.keys("Enter")
    text = view.wait(f"line {line} of", re.compile(rf"^ *{line} ✗ .*Failed to allocate", re.M))
    assert "status=4(NRT_RESOURCE)" in "".join(text.split()), "the line is wrapped, not cut"


def test_the_log_follows_until_it_is_scrolled(rftop, screen, log):
    live = Growing(rftop, log)
    live.write_until("WARMUP")
    view = screen("live.log")
    view.open("Log")
    view.wait("following", f"line {live.written} of {live.written}")
    held = live.written - 1
    view.keys("Up")
    view.wait_gone("following")
    live.write_until("PROFILED RUN")
    view.wait(f"line {held} of {live.written}")
    view.keys("f")
    view.wait("following", "PROFILED RUN")
    view.keys("[")
    view.wait(f"line {line_of(live.lines, 'CLEAN RUN')} of", "in clean")
    view.keys("g", "]")
    view.wait(f"line {line_of(live.lines, 'WARMUP')} of", "in warmup")


def test_the_log_is_searched_as_a_pattern_is_typed(screen, log):
    lines = log.text().splitlines()
    found = [n + 1 for n, line in enumerate(lines) if re.search(r"\[DiT\+VAE \(prompt [12]", line)]
    view = screen("rf.log")
    view.open("Log")
    view.type(r"/\[dit\+vae \(prompt [12]")
    view.wait(f"line {found[0]} of")
    view.keys("Enter", "n")
    view.wait(f"line {found[1]} of")
    view.keys("N", "N")
    view.wait(f"line {found[-1]} of", "wrapped")
    view.type("/Dit")
    view.wait("not found")
    view.keys("C-u")
    view.type("(prompt 3")
    view.wait("as plain text", f"line {line_of(lines, '(prompt 3', found[-1])} of")
    view.keys("Escape")
    view.wait(f"line {found[-1]} of", "? help")


def test_a_costly_pattern_is_given_up_and_a_far_match_is_brought_into_sight(rftop, screen):
    made = genlog.Log()
    made.header()
    made.say(*["a" * 8000 + "!needle"] * 200)
    made.ending()
    rftop.write("rf.log", made.text())
    view = screen("rf.log")
    view.open("Log")
    view.type("/(a|aa){1,14}\\d\r")
    view.wait("too costly")
    view.type("/needle\r")
    view.wait("a!needle", "from column")
    assert view.quit() == 0


def test_a_run_directory_has_each_pass_file_in_the_log_view(rftop, screen, log):
    view = screen(genlog.write_run_directory(log, rftop.directory / "run"))
    view.open("Log")
    for name, made in (("clean.txt", log.clean), ("profiled.txt", log.profiled)):
        def reached(text):
            return re.search(rf"^{name} +line \d+ of {len(made.lines)}\b", text, re.M)
        for _ in range(4):
            if reached(before := view.wait(re.compile(r"line \d+ of"), "succeeded")):
                break
            view.keys("v")
            view.until(lambda text: text != before)
        assert reached(view.text())


def test_a_pass_that_compiles_leaves_the_last_result_on_screen(rftop, screen, log):
    growing = Growing(rftop, log)
    growing.write_until(genlog.block_line(log.clean.blocks[1]))
    view = screen("live.log", size=(160, 48))
    text = view.wait("compiling clean: no steady fps yet", "2 blocks so far")
    assert "needs" not in text and f"{log.clean.blocks[1].fps:.2f} fps" not in text
    growing.write_until(genlog.block_line(log.profiled.blocks[1]))
    view.wait("profiled is compiling", f"running median {log.clean.median_fps:.2f}", headline(log.clean.blocks))


def test_time_travel_shows_the_run_as_it_stood(screen, log):
    lines, blocks = log.text().splitlines(), log.clean.blocks
    view = screen("rf.log")
    view.wait("Safe targets")
    view.keys("0")
    view.wait("paused", "no timed pass yet", f" 0 of {len(lines)}")
    view.type("}}}")
    view.wait(f" {line_of(lines, 'CLEAN RUN')} of {len(lines)}")
    view.type(".....")
    view.wait("compiling clean: no steady fps yet")  # half of its steady blocks waited for the compiler
    view.type("))..,")
    view.wait(headline(blocks[:16]))
    view.open("Log")
    view.wait(re.compile(re.escape(genlog.block_line(blocks[15])) + r"\n.*paused"))
    view.type("((")
    view.wait(headline(blocks[:8]))
    view.type("e")
    view.wait("There is no later error")
    view.type("$")
    assert "paused" not in view.wait(headline(blocks), "succeeded")


def test_the_error_keys_go_to_the_moment_of_failure(rftop, screen):
    rftop.write("rf.log", genlog.job(fault="device-oom").text())
    view = screen("rf.log")
    view.wait("failed")
    view.keys("0")
    view.wait_gone("device-oom")
    view.type("eeeeE")
    view.wait("paused", "device-oom on rank 5")


def test_pausing_holds_the_screen_while_the_source_goes_on(rftop, screen, log):
    live = Growing(rftop, log)
    live.write_until("[DiT+VAE (prompt 0)]")
    paused_at = live.written
    view = screen("live.log")
    view.wait(headline(log.clean.blocks[:7]))
    view.keys("Space")
    view.wait("paused")
    live.write_until("PROFILED RUN")
    view.wait(f"{paused_at} of {live.written}", headline(log.clean.blocks[:7]))
    view.keys("Space")
    assert "paused" not in view.wait(headline(log.clean.blocks))


@pytest.mark.parametrize("stamps", [True, False])
def test_a_replay_plays_from_the_start_to_the_neffs(rftop, screen, log, stamps):
    rftop.write("rf.log", log.text(stamps))
    view = screen("replay", "--speed", "0.125", "rf.log")
    view.wait("playing", "×0.125", "no timed pass yet")
    view.type(">" * 20)
    view.wait("the end", "×4096", "Safe targets", headline(log.clean.blocks))


def test_the_demo_says_that_it_is_generated(screen):
    view = screen("demo")
    view.wait("generated", "8 ranks", "live")
    assert view.quit() == 0


def test_a_baseline_gives_a_change_and_can_be_dropped(rftop, screen, log):
    old = genlog.job(seed=2, slower=1.25)
    rftop.write("old.log", old.text())
    view = screen("rf.log", "--baseline", "old.log")
    view.wait(f"{100 * (log.clean.median_fps / old.clean.median_fps - 1):+.1f}% vs old.log", "Compare")
    view.type("0))")
    change = (statistics.median(block.fps for block in log.clean.steady[:6])
              / statistics.median(block.fps for block in old.clean.steady[:6]))
    view.wait(f"{100 * (change - 1):+.1f}% vs old.log so far")
    view.keys("b")
    assert "Compare" not in view.wait_gone("vs old.log")


def test_exports_are_the_reports_and_replace_nothing_unasked(rftop, screen, log):
    view = screen("rf.log")
    view.wait("succeeded")
    for name in ("rftop-rf.md", "rftop-rf-2.md"):
        view.keys("w", "Enter")
        view.wait(f"Wrote {name}")
    assert (rftop.directory / "rftop-rf.md").read_text() == rftop.run("report", "-o", "markdown", "rf.log").stdout
    assert (rftop.directory / "rftop-rf.md").stat().st_mode == rftop.write("by-the-umask", "").stat().st_mode
    kept = rftop.write("kept", "mine")
    view.keys("w", "Up", "Up", "C-u")
    view.type("none/x\r")
    view.wait("No such file")
    view.keys("C-u")
    view.type("~/kept\r")
    view.wait("That file exists")
    assert kept.read_text() == "mine"
    view.keys("Enter")
    view.wait("Wrote")
    assert json.loads(kept.read_text())["headline"]["median_fps"] == pytest.approx(log.clean.median_fps)
    view.type("0.....w")
    view.keys("Down", "Down", "Enter")
    view.wait("Wrote rftop-rf-blocks.csv")
    with open(rftop.directory / "rftop-rf-blocks.csv") as file:
        assert [float(row["fps"]) for row in csv.DictReader(file)] == [block.fps for block in log.clean.blocks[:5]]


def test_read_only_refuses_a_relaunch(screen, log):
    view = screen("rf.log", "--read-only", size=(120, 30))
    view.wait("read-only")
    view.keys("R")
    view.wait("Cannot relaunch")


@pytest.mark.parametrize("arguments, words", [
    (["missing.log"], "missing.log"), (["notes.txt"], "Expected a benchmark's log"),
    (["rf.log", "--baseline", "notes.txt"], "cannot load the baseline"), (["rf.log", "--theme", "lihgt"], "mean light"),
    (["replay", "--speed", "0", "rf.log"], "--speed takes a number")])
def test_bad_input_is_said_on_the_ordinary_screen(rftop, screen, log, arguments, words):
    os.utime(rftop.write("notes.txt", "some notes\n"), (0, 0))
    view = screen(*arguments, size=(400, 24))
    assert view.wait_exit() == 2
    view.wait(words)
    assert view.fact("alternate_on") == "0"


def test_without_a_terminal_a_file_gives_its_report(rftop, log):
    report = rftop.run("report", "rf.log").stdout
    assert rftop.run("rf.log").stdout == rftop.run("replay", "rf.log").stdout == report
    assert rftop.run("-", input=log.text()).stdout == rftop.run("report", "-", input=log.text()).stdout
    assert rftop.run("missing.log", status=2).stderr == rftop.run("report", "missing.log", status=2).stderr


def test_a_key_cycles_the_themes_with_the_users_own(rftop, screen, log):
    rftop.write("config/rftop/themes/sunset.yaml", 'base: light\nroles:\n  fps: "#ff8700"\n')
    rftop.write("config/rftop/config.yaml", "theme: sunset\n")
    view = screen("rf.log")
    view.wait("succeeded")
    assert re.search(r"38;5;208m(\x1b\[[\d;]*m)*\d\.\d\d fps", view.text(attributes=True))
    looks = set()
    for name in ("default", "colour-blind", "high-contrast", "light", "mono", "sunset"):
        view.keys("t")
        view.wait(f"Theme: {name}")
        looks.add("".join(view.text(attributes=True).splitlines()[:3]))
    assert len(looks) == 6


@pytest.mark.parametrize("name, most", [("xterm", 8), ("xterm-16color", 16), ("vt100", 0)])
def test_no_theme_asks_for_a_colour_that_the_terminal_lacks(screen, log, name, most):
    view = screen("rf.log", env={"TERM": name})
    view.wait("succeeded")
    for theme in ("colour-blind", "high-contrast", "light", "mono", "default"):
        view.keys("t")
        view.wait(f"Theme: {theme}", "Safe targets")
        codes = {int(n) for codes in re.findall(r"\x1b\[([\d;]+)m", view.text(attributes=True))
                 for n in codes.split(";")}
        assert not codes & {38, 48} and (most > 8 or max(codes) < 90)
        assert bool(codes & {*range(30, 38), *range(90, 98)}) == (most > 0 and theme != "mono")


@pytest.mark.parametrize("text, words", [
    ("roles:\n  dit: red\n  selektion: reverse\n", ["mine.yaml:3", "selection"]),
    ("roles:\n  dit: bold gren\n", ["mine.yaml:2", "green"]), ("base: ligth\n", ["mine.yaml:1", "light"]),
    ("roles:\n  dit: #ff0000\n", ["mine.yaml:2", "in quotes"]), ("role: {}\n", ["mine.yaml:1", "roles"])])
def test_a_mistake_in_a_theme_names_the_file_the_line_and_the_nearest_word(rftop, screen, log, text, words):
    rftop.write("config/rftop/themes/mine.yaml", text)
    view = screen("rf.log", size=(400, 24))
    assert view.wait_exit() == 2
    view.wait(*words)


def test_the_manual_has_every_role_and_its_example_works(rftop, screen, log):
    manual = (ROOT / "man" / "rftop-themes.5").read_text()
    for role in re.findall(r"^  ([\w-]+):", (ROOT / "themes" / "default.yaml").read_text(), re.M):
        assert re.search(rf"^\.It Cm .*\b{role}\b", manual, re.M), role
    rftop.write("config/rftop/themes/mine.yaml", re.search(r"^base:.*?(?=^\.Ed)", manual, re.S | re.M)[0])
    screen("rf.log", "--theme", "mine").wait("succeeded")
