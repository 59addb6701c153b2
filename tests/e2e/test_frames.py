"""A run's videos: their figures, the gates on them, and their pictures, on generated clips."""
import fcntl
import os
import random
import re
import select
import shutil
import struct
import tarfile
import termios

import pytest
from pytest import approx

from support import genlog, genvideo
from support.artifacts import BELOW
from support.program import wait_for

PIXELS = genvideo.WIDTH * genvideo.HEIGHT
BLOCKS = re.compile("▀{6}")


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    return {"sharp": genvideo.clip(folder / "sharp.mp4"),
            "blurred": genvideo.clip(folder / "blurred.mp4", filters="boxblur=1:enable='gte(n,2)'")}


def write_run(rftop, clips, folder, *kinds, log=None):
    for prompt, kind in enumerate(kinds):
        rftop.write(f"{folder}/frames/prompt_{prompt:03d}.mp4", clips[kind].read_bytes())
    if log:
        rftop.write(f"{folder}/clean.txt", log.clean.text())


@pytest.fixture
def runs(rftop, clips):
    """`new` is faster than `old`, and has blurred its second video."""
    write_run(rftop, clips, "old", "sharp", "sharp", log=genlog.job(slower=1.2))
    write_run(rftop, clips, "new", "sharp", "blurred", log=genlog.job())


def stub(rftop, name, script):
    rftop.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return {"PATH": f"{rftop.directory / 'bin'}:{rftop.env['PATH']}"}


class TestFigures:
    def test_they_are_those_of_the_pixels_that_were_encoded(self, rftop):
        draw = random.Random(1)
        gray, colour = ([draw.randbytes(PIXELS * depth) for _ in range(3)] for depth in (1, 3))
        noisy = [colour[0], bytes(min(value + draw.randrange(9), 255) for value in colour[1]), colour[2]]
        genvideo.lossless(rftop.directory / "gray.mkv", gray, "gray")
        genvideo.lossless(rftop.directory / "a.mkv", colour, "rgb24")
        genvideo.lossless(rftop.directory / "b.mkv", noisy, "rgb24")
        alone, = rftop.json("frames", "gray.mkv")["videos"]
        assert (alone["frames"], alone["identical"], alone["psnr_db"]) == (3, None, None)
        assert alone["sharpness"] == approx(genvideo.sharpness(b"".join(gray)), rel=1e-9)
        video, = rftop.json("frames", "b.mkv", "--baseline", "a.mkv")["videos"]
        assert (video["psnr_db"], video["largest_difference"]) == approx(
            genvideo.psnr_and_largest(b"".join(colour), b"".join(noisy)), rel=1e-9)
        assert (video["identical"], video["worst_frame"]) == (False, 1)

    def test_those_of_an_mp4_agree_with_a_plain_decoding(self, rftop, clips, runs):
        same, blurred = rftop.json("frames", "new", "--baseline", "old")["videos"]
        assert (same["name"], same["identical"], same["psnr_db"]) == ("prompt_000.mp4", True, None)
        assert (blurred["base_sharpness"], blurred["sharpness"]) == approx(
            [genvideo.sharpness(genvideo.decoded(clip, "gray")) for clip in clips.values()], rel=1e-9)
        assert (blurred["psnr_db"], blurred["largest_difference"]) == approx(
            genvideo.psnr_and_largest(*(genvideo.decoded(clip, "rgb24") for clip in clips.values())), rel=1e-9)

    def test_no_frame_of_an_uneven_rate_is_dropped_or_repeated(self, rftop):
        genvideo.ffmpeg("-f", "lavfi", "-i", "testsrc2=size=48x32:rate=60:duration=0.5", "-vf", "setpts=N*N",
                        "-c:v", "ffv1", rftop.directory / "uneven.mkv")
        assert rftop.json("frames", "uneven.mkv")["videos"][0]["frames"] == 30

    @pytest.mark.parametrize("options, words", [({"frames": 4}, "it has 4 frames"), ({"size": (64, 32)}, "64x32")])
    def test_another_length_or_size_is_not_identical(self, rftop, runs, options, words):
        genvideo.clip(rftop.directory / "new/frames/prompt_000.mp4", **options)
        video = rftop.json("frames", "new", "--baseline", "old")["videos"][0]
        assert video["identical"] is False and words in video["problem"]

    def test_a_broken_video_is_named_and_the_rest_are_shown(self, rftop, clips):
        whole = clips["sharp"].read_bytes()
        write_run(rftop, clips, "old", "sharp", "sharp", "sharp", "sharp")
        for prompt, data in enumerate([whole[:-300], b"", whole]):
            rftop.write(f"new/prompt_{prompt:03d}.mp4", data)
        cut, empty, sound, lost = rftop.json("frames", "new", "--baseline", "old")["videos"]
        assert "broken" in cut["problem"] and "broken" in empty["problem"] and "only the baseline" in lost["problem"]
        assert not cut["identical"] and (empty["identical"], empty["frames"], sound["identical"]) == (None, None, True)
        assert "prompt_001.mp4: it is broken" in rftop.run("frames", "new").stdout
        assert "none of the videos" in rftop.run("frames", "new/prompt_001.mp4", status=1).stderr

    def test_a_file_is_read_only_as_what_it_claims_to_be(self, rftop, clips):
        rftop.write("videos/other.bin", clips["sharp"].read_bytes())
        rftop.write("videos/list.mp4", "ffconcat version 1.0\nfile other.bin\n")
        rftop.write("videos/-i concat:x\x1b.mp4", clips["sharp"].read_bytes())
        odd, playlist = rftop.json("frames", "videos")["videos"]
        assert (odd["frames"], playlist["frames"]) == (6, None) and "\x1b" not in odd["name"]

    def test_without_ffmpeg_it_says_what_to_install(self, rftop, runs):
        env = {"PATH": str(rftop.directory)}
        assert "Install the ffmpeg package" in rftop.run("frames", "new", env=env, status=1).stderr
        assert "were not compared" in rftop.run("diff", "old", "new", env=env).stdout
        assert "ffmpeg" in rftop.run("diff", "old", "new", "--min-psnr", 1, env=env, status=1).stderr


class TestDiff:
    @pytest.mark.parametrize("command", [["diff", "old", "new"], ["diff", "-o", "markdown", "old", "new"],
                                         ["report", "-o", "markdown", "new", "--baseline", "old"]])
    def test_quality_comes_before_the_fps(self, rftop, runs, command):
        text = rftop.run(*command).stdout
        assert re.match(r"(### )?1 of 2 videos differs: at worst \d+\.\d dB, sharpness -\d", text) and "fps" in text

    def test_json_has_the_videos_only_when_both_runs_do(self, rftop, runs):
        assert [video["identical"] for video in rftop.json("diff", "old", "new")["videos"]] == [True, False]
        assert rftop.json("diff", "--no-videos", "old", "new")["videos"] is None
        shutil.rmtree(rftop.directory / "old/frames")
        assert rftop.json("diff", "old", "new")["videos"] is None
        assert "both runs' videos" in rftop.run("diff", "old", "new", "--max-blur", 99, status=1).stderr

    def test_the_gates(self, rftop, runs):
        video = rftop.json("diff", "old", "new")["videos"][1]
        psnr, blur = video["psnr_db"], -video["sharpness_change_percent"]
        rftop.run("diff", "old", "new", "--min-psnr", psnr - .1, "--max-blur", blur + .1)
        assert "prompt_001" in rftop.run("diff", "old", "new", "--min-psnr", psnr + .1, status=1).stderr
        assert "fell by" in rftop.run("frames", "new", "--baseline", "old", "--max-blur", blur - .1, status=1).stderr
        (rftop.directory / "new/frames/prompt_001.mp4").unlink()
        assert "only the baseline" in rftop.run("diff", "old", "new", "--min-psnr", 1, status=1).stderr


def test_only_the_videos_are_fetched_and_they_are_kept(rftop, clips):
    write_run(rftop, clips, f"volume/{BELOW}", "sharp", "blurred", log=genlog.job())
    rftop.write("rf.log", genlog.job().text())
    assert "no videos at hand" in rftop.run("frames", "rf.log", "--no-fetch", status=2).stderr
    fetched = rftop.json("frames", "rf.log", "--via", "mount", "--mount", "volume")
    assert len(fetched["videos"]) == 2 and not list(rftop.state.rglob("clean.txt"))
    shutil.rmtree(rftop.directory / "volume")
    assert not rftop.run("frames", "rf.log", "--via", "mount", "--mount", "volume").stderr


class TestTarballs:
    @staticmethod
    def pack(rftop, name, members):
        (rftop.directory / name).parent.mkdir(exist_ok=True)
        with tarfile.open(rftop.directory / name, "w:gz") as tar:
            for path, clip in members.items():
                tar.add(clip, path)

    @pytest.mark.parametrize("source", ["packed/rf_results.tar.gz", "packed"])
    def test_the_clean_passes_videos_are_compared_with_a_directorys(self, rftop, clips, runs, source):
        self.pack(rftop, "packed/rf_results.tar.gz", {
            "results/profiled_out/prompt_000.mp4": clips["blurred"],
            "results/clean_out/prompt_001.mp4": clips["blurred"],
            "results/clean_out/prompt_000.mp4": clips["sharp"],
            "results/clean.txt": rftop.directory / "new/clean.txt"})
        assert rftop.json("diff", "old", source)["videos"] == [
            {**video, "name": f"clean_out/{video['name']}"} for video in rftop.json("diff", "old", "new")["videos"]]

    def test_one_of_only_videos_opens_and_nothing_is_written_under_its_names(self, rftop, screen):
        late_index = rftop.directory / "clip.mp4"
        genvideo.ffmpeg("-f", "lavfi", "-i", "testsrc2=size=320x240", "-frames:v", 6, "-q:v", 1, "-c:v", "mpeg4",
                        late_index)
        self.pack(rftop, "videos.tar.gz", {"../a.mp4": late_index, "./b.mp4": late_index})
        view = screen("videos.tar.gz", "--baseline", "videos.tar.gz")
        view.wait("2 of 2 videos identical", BLOCKS)
        view.keys("Enter", "End")
        view.wait("frame 5 of 0-5", "this frame is identical")
        assert not (rftop.directory.parent / "a.mp4").exists()


def test_the_sheet_has_a_row_for_each_video_with_its_frames(rftop):
    frames = [bytes([40 * number, 0, 200]) * PIXELS for number in range(6)]
    for name in "a", "b":
        genvideo.lossless(rftop.directory / f"videos/{name}.mkv", frames, "rgb24")
    rftop.run("frames", "videos", "--sheet", "sheet.png")
    width, height = struct.unpack(">II", (rftop.directory / "sheet.png").read_bytes()[16:24])
    pixels = genvideo.decoded(rftop.directory / "sheet.png", "rgb24")
    assert (width, height) == (6 * 52 - 4, 2 * 36 - 4)
    assert [pixels[3 * (50 * width + 52 * at):][:3] for at in range(6)] == [frame[:3] for frame in frames]


class TestScreen:
    def test_from_the_figures_to_a_frame_beside_its_baseline(self, rftop, screen, runs):
        view = screen("new", "--baseline", "old", size=(80, 24))
        view.wait("succeeded")
        view.keys("F")
        view.wait("1 of 2 videos differs", re.compile(r"prompt_000.mp4 .* yes"), "difference x4", BLOCKS)
        view.keys("Down", "Enter", "Home")
        view.wait("prompt_001.mp4  frame 0 of 0-5", "this frame is identical", "baseline", BLOCKS)
        view.keys("Right", "Right")
        view.wait("frame 2 of 0-5", re.compile(r"PSNR \d+\.\d dB"))
        view.keys("Enter", "v")
        view.wait(re.compile(r"prompt_000.mp4 +prompt_001.mp4"), BLOCKS)
        view.keys("w", "Enter")
        view.wait("Wrote")
        assert (rftop.directory / "rftop-new.md").read_text().startswith("### 1 of 2 videos differs")

    def test_a_directory_with_only_videos_opens_on_them(self, rftop, screen, clips):
        write_run(rftop, clips, "pulled", "sharp")
        screen("pulled").wait("1 video, mean sharpness", BLOCKS)
        text = screen("pulled", env={"NO_COLOR": "1", "LANG": "C"}).wait("frame 0", re.compile(r"[-.:=+*#%@]{8}"))
        assert text.isascii()

    def test_a_decoder_that_never_answers_holds_up_no_key(self, rftop, screen, runs):
        view = screen("new", env=stub(rftop, "ffmpeg", "echo $$ >pid; exec sleep 600"))
        view.wait("succeeded")
        view.keys("F")
        view.wait("Decoding video 1 of 2")
        pid = wait_for(lambda: (rftop.directory / "pid").exists() and (rftop.directory / "pid").read_text(), "ffmpeg")
        view.open("Live")
        view.wait("DiT ms")
        assert view.quit() == 0
        pytest.raises(ProcessLookupError, os.kill, int(pid), 0)

    def test_the_command_prints_blocks_in_tmux(self, rftop, screen, runs):
        screen("frames", "new", "--baseline", "old", "--frame", 3, size=(100, 50)).wait(
            "frame 3", "difference x4", BLOCKS, "1 of 2 videos differs")

    @pytest.mark.parametrize("command", [[], ["frames"]], ids=["view", "command"])
    @pytest.mark.parametrize("env, answer, wanted", [
        ({}, b"\033[?63;1;4;6c", b"\033P0;1;0q"), ({}, b"\033[?64;1;2;6c", "▀".encode()),
        ({"TERM": "xterm-kitty"}, None, b"\033_Ga=T"), ({"LC_TERMINAL": "iTerm2"}, None, b"\033]1337;File=")],
        ids=["sixel", "plain", "kitty", "iterm"])
    def test_real_pixels_go_only_to_a_terminal_that_has_them(self, rftop, clips, command, env, answer, wanted):
        write_run(rftop, clips, "pulled", "sharp")
        ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 640, 384))
        rftop.start(*command, "pulled", stdin=theirs, stdout=theirs, env={"TERM": "xterm-256color", **env},
                    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        seen = bytearray()

        def has_sent(part):
            while select.select([ours], [], [], 0)[0]:
                seen.extend(os.read(ours, 1 << 16))
            return part in seen
        if answer:
            wait_for(lambda: has_sent(b"\033[c"), "the question")
            assert b"\033P" not in seen
            os.write(ours, answer)
        wait_for(lambda: has_sent(wanted), "the picture")
        assert (b"\033P" in seen) == wanted.startswith(b"\033P")
        rftop.end_all()
        os.close(ours)
        os.close(theirs)


def test_the_demo_has_frames(screen):
    view = screen("demo")
    view.wait("rf-flash")
    view.type("/rf-flash\r")
    view.wait_gone("rf-overlap")
    view.keys("Enter")
    view.wait("Frames")
    view.keys("F")
    view.wait("generated_0.mp4", "1 of 4 videos differs", BLOCKS, seconds=90)
