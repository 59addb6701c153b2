"""The ways in which terminal programs are known to go wrong, and what a terminal is owed however the program ends."""
import os
import random
import re
import resource
import signal
import subprocess
import termios
import time

import pytest

from support import genlog
from support.program import wait_for
from support.terminal import Pty, cpu_seconds

BRAILLE = re.compile("[\u2800-\u28ff]")
LEAVE_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"


@pytest.fixture
def log(rftop):
    """A finished run with no NEFFs, so the Live view stays open."""
    made = genlog.job(neffs=0)
    rftop.write("rf.log", made.text())
    made.headline = f"{made.clean.median_fps:.2f} fps median of 24 blocks"
    return made


@pytest.fixture
def growing(rftop):
    """The start of a run in rf.log. growing() adds a steady block, and returns how many there are."""
    made = genlog.Log()
    made.header()
    made.step("clean", prompts=1, stop_after=3, compiles=False)
    path, indexes = rftop.write("rf.log", made.text(stamps=False)), [1, 2]

    def grow():
        indexes.append(indexes[-1] + 1)
        with open(path, "a") as out:
            out.write(genlog.block_line(genlog.Block(0, 0, indexes[-1], 1100.0 + indexes[-1] % 90, 340.0, 12, 8.3))
                      + "\n")
        return len(indexes)
    return grow


@pytest.fixture
def pty(rftop):
    opened = []

    def start(*arguments, command=None, **options):
        opened.append(Pty(rftop, command or [rftop.path, *arguments], **options))
        return opened[-1]
    yield start
    for one in opened:
        one.close()


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and "Z" not in state


def use_plugin(rftop, script):
    """A kubeconfig whose credential plugin runs the script and never answers, so nothing is ever sent."""
    plugin = rftop.write("plugin", f"#!/bin/sh\n{script}\necho $$ >{rftop.directory}/plugin.pid\nexec sleep 100\n")
    plugin.chmod(0o755)
    rftop.write("kubeconfig", f"""
current-context: c
contexts: [{{name: c, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{server: "https://127.0.0.1:9"}}}}]
users: [{{name: u, user: {{exec: {{apiVersion: client.authentication.k8s.io/v1beta1, command: {plugin}}}}}}}]
""")
    pid = rftop.directory / "plugin.pid"
    return lambda: int(wait_for(lambda: pid.exists() and pid.read_text().strip(), "the plugin to start"))


@pytest.mark.parametrize("keys", [b"", b"w"], ids=["at rest", "in a dialog"])
@pytest.mark.parametrize("sighup", [True, False])
def test_exits_when_the_terminal_is_gone(rftop, pty, sighup, keys):
    plugin_pid = use_plugin(rftop, "")
    # A terminal that is not the controlling one sends no signal.
    term = pty("job/x", controlling=sighup)
    term.wait(b"connecting")
    plugin = plugin_pid()
    if keys:
        term.send(keys)
        term.wait(b"Markdown")
    term.hang_up()
    assert term.process.wait(30) in (0, -signal.SIGHUP if sighup else 0)
    wait_for(lambda: not alive(plugin), "the credential plugin to end")


def test_exits_under_a_session_leader_that_ignores_sighup(rftop, pty, log):
    term = pty(command=["sh", "-c", f"trap '' HUP; {rftop.path} rf.log; echo $? >status"])
    term.wait(b"succeeded")
    term.send(b"4/")
    term.wait(b"Search")
    term.hang_up()
    term.process.wait(30)
    assert (rftop.directory / "status").read_text() == "0\n"


def test_a_resize_redraws_a_silent_source_and_loses_no_input(screen, growing):
    view = screen("rf.log", size=(80, 24))
    view.wait("median of 2 blocks")
    view.resize(120, 40)
    view.until(lambda text: "q quit" in text.splitlines()[-1] and max(map(len, text.splitlines())) == 120)
    view.wait(f"median of {growing()} blocks")


def test_any_resize_comes_back_to_the_same_screen(screen, log):
    view = screen("rf.log", size=(80, 24))
    first = view.wait("succeeded", log.headline, "q quit")
    for size, sign in (((10, 3), "? help"), ((1, 1), ""), ((300, 90), "─" * 300)):
        view.resize(*size)
        view.wait(sign)
    view.resize(80, 24)
    view.until(lambda text: text == first, "the first screen")
    assert view.quit() == 0


@pytest.mark.parametrize("name", ["xterm-kitty", "xterm-ghostty", "no-such-terminal"])
def test_an_unknown_term_falls_back(screen, log, name):
    known = subprocess.run(["infocmp", name], capture_output=True).returncode == 0
    view = screen("rf.log", env={"TERM": name})
    view.wait(log.headline, *([] if known else [f"does not know TERM={name}"]))


@pytest.mark.parametrize("name", [None, "", "dumb"])
def test_a_terminal_that_cannot_hold_a_screen_gets_the_report(pty, log, name):
    term = pty("rf.log", env={"TERM": name})
    assert term.wait_exit() == 0
    assert b"\x1b" not in term.output and b"plain text" in term.output
    assert b"%.2f fps" % log.clean.median_fps in term.output


@pytest.mark.parametrize("arguments, env", [
    ([], {"LC_ALL": "C"}), ([], {"LANG": "xx_XX.UTF-8"}), (["--ascii"], {}),
    (["--glyphs=braille"], {"LC_ALL": "C", "NCURSES_NO_UTF8_ACS": "1"})])
def test_only_ascii_is_sent_without_utf8(rftop, pty, arguments, env):
    rftop.write("rf.log", genlog.job(fault="device-oom").text())
    term = pty("rf.log", *arguments, env=env)
    term.wait(b"failed")
    term.wait(b"off scale")
    for keys, sign in ((b"2", b"inferred"), (b"3", b"gpsimd"), (b"4g", b"PROVENANCE"), (b" ", b"paused"),
                       (b"?", b"Everywhere")):
        start = len(term.output)
        term.send(keys + b"\x0c")
        term.wait(sign, start)
    term.send(b"q")
    assert term.quit() == 0
    assert term.output.isascii() and b"\x1b(0" not in term.output


def test_lc_ctype_alone_gives_unicode_with_real_box_characters(pty, log):
    term = pty("rf.log", env={"LANG": None, "LC_CTYPE": "C.UTF-8"})
    term.wait(b"succeeded")
    assert term.quit() == 0
    text = term.output.decode()
    assert BRAILLE.search(text) and "┌" in text
    assert "\x1b(0" not in text and "\x0e" not in text


def test_every_kind_of_glyph_puts_a_spike_in_the_same_column(rftop, screen):
    made = genlog.Log()
    made.say(genlog.BANNERS["clean"], *(genlog.block_line(
        genlog.Block(0, 0, n, 1080.0 if n == 25 else 1000.0, 300.0, 12, 9.0)) for n in range(1, 60)))
    made.ending()
    rftop.write("rf.log", made.text())
    view, columns = screen("rf.log"), []
    for glyphs in ("braille", "blocks", "ascii"):
        rows = view.wait("succeeded", *([] if glyphs == "braille" else [f"Glyphs: {glyphs}"])).splitlines()
        assert bool(BRAILLE.search("".join(rows))) == (glyphs == "braille")
        top = next(n for n, row in enumerate(rows) if "DiT ms" in row)
        left = rows[top].index("DiT ms") - 1
        marks = next(marks for row in rows[top + 1:] if (marks := row[left:-1]).strip())
        columns.append(len(marks) - len(marks.lstrip()))
        view.keys("T")
    assert max(columns) - min(columns) <= 1 and 30 < columns[0] < 45, columns


def test_ordinary_cells_keep_the_terminals_own_colours(screen, log):
    view = screen("rf.log")
    view.open("Log")
    view.wait("Run dir")
    rows = view.text(attributes=True).splitlines()
    assert not any(re.search(r"\x1b\[(\d+;)*(4[0-8]|10[0-7])[;m]", row) for row in rows[2:]), "a background is set"
    assert re.search(r"\x1b\[(0|39)m +Run dir", next(row for row in rows if "Run dir" in row))


def test_no_color_sends_no_colour_and_still_shows_the_selection(screen, pty, log):
    view = screen("rf.log", env={"NO_COLOR": "1"})
    view.open("Log")
    view.keys("g")
    view.wait("line 1 of")
    assert re.search(r"\x1b\[(\d+;)*7m.*Cloning", view.text(attributes=True))
    term = pty("rf.log", "--theme=light", env={"NO_COLOR": "1"})
    term.wait(b"succeeded")
    assert not re.search(rb"\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7]|10[0-7])(;\d+)*m", term.output)


HOSTILE = [b"\x1b[31mred\x1b[0m \x1b[2J\x1b[H cleared", b"\x1b]0;stolen\x07 \x1b]2;stolen\x1b\\ titled",
           b"10%|#   |\r60%|### |\r100%|####| progress", b"nul\x00 \xff\xfe\xc3 \x9b2J \xc2\x9b2J \x0e\x1b(0\x07 bytes",
           "\u202e wide 漢字 e\u0301 \U0001f600".encode(), b"x" * (1 << 20), b"the last of them"]


@pytest.mark.parametrize("piecemeal", [False, True])
def test_no_byte_of_a_log_acts_on_the_terminal(rftop, screen, log, piecemeal):
    lines = log.text(stamps=False).encode().splitlines()
    data = b"\n".join(lines[:-2] + HOSTILE + lines[-2:]) + b"\n"
    rftop.write("hostile.log", data)
    bytewise = "sed '/^xxx/,$d' hostile.log | dd bs=1 2>/dev/null; sed -n '/^xxx/,$p' hostile.log"
    view = screen(shell=f"(export LC_ALL=C; {bytewise if piecemeal else 'cat hostile.log'}) | {rftop.path} -")
    view.open("Log")
    rows = view.wait("succeeded", log.headline, "the last of them", "red  cleared", "wide 漢字").splitlines()
    assert rows[0].startswith("rftop") and rows[-1].startswith("? help") and len(rows) == 30
    assert "stolen" not in view.fact("pane_title")


def test_a_credential_plugin_cannot_scribble_on_the_screen(rftop, pty):
    plugin_pid = use_plugin(rftop, r"printf '\033[5;5Hscribble\n' >&2; printf '\033[5;5Hscribble' >/dev/tty")
    term = pty("job/x")
    plugin_pid()
    term.send(b"?")
    term.wait(b"Everywhere")
    assert b"\x1b[5;5Hscribble" not in term.output


@pytest.mark.parametrize("argument", ["-", ""])
def test_keys_work_and_the_screen_stays_after_piped_input_ends(rftop, screen, log, argument):
    view = screen(shell=f"cat rf.log | {rftop.path} {argument}")
    view.wait("succeeded", log.headline)
    view.open("Log")
    view.wait("Run dir")
    assert view.quit() == 0


def test_nothing_spins_after_piped_input_ends(rftop, pty, log):
    with subprocess.Popen(["cat", rftop.directory / "rf.log"], stdout=subprocess.PIPE) as cat:
        term = pty("-", stdin=cat.stdout)
        term.wait(b"succeeded")

    first_seen = {}

    def rests():
        """For longer than the slowest of its clocks, which ticks every 3 s, so that any timer left running shows."""
        state = cpu_seconds(term.process.pid), len(term.read())
        return time.monotonic() - first_seen.setdefault(state, time.monotonic()) > 3.5
    wait_for(rests, "it to use no CPU and write nothing")


def test_piped_input_with_no_controlling_terminal_gets_the_report(rftop, pty, log):
    with open(rftop.directory / "rf.log") as data:
        term = pty("-", stdin=data, controlling=False)
    assert term.wait_exit() == 0
    assert b"\x1b" not in term.output and b"%.2f fps" % log.clean.median_fps in term.output


def test_suspending_gives_the_terminal_back_and_resuming_takes_it_again(rftop, screen, growing):
    view = screen(shell="PS1='ready> ' exec bash --norc -i", size=(80, 24))
    view.wait("ready>")
    view.type(f"stty -g >before; {rftop.path} rf.log\r")
    view.open("Log")
    lines = int(re.search(r"line \d+ of (\d+)", view.wait("following"))[1])
    view.keys("C-z")
    view.wait("Stopped")
    assert (view.fact("alternate_on"), view.fact("cursor_flag")) == ("0", "1")
    view.type("stty -g | cmp - before && echo same-$((1 + 1))\r")
    view.wait("same-2")
    view.resize(110, 30)
    blocks = growing()
    view.type("fg\r")
    view.wait(f"median of {blocks} blocks", f"line {lines + 1} of {lines + 1}", "─" * 110)
    view.keys("Up")
    view.wait(f"line {lines} of {lines + 1}")
    view.keys("q")
    view.wait("ready>")


def test_ctrl_l_repaints(screen, log):
    view = screen("rf.log")
    first = view.wait("succeeded", log.headline, "q quit")
    with open(os.open(view.fact("pane_tty"), os.O_WRONLY | os.O_NOCTTY), "w") as tty:
        tty.write("\x1b[8;8Hjunk\n\nmore junk")
    view.wait("more junk")
    view.keys("C-l")
    view.until(lambda text: text == first, "the first screen")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGABRT", "SIGSEGV", "SIGTRAP",
                                  "SIGSYS", None])
def test_the_terminal_is_restored_however_it_ends(rftop, pty, log, name):
    term = pty("rf.log", "--mouse", env={"ASAN_OPTIONS": rftop.env["ASAN_OPTIONS"] + ":handle_segv=0",
                                         "UBSAN_OPTIONS": rftop.env["UBSAN_OPTIONS"] + ":handle_segv=0"})
    if hasattr(resource, "prlimit"):
        resource.prlimit(term.process.pid, resource.RLIMIT_CORE, (0, 0))
    term.wait(b"succeeded")
    assert not term.modes()[3] & (termios.ECHO | termios.ICANON)
    if name:
        term.process.send_signal(getattr(signal, name))
    assert (term.wait_exit() == -getattr(signal, name)) if name else (term.quit() == 0)
    assert term.modes() == term.modes_at_start
    after = term.output[term.output.index(b"succeeded"):]
    assert LEAVE_SCREEN in after and SHOW_CURSOR in after and b"\x1b[?1000l" in after


def test_the_mouse_is_off_unless_asked_for(screen, log):
    view = screen("rf.log")
    view.wait("succeeded")
    assert view.fact("mouse_any_flag") == "0"
    view = screen("rf.log", "--mouse")
    column = view.wait("succeeded").splitlines()[1].index("Log") + 1
    assert view.fact("mouse_any_flag") == "1"
    view.type(f"\x1b[<0;{column};2M\x1b[<0;{column};2m")
    view.wait("Run dir")
    view.type("\x1b[<64;5;10M")
    view.wait(f"line {len(log.lines) - 1} of {len(log.lines)}")


def test_a_stalled_terminal_does_not_stall_the_source(rftop, pty, log):
    """Far more goes down the pipe than it can hold, so the writer finishes only if rftop is reading."""
    lines = log.text(stamps=False).splitlines(keepends=True)
    read, write = os.pipe()
    term = pty("-", stdin=read)
    os.close(read)
    term.wait(b"Waiting")
    termios.tcflow(term.slave, termios.TCOOFF)
    term.send(b"\x0c")
    rftop.write("rest", "".join(lines[:-2]) + "some chatter that means nothing\n" * 200000 + "".join(lines[-2:]))
    subprocess.run(["cat", rftop.directory / "rest"], stdout=write, timeout=60, check=True)
    os.close(write)
    assert b"succeeded" not in term.read()
    termios.tcflow(term.slave, termios.TCOON)
    term.wait(b"succeeded")


def test_a_signal_ends_it_while_the_terminal_is_stalled(pty, log):
    term = pty("rf.log")
    term.wait(b"succeeded")
    termios.tcflow(term.slave, termios.TCOOFF)
    term.send(b"\x0c")
    term.process.terminate()
    assert term.process.wait(30) == -signal.SIGTERM
    assert term.modes() == term.modes_at_start


def test_no_run_of_keys_or_resizes_breaks_it_while_a_log_grows(rftop, pty):
    draw = random.Random(7)
    lines = genlog.job(fault="device-oom", all_ranks=True).text().splitlines(keepends=True)
    rftop.write("old.log", genlog.job(seed=2).text())
    keys = [*map(str.encode, "123467\t\rhjklgGzZy[]rasS/nNxvf <>,.(){}eE0$tT?"), b"\x1b[5~", b"\x1b[6~"]
    with open(rftop.write("rf.log", ""), "a") as out:
        term = pty("rf.log", "--mouse", "--baseline", "old.log")
        term.wait(b"Waiting")
        for at in range(0, len(lines), 4):
            out.writelines(lines[at:at + 4])
            out.flush()
            term.resize(draw.randint(1, 130), draw.randint(1, 50))
            start = len(term.read())
            term.send(b"".join(draw.choices(keys, k=8)) + b"\x1b[<0;%d;%dM\x0c" % (draw.randint(1, 99), at % 50))
            term.wait(b"\x1b[2J", start)
    term.send(b"\x03\x03")
    assert term.wait_exit() == 0
