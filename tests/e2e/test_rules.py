"""Formats of the user's own, and `rftop rules`."""
import re
import statistics

import pytest
from pytest import approx

from support import genlog
from support.program import ROOT

MANUAL = (ROOT / "man" / "rftop-formats.5").read_text()
EXAMPLE_LOG, EXAMPLE_FORMAT, EXAMPLE_COMMANDS = (
    block.replace("\\e", "\\") for block in re.findall(r"^\.Bd -literal.*?\n(.*?)^\.Ed", MANUAL, re.S | re.M))


def report(rftop, format, log):
    return rftop.report(log, "--format", rftop.write("own.yaml", format))


def last_values(result):
    return {metric["name"]: metric["last"] for metric in result["metrics"]}


def metric_rule(name, rule="same"):
    return f"rules: [{{name: {rule}, event: metric, pattern: '^x=(?<{name}>.*)'}}]"


def test_the_manuals_example(rftop):
    assert len(EXAMPLE_FORMAT.splitlines()) <= 10
    rftop.write("train.yaml", EXAMPLE_FORMAT)
    rftop.write("train.log", EXAMPLE_LOG)
    for command in EXAMPLE_COMMANDS.splitlines():
        assert "step_time" in rftop.run(*command.split()[1:]).stdout
    result = report(rftop, EXAMPLE_FORMAT, EXAMPLE_LOG)
    assert {one["name"]: (one["count"], one["last"], one["median"], one["unit"]) for one in result["metrics"]} == {
        "loss": (4, 1.36, approx(1.695), ""), "step_time": (4, 405, 403, "ms")}
    assert [one["label"] for one in result["phases"]] == ["epoch 1", "epoch 2"]
    assert result["outcome"] == "succeeded"
    assert report(rftop, EXAMPLE_FORMAT, "loss is NaN\n" + EXAMPLE_LOG)["outcome"] == "failed"


def test_a_log_of_metrics_alone_gives_its_points_as_csv(rftop):
    rftop.write("train.yaml", EXAMPLE_FORMAT)
    rows = rftop.run("report", "-o", "csv", "--format", "train.yaml", rftop.write("train.log", EXAMPLE_LOG)).stdout
    rows = [row.split(",")[1:5] for row in rows.splitlines()]
    assert rows[0] == ["metric", "unit", "point", "value"] and len(rows) == 9
    assert ["loss", "", "3", "1.36"] in rows and ["step_time", "ms", "3", "405"] in rows


def test_the_manual_has_every_event_with_its_fields():
    section = re.search(r"(?ms)^\.Sh EVENTS$(.*?)^\.Sh ", MANUAL)[1]
    internal = " ".join(re.findall(r"(?m)^\.Cm (.*)", section.rsplit("\n.El\n", 1)[1])).split()
    for event, fields in re.findall(r'X\((\w+), "(.*)"\)', (ROOT / "src/parse/event_kinds.h").read_text()):
        entry = f".It Cm {event}" + (f" Ar {fields}" if fields.strip("*") else "") + "\n"
        assert entry in section or event in internal, entry


def test_a_guard_keeps_a_line_from_later_rules(rftop):
    rules = """
rules:
  - {name: dry, event: ignore, guard: true, pattern: 'dry run$'}
  - {name: x, event: metric, keyword: 'value=', pattern: 'value=(?<x>\\d+)'}
"""
    assert last_values(report(rftop, rules, "value=1\nvalue=2 in a dry run\n")) == {"x": 1}


def test_passes_and_blocks_of_ones_own(rftop):
    result = report(rftop, """
rules:
  - {event: pass, pattern: '^>> (?<title>measuring)', set: {kind: clean}}
  - {event: block, keyword: chunk, pattern: 'chunk (?<index>\\d+) took (?<dit_ms>\\d+)', set: {frames: 12}}
  - {event: summary, pattern: '^>> measured'}
""", ">> measuring\n" + "".join(f"chunk {n} took {ms}\n" for n, ms in enumerate([9000, 1000, 1500, 2000])))
    assert [(one["kind"], one["blocks"], one["median_fps"]) for one in result["passes"]] == [("clean", 4, 8)]


def test_one_rule_for_many_metrics_with_their_units(rftop):
    result = report(rftop, "name: mine\nrules: [{event: metric, units: {b: bytes}, "
                    "pattern: '^stat (?<name>\\w+) (?<value>\\S+) ?(?<unit>\\w+)?'}]",
                    "stat a 1 ms\nstat b -2e3\nstat a nan ms\nstat a 3 ms\n")
    assert [(one["name"], one["format"], one["unit"], one["median"], one["not_finite"])
            for one in result["metrics"]] == [("a", "mine", "ms", 2, 1), ("b", "mine", "bytes", -2000, 0)]


def test_a_failure_of_ones_own(rftop):
    failure = report(rftop, "rules: [{event: failure, pattern: 'worker (?<rank>\\d+): (?<message>disk full)', "
                     "set: {kind: evicted, advice: Free some space.}}]", "hello\nworker 3: disk full\n")["failure"]
    assert [failure[key] for key in ("kind", "rank", "line", "message", "advice")] == [
        "evicted", 3, 2, "disk full", "Free some space."]


def test_added_rules_leave_the_compiled_in_ones_at_work(rftop):
    log = genlog.job()
    result = report(rftop, metric_rule("x"), "x=1\n" + log.text(stamps=False))
    assert (last_values(result), result["headline"]["median_fps"]) == ({"x": 1}, approx(log.clean.median_fps))


def test_a_rule_replaces_the_compiled_in_one_of_its_name(rftop):
    log = genlog.Log()
    made = log.launch(prompts=1)
    result = report(rftop, "rules: [{name: block, event: block, "
                    "pattern: '^block +(?<index>[1-3]):.* (?<fps>\\S+) fps'}]", log.text())
    assert result["passes"][0]["blocks"] == 3
    assert result["headline"]["median_fps"] == statistics.median(block.fps for block in made.blocks[1:4])


def test_switching_a_rule_off_as_the_manual_says(rftop):
    rule = re.search(r"^\.Dl (- .*)", MANUAL, re.M)[1]
    log = "=== Something new ===\n" + genlog.Log().launch().text()
    assert rftop.report(log)["passes"][0]["title"] == "Something new"
    assert report(rftop, f"rules:\n{rule}", log)["passes"][0]["title"] != "Something new"


def test_ignoring_a_harmless_error(rftop):
    log = "x=1\nValueError: expected by this test\n"
    assert report(rftop, metric_rule("x"), log)["outcome"] == "failed"
    assert report(rftop, metric_rule("x")[:-1] + ", {event: ignore, pattern: expected}]", log)["failure"] is None


@pytest.mark.parametrize("named_alike", [True, False])
def test_the_last_file_given_is_strongest_and_the_config_directory_weakest(rftop, named_alike):
    def write(path, name):
        return rftop.write(path, metric_rule(name, "same" if named_alike else name))

    write("config/rftop/formats/a.yaml", "a")
    rftop.write("config/rftop/formats/notes.txt", "not: [a format")
    assert last_values(rftop.report("x=1")) == {"a": 1}
    write("config/rftop/formats/b.yml", "b")
    assert last_values(rftop.report("x=1")) == {"b": 1}
    given = ["--format", write("d.yaml", "d"), "--format", write("c.yaml", "c")]
    assert last_values(rftop.report("x=1", *given)) == {"c": 1}


def test_a_pass_file_of_ones_own(rftop):
    made = genlog.Log().launch()
    rftop.write("run/timed.txt", made.text())
    rftop.write("own.yaml", "files: {timed.txt: {kind: clean}}\nrules: []")
    result = rftop.json("report", "--format", "own.yaml", "run")
    assert [(one["kind"], one["median_fps"]) for one in result["passes"]] == [("clean", approx(made.median_fps))]


@pytest.mark.parametrize("change", [lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
                                    lambda text: text.encode("utf-16")], ids=["crlf-bom", "utf-16"])
def test_a_format_saved_on_windows(rftop, change):
    assert last_values(report(rftop, change(EXAMPLE_FORMAT), EXAMPLE_LOG)) == {"loss": 1.36, "step_time": 405}


@pytest.mark.parametrize("rule, line, said", [
    ("event: metric\npatern: x", 4, 'nearest valid key is "pattern"'),
    ("pattern: x\nevent: metrc", 4, 'nearest valid one is "metric"'),
    ("event: block\npattern: '(?<fsp>x)'", 4, 'nearest valid one is "fps"'),
    ("event: failure\npattern: x\nset:\n  knd: killed", 6, 'nearest valid one is "kind"'),
    ("event: failure\npattern: x\nset: {kind: host_oom}", 5, 'nearest valid one is "host-oom"'),
    ("event: metric\npattern: '(?<loss>x)'\nunits: {los: ms}", 5, 'nearest valid key is "loss"'),
    ("event: table\npattern: x\ncolumns: {us: totl_us}", 5, 'nearest valid one is "total_us"'),
    ("event: done\npattern: '(?<what>x)'", 4, "takes no fields"),
    ("event: done\npattern: x\nunits: {a: b}", 5, "only a metric"),
    ("event: metric\npattern: 'loss=(\\S+)'", 4, "needs a named group"),
    ("event: metric\npattern: '(?<name>x)'", 4, "(?<value>...)"),
    ("event: done\npattern: 'a(b'", 4, "bad pattern at character 4"),
    ("event: done", 3, "needs a `pattern`"),
    ("pattern: x", 3, "needs an `event`"),
    ("event: done\npattern: x\nkeyword: []\nstarts: ''", 6, "`starts` takes text"),
    ("event: done\npattern: x\ncontinue: maybe", 5, "true or false"),
    ("event: done\npattern: x\nname: fine", 5, "line 2 has this name"),
    ("event: done\npattern: x\nname: [a]", 5, "must be text"),
    ('event: done\npattern: "\\d"', 4, "escape"),
])
def test_a_mistake_is_reported_with_its_file_and_line(rftop, rule, line, said):
    rftop.write("own.yaml", "rules:\n- {name: fine, event: done, pattern: x}\n- " + rule.replace("\n", "\n  "))
    result = rftop.run("rules", "--format", "own.yaml", status=2)
    assert f"own.yaml:{line}:" in result.stderr and said in result.stderr and not result.stdout


@pytest.mark.parametrize("content, said", [
    ("rule: []", 'nearest valid key is "rules"'), ("", "needs `rules:`"),
    ("rules:\n" + "- {event: done, pattern: x}\n" * 1100, "limit of 1024 rules")], ids=["key", "empty", "many"])
def test_a_wrong_file_in_the_config_directory_is_named(rftop, content, said):
    path = rftop.write("config/rftop/formats/own.yaml", content)
    errors = rftop.run("report", rftop.write("job.log", genlog.job().text()), status=2).stderr
    assert said in errors and str(path) in errors


def test_a_missing_format(rftop):
    assert "absent.yaml" in rftop.run("rules", "--format", "absent.yaml", status=2).stderr


@pytest.mark.parametrize("pattern", ["(a+)+[bc]", "(a|aa){1,12}[bc]", "^.*\\w*+[bc]", "\\w+\\s*[=:]\\d"])
def test_a_pattern_that_would_run_for_hours_is_switched_off_and_the_rest_go_on(rftop, pattern):
    log = genlog.job()
    result = report(rftop, f"rules:\n- event: done\n  starts: aaa\n  pattern: '{pattern}'",
                    ("a" * 200000 + "\n") * 21 + log.text(stamps=False))
    assert result["headline"]["median_fps"] == approx(log.clean.median_fps)
    assert [one for one in result["warnings"] if "own.yaml:2 was switched off" in one["message"]]


class TestRulesCommand:
    LOG = "Epoch 1 of 2\n\n2026-03-04T05:00:00Z   step 1/4 loss=2.31 time=412ms\nunheard of\nValueError: no\n"

    def run(self, rftop, *options, log=LOG):
        rftop.write("train.yaml", EXAMPLE_FORMAT)
        result = rftop.run("rules", "--format", "train.yaml", *options, rftop.write("train.log", log))
        return [" ".join(line.split()) for line in result.stdout.splitlines()], result.stderr

    def test_each_line_with_its_rule(self, rftop):
        lines, errors = self.run(rftop)
        assert lines == ["1 train.yaml:8 Epoch 1 of 2", "3 train.yaml:2 step 1/4 loss=2.31 time=412ms",
                         "3 train.yaml:7 step 1/4 loss=2.31 time=412ms", "4 - unheard of", "5 exception ValueError: no"]
        assert re.findall(r"train.yaml:(\d+): this rule matched no line", errors) == ["9", "10"]

    def test_choosing_what_to_show(self, rftop):
        assert self.run(rftop, "--show", "unmatched")[0] == ["4 - unheard of"]
        assert [line[0] for line in self.run(rftop, "--show", "matched")[0]] == list("1335")
        counts = self.run(rftop, "--show", "counts", log=self.LOG * 3)[0]
        assert (counts[0], counts[-1], len(counts)) == ("3 train.yaml:2 metric train.yaml:2", "3 -", 5)
        assert '=> metric loss="2.31" step_time="412"' in self.run(rftop, "--fields")[0]

    def test_a_log_that_nothing_matches_is_an_answer_and_a_missing_one_an_error(self, rftop):
        assert rftop.run("rules", "-", input="hello\n").stdout.split() == ["1", "-", "hello"]
        assert "absent.log" in rftop.run("rules", "absent.log", status=2).stderr

    def test_secrets_and_escapes_do_not_reach_the_terminal(self, rftop):
        token = "ghp_" + "a1" * 18
        lines, _ = self.run(rftop, "--fields", log=f"clone {token} \x1b]0;title\x07\x08\nstep loss={token} time=1ms\n")
        assert len(lines) == 3 and not re.search("a1a1|[\x00-\x1f]", "".join(lines))

    def test_a_run_directorys_lines_are_named_by_file(self, rftop):
        directory = genlog.write_run_directory(genlog.job(), rftop.directory / "run")
        assert re.search(r"^clean.txt:1 +loaded +Loaded 4", rftop.run("rules", directory).stdout, re.M)

    def test_alone_it_lists_the_rules_whose_names_are_unique(self, rftop):
        names = [line.split()[0] for line in rftop.run("rules").stdout.splitlines()]
        written = [name for path in (ROOT / "src/formats").iterdir()
                   for name in re.findall(r"^  - name: (\S+)", path.read_text(), re.M)]
        assert sorted(names) == sorted(written) and "block" in names


@pytest.mark.parametrize("path", sorted((ROOT / "src/formats").iterdir()), ids=lambda path: path.name)
def test_compiled_in_rules_pass_the_checks_that_a_users_get(rftop, path):
    """Their patterns are otherwise compiled only when first tried, where a bad one would just never match."""
    assert not rftop.run("rules", "--format", rftop.write(path.name, path.read_text())).stderr


def test_the_manuals_example_on_the_screen(rftop, screen):
    rftop.write("train.yaml", EXAMPLE_FORMAT)
    path = rftop.write("train.log", EXAMPLE_LOG[:EXAMPLE_LOG.index("step 4/4")])
    view = screen("--format", "train.yaml", path)
    view.wait("loss  last 1.52", "401 ms", "3/4", re.compile("[\u2801-\u28ff]"))
