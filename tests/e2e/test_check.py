"""rftop check: each rule on a manifest that breaks only it, and manifests as people save them."""
import json
import subprocess

import pytest
import yaml

from support.program import ROOT

SOUND = (ROOT / "tests" / "support" / "sound_job.yaml").read_text()
INDENT = " " * 14
START, ANALYSIS, ENV = "set -uo pipefail\n", "measure\n\n", "- {name: BRANCH, value: main}\n"


def replaced(old, new):
    assert SOUND.count(old) == 1, old
    return SOUND.replace(old, new)


def after(anchor, *lines):
    indent = INDENT[2:] if anchor == ENV else INDENT
    return replaced(anchor, anchor + "".join(f"{indent}{line}\n" for line in lines))


def line_of(text, part):
    return text[:text.rindex(part)].count("\n") + 1


def found(rftop, manifest, status=None):
    result = rftop.json("check", rftop.write("job.yaml", manifest), status=status)
    return [(each["rule"], each["line"]) for each in result["findings"]]


# The rule, the manifest, and text on the line that the finding must name.
BROKEN = [
    ("logical-nc-config", after(ENV, '- {name: NEURON_LOGICAL_NC_CONFIG, value: "1"}'), "{name: NEURON_LOGICAL"),
    ("logical-nc-config", after(START, ": ${NEURON_LOGICAL_NC_CONFIG:=2}; export NEURON_LOGICAL_NC_CONFIG"), ":=2"),
    ("cpu-offload", after(START, "sed -i 's/t5_cpu: false/t5_cpu: true/' c.yaml"), "c.yaml"),
    ("cpu-offload", after(START, "sed -i '/^load/a text_encoder.cpu()' a.py"), "a.py"),
    ("logical-nc-config", after(START, "export NEURON_LOGICAL_NC_CONFIG=2"), "CONFIG=2"),
    ("logical-nc-config", replaced("PROFILE_E2E_PIPELINE=1 \\\n" + INDENT + '  $RUN --output_folder "',
                                   'PROFILE_E2E_PIPELINE=1 env NEURON_LOGICAL_NC_CONFIG=2 $RUN --output_folder "'),
     "CONFIG=2"),
    ("logical-nc-config", replaced('print("summed")', 'os.environ["NEURON_LOGICAL_NC_CONFIG"] = "2"'), "os.environ"),
    ("cpu-offload", replaced("/tmp/profiled 2", "/tmp/profiled --t5_cpu 2"), "--t5_cpu"),
    ("cpu-offload", replaced("/tmp/profiled 2", "/tmp/profiled --offload_model True 2"), "--offload_model"),
    ("cpu-offload", after(ENV, "- {name: T5_DEVICE, value: cpu}"), "T5_DEVICE"),
    ("cpu-offload", after(START, "export RF_OFFLOAD_T5=1"), "RF_OFFLOAD_T5"),
    ("cpu-offload", replaced('print("summed")', "pipe.enable_model_cpu_offload()"), "pipe.enable"),
    ("cpu-offload", replaced('print("summed")', "pipe.vae.to('cpu')"), "pipe.vae"),
    ("cpu-offload", replaced('print("summed")', "T5EncoderModel(device='cpu')"), "T5Enc"),
    ("env-not-text", after(ENV, "- {name: RANKS, value: 8}"), "name: RANKS"),
    ("env-not-text", after(ENV, "- {name: FAST, value: on}"), "name: FAST"),
    ("claim", replaced("Name: m-trn2", "Name: l-trn2"), "l-trn2"),
    ("cpu", replaced("cpu: 24", "cpu: 70"), "cpu: 70"),
    ("memory", replaced("256Gi", "256G"), "256G"),
    ("clean-pass-untimed", replaced(INDENT + "PROFILE_E2E_PIPELINE=1 \\\n", ""), '--output_folder "$WORK/videos'),
    ("clean-pass-untimed", replaced("  PROFILE_E2E_PIPELINE=1 \\", "  PROFILE_E2E_PIPELINE=0 \\"),
     '--output_folder "$WORK/videos'),
    ("head-under-pipefail", replaced("set +e +o pipefail", ":"), "head -3"),
    ("head-under-pipefail", after(START, "FIRST=$(ls /src | head -1)"), "FIRST="),
    ("fps-from-nf", replaced("$(NF-1)", "$NF"), "$NF"),
    ("fps-from-nf", after(ANALYSIS, """grep block "$WORK/clean.txt" | awk '{print $NF}'"""), "$NF"),
    ("bundle-keyed-on-ntff", replaced("-name trace_info.pb", "-name '*.ntff'"), "info=$(find"),
    ("bundle-takes-trace-json", after(ANALYSIS, 'cp $TRACES/*/trace.json "$WORK/harmony_bundle/"'), "cp $TRACES"),
    ("bundle-takes-trace-json", replaced("-name '*.pb'", r"\( -name '*.pb' -o -name '*.json' \)"), "'*.json'"),
    ("bundle-takes-trace-json", after(ANALYSIS, "tar czf bundle.tgz trace_info.pb trace.json"), "bundle.tgz"),
    ("neffs-from-cache", replaced('GRAPHS < <(find "$TRACES"', 'GRAPHS < <(find "$TORCH_NEURONX_NEFF_CACHE_DIR"'),
     "mapfile"),
    ("neffs-from-cache", after(ANALYSIS, "cp /var/tmp/neuron-compile-cache/*/*.neff /tmp/graphs"), "/tmp/graphs"),
    ("explorer-step", after(ANALYSIS, 'neuron-explorer view -d "$TRACES" --port 3001 &'), "3001"),
    ("explorer-step", after(ANALYSIS, "neuron-profile view -d $TRACES --output-format parquet"), "format parquet"),
    ("explorer-step", replaced('print("summed")', "import duckdb"), "import duckdb"),
    ("two-profilers", after(START, "export NEURON_RT_INSPECT_ENABLE=1"), "NEURON_PROFILE_ENABLE"),
    ("two-profilers", replaced("NEURON_PROFILE_DIR=", "NEURON_RT_INSPECT_OUTPUT_DIR="), "NEURON_PROFILE_ENABLE"),
    ("xtrace-secret", replaced("set -uo", "set -uxo"), "git clone"),
    ("xtrace-secret", replaced("- -ec", "- -exc"), "git clone"),
    ("grep-buffered", replaced("grep --line-buffered -i", "grep -i"), "grep -i"),
    ("script-too-large", after(ANALYSIS, "( " * 200 + ":" + " )" * 200), None),
]

HARMLESS = [
    SOUND,
    after(START, "sed -i 's/t5_cpu: true/t5_cpu: false/' c.yaml", "sed -i '/text_encoder.cpu()/d' a.py"),
    after(START, "true # NEURON_LOGICAL_NC_CONFIG=1", "unset NEURON_LOGICAL_NC_CONFIG"),
    after(ENV, '# - {name: NEURON_LOGICAL_NC_CONFIG, value: "1"}'),
    after(START, "unused() { export NEURON_LOGICAL_NC_CONFIG=1; }"),
    after(START, 'echo "do not offload T5 to the CPU with --t5_cpu"'),
    replaced('print("summed")', "print(t5_embeddings.cpu(), vae_out.to('cpu'))"),
    after(ENV, '- {name: CPU_OFFLOAD, value: "0"}'),
    replaced("/tmp/profiled 2", "/tmp/profiled --offload_model False --no-cpu-offload 2"),
    replaced("/tmp/profiled 2", "/tmp/profiled --offload_folder /tmp/off 2"),
    replaced("cpu: 24", "cpu: 24000m").replace("256Gi", "262144Mi"),
    after(START, "export PROFILE_E2E_PIPELINE=1").replace(INDENT + "PROFILE_E2E_PIPELINE=1 \\\n", ""),
    after(START, "ls /src | head -1 || true", "if ls | head -1; then :; fi"),
    after(ANALYSIS, "df /tmp | awk '{print $NF}'"),
    after(START, "NEURON_RT_INSPECT_ENABLE=1 python3 probe.py"),
    after(ANALYSIS, "set -x", "ls /tmp"),
    replaced("| grep --line-buffered -i", "| stdbuf -oL grep -i"),
]


@pytest.mark.parametrize("rule, manifest, place", BROKEN, ids=[f"{at}-{row[0]}" for at, row in enumerate(BROKEN)])
def test_a_mistake_is_found_on_its_line(rftop, rule, manifest, place):
    is_error = rule in ("logical-nc-config", "cpu-offload", "env-not-text")
    findings = found(rftop, manifest, status=int(is_error))
    if place:
        assert findings == [(rule, line_of(manifest, place))]
    else:
        assert rule in dict(findings)


@pytest.mark.parametrize("manifest", HARMLESS, ids=range(len(HARMLESS)))
def test_what_only_looks_like_a_mistake_is_not_one(rftop, manifest):
    assert found(rftop, manifest, status=0) == []


def test_videos_that_stay_in_the_pod(rftop):
    manifest = replaced("""find "$WORK/videos" -name '*.mp4' -exec cp {} "$OUT/frames/" \\;""", ":")
    assert found(rftop, manifest)[0] == ("videos-not-copied", line_of(manifest, '--output_folder "$WORK/videos'))
    assert found(rftop, manifest.replace('"$WORK/harmony_bundle" "$OUT/"', '"$WORK/." "$OUT/"')) == []


def test_a_branch_that_is_not_the_checkouts(rftop):
    subprocess.run(["git", "init", "--quiet"], cwd=rftop.directory, env=rftop.env, check=True)
    rftop.write(".git/HEAD", "ref: refs/heads/main\n")
    assert found(rftop, SOUND) == []
    rftop.write(".git/HEAD", "ref: refs/heads/fuse/rope\n")
    [finding] = rftop.json("check", "job.yaml")["findings"]
    assert (finding["rule"], finding["line"]) == ("branch", line_of(SOUND, ENV))
    assert "--set-env BRANCH=fuse/rope" in finding["fix"]


def test_text_gives_line_reason_and_fix_and_lists_other_documents(rftop):
    manifest = "kind: ConfigMap\nmetadata: {name: prompts}\n---\n" + BROKEN[0][1] + "---\n"
    rftop.write("job.yaml", manifest)
    first, fix, other, total = rftop.run("check", "job.yaml", status=1).stdout.splitlines()
    assert first.startswith(f"job.yaml:{line_of(manifest, BROKEN[0][2])}: error: NEURON_LOGICAL_NC_CONFIG is set")
    assert first.endswith("[logical-nc-config]") and fix.startswith("    fix: remove it")
    assert "not applied" in other and "ConfigMap/prompts (line 1)" in other
    assert total == "job.yaml: 1 error, 0 warnings"


def test_secrets_and_escape_sequences_are_not_printed(rftop):
    manifest = after(ENV, "- {name: HF_TOKEN, value: opensesame99}").replace("set -uo", "set -uxo")
    manifest = manifest.replace("${GITHUB_TOKEN}", "$HF_TOKEN").replace("Name: m-trn2", 'Name: "\\e[2Jopensesame99"')
    text = rftop.run("check", rftop.write("job.yaml", manifest)).stdout
    assert "HF_TOKEN" in text and "[claim]" in text
    assert "opensesame99" not in text and "\x1b" not in text


def test_the_config_changes_levels_and_the_reference(rftop):
    manifest = BROKEN[0][1].replace("cpu: 24", "cpu: 70").replace("m-trn2", "l-trn2")
    rftop.write("config/rftop/config.yaml",
                "check:\n  levels: {logical-nc-config: off, cpu: error}\n  reference: {claim: l-trn2, cpu: 48}\n")
    [finding] = rftop.json("check", rftop.write("job.yaml", manifest), status=1)["findings"]
    assert (finding["rule"], finding["level"]) == ("cpu", "error") and "48" in finding["reason"]


@pytest.mark.parametrize("section, words", [
    ("  level: {}", '"levels"'), ("  levels: {grep-bufered: off}", '"grep-buffered"'),
    ("  levels: {cpu: warn}", '"warning"'), ("  reference: {memory: lots}", "a quantity")])
def test_a_mistake_in_the_config_is_named(rftop, section, words):
    rftop.write("config/rftop/config.yaml", f"check:\n{section}\n")
    errors = rftop.run("check", rftop.write("job.yaml", SOUND), status=2).stderr
    assert "config.yaml:2:" in errors and words in errors


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "closing-markers": lambda text: (text + "...\n---\n# nothing\n").encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_however_it_was_saved(rftop, save):
    manifest = replaced("$(NF-1)", "$NF").replace("cpu: 24", "cpu: 70").replace("CLEAN RUN", "CLEAN RUN ═ 🎬")
    assert found(rftop, save(manifest)) == [("fps-from-nf", line_of(manifest, "$NF")),
                                            ("cpu", line_of(manifest, "cpu: 70"))]


def test_json_a_list_quoted_scripts_and_standard_input(rftop):
    job = yaml.safe_load(replaced("$(NF-1)", "$NF").replace("CLEAN RUN", "CLEAN RUN 🎬"))
    forms = [json.dumps(job), json.dumps(job, indent="\t", ensure_ascii=False), yaml.safe_dump(job),
             yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [job]})]
    for text in forms:
        [finding] = rftop.json("check", "-", input=text)["findings"]
        assert (finding["rule"], finding["script_line"]) == ("fps-from-nf", 31)


@pytest.mark.parametrize("text, words", [
    ("", "holds no batch/v1 Job"),
    ("kind: Deployment\nmetadata: {name: web}\n", "Deployment/web"),
    ("block 3: 8.02 fps\n", "job.yaml:1: this is not a Kubernetes object"),
    (SOUND + "---\n" + SOUND, "a second Job"),
    (replaced("  name: sound", "\tname: sound"), "job.yaml:5: not valid YAML"),
    (replaced("  name: sound", "  name: {{ .Release.Name }}"), "job.yaml:5:"),
    (replaced("  name: sound", "  labels: {}"), "has no name"),
    (replaced("containers:", "container:"), "no list of containers"),
    (replaced("*size", "*sise"), "no anchor"),
    (SOUND.replace("no trace", "d\xe9j\xe0").encode("latin-1"), f"job.yaml:{line_of(SOUND, 'no trace')}: "),
], ids=range(10))
def test_what_is_no_manifest_is_refused(rftop, text, words):
    assert words in rftop.run("check", rftop.write("job.yaml", text), status=2).stderr


PAST_LIMITS = {
    "size": (lambda: "#" * (9 << 20), "limit of 8"),
    "depth": (lambda: "[" * 1000000, "64 levels"),
    "block-depth": (lambda: "- " * 1000000, "64 levels"),
    "values": (lambda: "[" + "1," * 3000000 + "]", "200000 values"),
    "aliases": (lambda: "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)),
                "aliases expanded"),
    "aliased-text": (lambda: f"a: &a {'x' * (4 << 20)}\nb: [{'*a,' * 1000}]", "aliases expanded"),
    "aliased-depth": (lambda: "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)),
                      "64 levels"),
    "tag-prefix": (lambda: f"%TAG !a! {'x' * (4 << 20)}\n---\n[{'!a!b 1,' * 100000}]", "%TAG"),
    "json-depth": (lambda: '{"a":' * 100000, "levels"),
}


@pytest.mark.parametrize("make, words", PAST_LIMITS.values(), ids=PAST_LIMITS)
def test_past_a_limit_it_is_refused_within_a_memory_cap(rftop, make, words):
    assert words in rftop.run("check", rftop.write("job.yaml", make()), status=2, **rftop.capped()).stderr


RUNAWAY = {
    "doubling": ["A=xxxxxxxx"] + ["A=$A$A$A$A"] * 2000,
    "calls": ["f0() { :; }"] + [f"f{n + 1}() {{ f{n}; f{n}; f{n}; }}" for n in range(40)] + ["f40"],
    "eval": ["A='eval $A; eval $A'", "eval $A"],
}


@pytest.mark.parametrize("lines", RUNAWAY.values(), ids=RUNAWAY)
def test_a_script_that_would_never_end_is_checked_in_part(rftop, lines):
    result = rftop.json("check", rftop.write("job.yaml", after(ANALYSIS, *lines)), **rftop.capped())
    assert "script-too-large" in [each["rule"] for each in result["findings"]]


def test_resources_are_one_finding_and_only_for_the_reference_benchmark(rftop):
    other = replaced("Name: m-trn2", "Name: l-trn2").replace("cpu: 24", "cpu: 70").replace("256Gi", "1Ti")
    [finding] = rftop.json("check", rftop.write("job.yaml", other))["findings"]
    assert all(finding["reason"].count(part) == 1 for part in ("l-trn2", "cpu is 70", "memory is 1Ti"))
    wider, training = other.replace("RANKS:-8", "RANKS:-16"), other.replace("e2e_pipeline.py", "train.py")
    assert found(rftop, wider) == found(rftop, training) == []
    rftop.write("config/rftop/config.yaml", "check: {reference: {cpu: 48}}\n")
    [finding] = rftop.json("check", rftop.write("job.yaml", wider))["findings"]
    assert finding["reason"] == "cpu is 70, where the reference has 48"


def test_one_lookup_is_one_finding_however_often_it_is_used(rftop):
    manifest = replaced("-name trace_info.pb", "-name '*.ntff'").replace(
        'echo "device', 'ls "$(find "$(dirname "$info")" -name a | tail -1)"; echo "device')
    assert found(rftop, manifest) == [("bundle-keyed-on-ntff", line_of(manifest, "info=$(find"))]


@pytest.mark.parametrize("command, fatal", [
    ("find /tmp/out -name '*.mp4' | sort", False), ("ls -t /mdl/*.pt", False), ("neuronx-cc --version", False),
    ("grep -oE 'loss=[0-9.]+' log | cut -d= -f2 | sort -n", False), ("set +e; find /tmp", False),
    ("cat /etc/os-release", False), ("grep MemTotal /proc/meminfo", False), ("ls /dev/neuron*", False),
    ("ls -td /tmp/out/*/", False), ("pip list | grep neuron", False), ("tail -n 20 log", False),
    ("tail -n 100000 log", True), ("tail -n +2 log", True),
    ("find /tmp/dump -type f", True), ("grep -rn error /tmp/dump | grep -v none", True),
    ("find / -name '*.mp4' | xargs strings", True)])
def test_head_matters_only_after_much_output(rftop, command, fatal):
    assert [rule for rule, _ in found(rftop, after(START, f"{command} | head -1"))] == ["head-under-pipefail"] * fatal


@pytest.mark.parametrize("reader", ["| grep --line-buffered -E 'block  [0-9]|fps'", "> log; grep 'block ' log",
                                    "| tee b; PROFILE_E2E_PIPELINE=1 python3 e2e_pipeline.py; grep 'block ' b"])
def test_block_lines_are_looked_for_but_never_printed(rftop, reader):
    script = f'echo "=== RENDER ==="; torchrun --nproc_per_node 16 e2e_pipeline.py {reader}'
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "render"},
           "spec": {"template": {"spec": {"containers": [{"name": "main", "command": ["bash", "-c", script]}]}}}}
    assert [rule for rule, _ in found(rftop, yaml.safe_dump(job))] == ["clean-pass-untimed"]
    assert found(rftop, yaml.safe_dump(job).replace("torchrun", "PROFILE_E2E_PIPELINE=1 torchrun")) == []
