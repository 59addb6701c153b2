"""Usage errors, the config file, the completions, and that the manual knows every option."""
import os
import re
import shutil
import subprocess

import pytest

from support import genlog
from support.program import ROOT


def command_names(rftop):
    return re.findall(r"^  rftop ([a-z]+) ", rftop.run("--help").stdout, re.M)


@pytest.mark.parametrize("arguments, words", [
    (["reprot", "a.log"], "the nearest command is `report`"),
    (["report", "--outptu", "json", "a.log"], "the nearest is --output"),
    (["report", "-o", "yaml", "a.log"], "Choose from: text json"),
    (["report"], "report needs SOURCE"),
    (["diff", "a", "b", "c"], 'one argument too many: "c"'),
    (["report", "a.log", "--peak-tflops", "lots"], "--peak-tflops takes a number"),
    (["report", "a.log", "-n"], "--namespace needs a value"),
    (["completion", "csh"], "bash zsh fish"),
])
def test_bad_usage_says_what_to_do(rftop, arguments, words):
    assert words in rftop.run(*arguments, status=2).stderr


def test_options_go_before_or_after_the_command(rftop):
    path = rftop.write("report", genlog.job().text())
    outputs = {rftop.run(*arguments).stdout for arguments in (
        ["-n", "report", "--peak-tflops=95", "report", "-ojson", path],
        ["report", path, "--peak-tflops", "95", "--output=json"])}
    assert len(outputs) == 1 and '"recomputed":\tnull' not in outputs.pop()


def test_output_that_cannot_be_written_is_an_error(rftop):
    with open("/dev/full", "w") as full:
        process = rftop.start("report", rftop.write("a.log", genlog.job().text()), stdout=full)
    assert process.wait(30) == 1 and "No space left" in process.errors()


@pytest.mark.parametrize("text, words", [
    ("mouse: true\ntheem: light\n", ["config.yaml:2", "theme"]),
    ("glyphs: brail\n", ["config.yaml:1", "braille"]),
    ("contexts:\n  prod:\n    readonly: true\n", ["config.yaml:3", "read-only"]),
    ("\n\ntarget-fps: fast\n", ["config.yaml:3", "number"]),
    ("read-only: true\nmouse: true\nread-only: false\n", ["config.yaml:3", "already set at line 1"]),
    ("tap: [\n", ["config.yaml:2"]),
])
def test_a_mistake_in_the_config_names_its_line_and_the_nearest_key(rftop, text, words):
    rftop.write("config/rftop/config.yaml", text)
    message = rftop.run("report", rftop.write("a.log", genlog.job().text()), status=2).stderr
    assert all(word in message for word in words), message


def test_a_wrong_theme_in_the_config_names_its_line(rftop, screen):
    rftop.write("config/rftop/config.yml", "mouse: false\ntheme: ligth\n")
    screen("demo", size=(250, 30)).wait("config.yml:2: there is no theme", "light?")


def test_an_option_beats_the_config(rftop):
    log = genlog.job().text()
    rftop.write("config/rftop/config.yaml", "target-fps: 24\r\n".encode("utf-16"))
    assert rftop.report(log)["headline"]["target_fps"] == 24
    assert rftop.report(log, "--target-fps", "12")["headline"]["target_fps"] == 12


def test_the_manual_has_every_command_and_option(rftop):
    pages = {path.name: path.read_text().replace("\\-", "-") for path in (ROOT / "man").glob("*.[157]")}
    manual = "\n".join(pages.values())
    assert len(command_names(rftop)) >= 12
    for command in command_names(rftop):
        assert re.search(rf"\b{command}\b", pages["rftop.1"]), command
        for option in re.findall(r"^ +(?:-\w, )? *--([\w-]+)", rftop.run(command, "--help").stdout, re.M):
            assert re.search(rf"(--|Fl -){option}\b", manual), f"{command} --{option}"


SHELLS = {
    "bash": ["bash", "--norc", "-c", 'source <(rftop completion bash); read -ra COMP_WORDS <<<"$0"; '
             '[[ $0 == *" " ]] && COMP_WORDS+=(""); '
             'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _rftop; echo "${COMPREPLY[@]}"'],
    "fish": ["fish", "--no-config", "-c", "rftop completion fish | source; complete -C $argv[1] | cut -f1"],
    # The completion system's own functions need a line editor, so these stand in for them.
    "zsh": ["zsh", "-fc", 'compdef() { : }; _files() { print -l ${~words[CURRENT]}*(N) }; '
            '_describe() { print -l -- ${found%%:*} }'
            '; eval "$(rftop completion zsh)"; words=("${(@s: :)0}"); CURRENT=$#words; _rftop'],
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("line, expected", [
    ("rftop rep", {"replay", "report"}),
    ("rftop -n x report --min", {"--min-fps"}),
    ("rftop report -o cs", {"csv", "csv-neffs"}),
    ("rftop --theme m", {"mono", "mine"}),
    ("rftop check jo", {"job.yaml"}),
    ("rftop completion ", {"bash", "zsh", "fish"}),
])
def test_completion(rftop, shell, line, expected):
    rftop.write("job.yaml", "")
    rftop.write("config/rftop/themes/mine.yaml", "")
    rftop.write("config/rftop/themes/m$(x).yaml", "")
    env = {**rftop.env, "PATH": os.path.dirname(rftop.path) + os.pathsep + rftop.env["PATH"]}
    result = subprocess.run([*SHELLS[shell], line], env=env, cwd=rftop.directory, capture_output=True, text=True,
                            timeout=60)
    assert set(result.stdout.split()) == expected, result.stderr


@pytest.mark.parametrize("shell, start", [
    ("bash --norc", "source <(rftop completion bash)"),
    ("zsh -f", 'autoload compinit; compinit -u -D; eval "$(rftop completion zsh)"'),
    ("fish --no-config", "set fish_autosuggestion_enabled 0; rftop completion fish | source")])
def test_tab_in_a_real_shell(rftop, api, screen, shell, start):
    (rftop.directory / "kubeconfig").rename(rftop.directory / "lab.yaml")
    rftop.write("my logs/spaced.log", "")
    view = screen(shell=f"exec {shell}", env={"PATH": os.path.dirname(rftop.path) + os.pathsep + rftop.env["PATH"]})
    view.type(start + "; echo set''up\r")
    view.wait("setup")
    for typed, completed in (("report ~/lab", "~/lab.yaml"), ("report my\\ logs/sp", "spaced.log"),
                             ("--theme=hi", "--theme=high-contrast"), ("--kubeconfig=la", "--kubeconfig=lab.yaml"),
                             ("--kubeconfig ~/lab.yaml job/b", "job/bench")):
        view.keys("C-u")
        view.type(f"rftop {typed}\t")
        view.wait(completed)


def test_jobs_and_recordings_are_completed(rftop, api):
    shutil.copytree(ROOT / "tests/fixtures/recording-format-1", rftop.state / "runs/20260304-050000-bench-7rmn6")
    assert set(rftop.run("__complete", "--", "pull", "").stdout.split()) == {
        "run/last", "run/20260304-050000-bench-7rmn6", "job/bench", ":files"}
    assert rftop.run("__complete", "--", "--baseline", "j").stdout.split() == ["job/bench", ":files"]
