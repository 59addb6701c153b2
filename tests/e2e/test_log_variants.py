"""Logs as people really have them give the same result as the clean log."""
import datetime
import gzip
import io
import json
import lzma
import subprocess
import tarfile
import zlib

import pytest

from support import genlog
from support.genlog import stamp
from support.program import ROOT

LOG = genlog.job(fault="device-oom", prompts=3, all_ranks=True)
POD = "rolling-forcing-7rmn6"


def each(form):
    return "".join(form(time, text) for time, text in LOG.lines)


def zoned(time, hours):
    return datetime.datetime.fromtimestamp(time, datetime.timezone(datetime.timedelta(hours=hours))).isoformat()


def pieces(text):
    return [(text[at:at + 25], at + 25 >= len(text)) for at in range(0, len(text), 25)]


def cri(time, text):
    return "".join(f"{stamp(time)} stdout {'F' if last else 'P'} {piece}\n" for piece, last in pieces(text))


def docker(time, text):
    return "".join(json.dumps({"log": piece + "\n" * last, "stream": "stdout", "time": stamp(time)}) + "\n"
                   for piece, last in pieces(text))


def event(time, text):
    return {"timestamp": int(time * 1000), "message": text}


def record(text):
    return json.dumps({"log": text, "stream": "stdout"})


def zstd(text):
    return subprocess.run(["zstd", "-q"], input=text.encode(), capture_output=True, check=True).stdout


VARIANTS = {
    "no stamps": lambda: LOG.text(False),
    "CRLF": lambda: LOG.text().replace("\n", "\r\n"),
    "CR": lambda: LOG.text().replace("\n", "\r"),
    "BOM": lambda: LOG.text().encode("utf-8-sig"),
    "UTF-16 from PowerShell": lambda: LOG.text().replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian, no mark": lambda: LOG.text().encode("utf-16-be"),
    "Windows code page": lambda: LOG.text().encode("cp1252", "replace"),
    "mis-decoded by PowerShell": lambda: LOG.text().encode().decode("cp437").encode("utf-16"),
    "colours": lambda: each(lambda time, text: f"\x1b[2m{stamp(time)}\x1b[0m \x1b[1;32m{text}\x1b[m\x1b[K\n"),
    "progress bars": lambda: each(lambda time, text: f" 10%|#  | 1/9\r 20%|## | 2/9 [00:02<00:07]\r{text}\n"),
    "script capture": lambda: "Script started on 2026-03-04 05:00:00+00:00\n\x1b]0;me@bastion\x07\x1b[?2004h$ k"
                              "\r\n\x1b[?2004l\r" + LOG.text(False).replace("\n", "\r\r\n") + "\nScript done\n",
    "blank rows": lambda: LOG.text(False).replace("\n", "\n\n"),
    "trailing blanks": lambda: LOG.text().replace("\n", "  \t\n"),
    "no-break spaces": lambda: LOG.text().replace(" ", "\u00a0"),
    "lost indentation": lambda: each(lambda time, text: text.strip() + "\n"),
    "added indentation": lambda: each(lambda time, text: f"    {text}\n"),
    "kubectl --prefix": lambda: each(lambda time, text: f"[pod/{POD}/bench] {text}\n"),
    "kubectl --prefix --timestamps": lambda: each(lambda time, text: f"[pod/{POD}/bench] {stamp(time)} {text}\n"),
    "stamps in another zone": lambda: each(lambda time, text: f"{zoned(time, -7.5)} {text}\n"),
    "stern": lambda: each(lambda time, text: f"{POD} bench {text}\n"),
    "stern with stamps and colours": lambda: f"+ {POD} › bench\n" + each(
        lambda time, text: f"\x1b[36m{POD}\x1b[0m \x1b[33mbench\x1b[0m {zoned(time, 2)} {text}\n"),
    "stern with short stamps": lambda: each(
        lambda time, text: f"{POD} bench {stamp(time)[5:19].replace('T', ' ')} {text}\n"),
    "stern, of a pod that starts with a digit": lambda: each(lambda time, text: f"30s-{POD} bench {text}\n"),
    "k9s": lambda: each(lambda time, text: f"{POD} {text}\n"),
    "k9s with stamps": lambda: each(lambda time, text: f"{stamp(time)} 30s-{POD} {text}\n"),
    "k9s with containers": lambda: each(lambda time, text: f"{POD} bench {text}\n"),
    "k9s with stamps and containers": lambda: each(lambda time, text: f"{stamp(time)} {POD} bench {text}\n"),
    "aws logs tail, short, of plain lines": lambda: each(lambda time, text: f"{stamp(time)[:19]} {text}\n"),
    "stamps, indented": lambda: each(lambda time, text: f"    {stamp(time)} {text}\n"),
    "kubectl --prefix, indented": lambda: each(lambda time, text: f"\t[pod/{POD}/bench] {text}\n"),
    "aws logs tail": lambda: each(lambda time, text: f"{zoned(time, 0)} {POD}_lab_bench-0a1b {text}\n"),
    "aws logs tail of records": lambda: each(lambda time, text: f"{zoned(time, 0)} any/name {record(text)}\n"),
    "aws logs tail, short": lambda: each(lambda time, text: f"{stamp(time)[:19]} {record(text)}\n"),
    "CloudWatch export": lambda: each(lambda time, text: f"{stamp(time)} {record(text)}\n"),
    "Fluent Bit's file": lambda: each(lambda time, text: f"kube.var.log: [{time:.6f}, {record(text)}]\n"),
    "CRI with partial records": lambda: each(cri),
    "Docker with partial records": lambda: docker(LOG.lines[0][0], "start") + each(docker),
    "Fluent Bit": lambda: each(lambda time, text: json.dumps({"date": time, "log": text, "kubernetes": {}}) + "\n"),
    "CloudWatch lines": lambda: each(lambda time, text: json.dumps(event(time, json.dumps({"log": text}))) + "\n"),
    "CloudWatch document": lambda: json.dumps({"events": [event(*line) for line in LOG.lines]}, indent=4),
    "gzip": lambda: gzip.compress(LOG.text().encode()),
    "gzip of UTF-16": lambda: gzip.compress(LOG.text().encode("utf-16")),
    "two gzips joined": lambda: gzip.compress(LOG.text().encode()[:5000]) + gzip.compress(LOG.text().encode()[5000:]),
    "xz": lambda: lzma.compress(LOG.text().encode()),
    "zstd": lambda: zstd(LOG.text()),
}


def essence(report):
    keys = ("kind", "ranks", "blocks", "median_fps", "median_dit_ms", "reported_median_fps", "per_rank")
    failure = report["failure"] and [report["failure"][key] for key in ("kind", "rank", "message")]
    return [[[one[key] for key in keys] for one in report["passes"]], failure, report["provenance"]["commit"],
            [warning["code"] for warning in report["warnings"]],
            *(report[key] for key in ("outcome", "neffs", "mfu", "run_dir"))]


@pytest.mark.parametrize("name", VARIANTS)
def test_variant(rftop, name):
    clean = rftop.report(LOG.text())
    assert clean["headline"]["median_fps"] == pytest.approx(LOG.clean.median_fps)
    assert essence(rftop.report(VARIANTS[name]())) == essence(clean)
    assert essence(rftop.json("report", "-", input=VARIANTS[name]())) == essence(clean)


@pytest.mark.parametrize("save", [lambda text: text, lambda text: text.replace("\n", "\r\n").encode("utf-16"),
                                  lambda text: text.encode("utf-8-sig"), lambda text: gzip.compress(text.encode()),
                                  lambda text: json.dumps(json.loads(text), sort_keys=True),
                                  lambda text: json.dumps(json.loads(text, parse_float=str)),
                                  lambda text: text.replace('"mfu":', '"mfu": NaN, "other": -Infinity, "was":', 1)])
def test_tflops_report(rftop, save):
    made = genlog.job().clean
    report = rftop.report(save(made.tflops_report()))
    assert report["outcome"] == "succeeded"
    assert report["mfu"]["avg_percent"] == pytest.approx(100 * made.avg_tflops / made.peak)


def test_a_tarball_gives_what_its_directory_gives(rftop):
    log = genlog.job()
    directory = genlog.write_run_directory(log, rftop.directory / "results")
    with tarfile.open(rftop.directory / "rf_results.tar.gz", "w:gz") as archive:
        for name, text in (("results/warmup_out/tflops_report.json", "{"), ("../escape.txt", "x"),
                           ("/big.bin", "x" * 10**6)):
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
        archive.add(directory, "results")
    report = rftop.json("report", directory)
    assert [(one["kind"], one["blocks"]) for one in report["passes"]] == [("clean", 28), ("profiled", 28)]
    assert (report["outcome"], len(report["neffs"])) == ("succeeded", len(log.neffs))
    assert essence(rftop.json("report", "rf_results.tar.gz")) == essence(report)
    assert essence(rftop.json("report", ".")) == essence(report)


def test_an_unknown_prefix_is_not_passed_over_in_silence(rftop):
    report = rftop.report(each(lambda time, text: f"Mar 4 node7 bench[12]| {text}\n"))
    assert len([one for one in report["warnings"] if "a prefix that rftop does not know" in one["message"]]) == 1


@pytest.mark.parametrize("separator, name", [(",", "CSV table"), (";", "CSV table"), ("\t", "tab-separated")])
def test_a_table_of_log_records_is_named_and_not_half_read(rftop, separator, name):
    table = f"@timestamp{separator}@message\n" + each(lambda time, text: f'{int(time * 1000)}{separator}"{text}"\n')
    assert name in rftop.run("report", rftop.write("insights.csv", table), status=2).stderr


@pytest.mark.parametrize("pack", [zstd, lambda text: gzip.compress(text.encode()), lambda text: lzma.compress(b"")])
def test_an_empty_compressed_log_is_said_to_be_empty(rftop, pack):
    assert "is empty" in rftop.run("report", rftop.write("rf.packed", pack("")), status=2).stderr


def test_a_programs_own_json_is_not_taken_for_a_record(rftop):
    line = 'INFO {"log": "  block  9: DiT 1.0 ms  VAE 1.0 ms  12 frames  9.00 fps"}\n'
    assert essence(rftop.report(line + LOG.text())) == essence(rftop.report(LOG.text()))


@pytest.mark.parametrize("form", [cri, docker])
def test_a_very_long_line_in_pieces_is_read_as_it_would_be_whole(rftop, form):
    def with_before_the_error(start):
        return docker(LOG.lines[0][0], "start") + each(
            lambda time, text: form(time, start + text if "Failed to allocate" in text else text))
    assert essence(rftop.report(with_before_the_error(" 10%|#  | 1/9\r" * 30000))) == essence(rftop.report(LOG.text()))
    assert "limit" in [one["code"] for one in rftop.report(with_before_the_error("x" * 300000))["warnings"]]


def test_lines_that_end_in_returns_are_numbered_and_shown_at_once(rftop, screen):
    path = rftop.write("cr.log", LOG.text().replace("\n", "\r"))
    assert rftop.json("report", path)["failure"]["line"] == rftop.report(LOG.text())["failure"]["line"]
    screen(path).wait("device-oom")


def test_a_pipe_is_the_source_also_without_a_screen(rftop):
    assert rftop.run(input=LOG.text(), status=None).stdout == rftop.run("report", "-", input=LOG.text()).stdout != ""
    assert "kubeconfig" in rftop.run(input="", status=3).stderr


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_a_compressed_manifest(rftop, pack):
    plain = (ROOT / "tests/support/sound_job.yaml").read_bytes()
    expected = rftop.run("check", rftop.write("job", plain)).stdout
    assert rftop.run("check", rftop.write("job", pack(plain))).stdout == expected
    assert "cut off" in rftop.run("check", rftop.write("job", pack(plain)[:200]), status=2).stderr
    assert "limit of 8 MiB" in rftop.run("check", rftop.write("job", pack(b"#" * 10**7)), status=2).stderr


def test_a_gzip_that_was_cut_off_gives_what_it_has_and_says_so(rftop):
    packed = gzip.compress(genlog.job(prompts=400).text().encode())
    report = rftop.report(packed[:len(packed) * 3 // 4])
    assert report["outcome"] == "incomplete" and report["passes"][1]["blocks"] == 2800
    assert "cannot be unpacked" in str(report["warnings"])


@pytest.mark.parametrize("short_by", [3, 700, 1500])
def test_even_a_small_gzip_is_read_up_to_the_cut(rftop, short_by):
    packed = gzip.compress(genlog.job().text().encode())[:-short_by]
    report, expected = rftop.report(packed), rftop.report(zlib.decompressobj(wbits=31).decompress(packed))
    assert report["passes"] == expected["passes"] and report["passes"][1]["blocks"] > 0
    assert "cannot be unpacked" in str(report["warnings"])


@pytest.mark.parametrize("form", ["text", "markdown", "line"])
def test_a_c_locale_gets_ascii(rftop, form):
    log = rftop.write("été.log", LOG.text().replace("out of memory", "out of memory → ×2"))
    for command in (["report", log], ["diff", log, log]):
        assert not rftop.run(*command, "-o", form).stdout.isascii()
        assert rftop.run(*command, "-o", form, env={"LC_ALL": "C"}).stdout.isascii()
