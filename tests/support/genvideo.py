"""Generated video clips, and their figures worked out in plain Python."""
import math
import statistics
import subprocess

WIDTH, HEIGHT = 48, 32


def ffmpeg(*arguments, **options):
    return subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True, capture_output=True,
                          **options).stdout


def clip(path, frames=6, filters="null", size=(WIDTH, HEIGHT)):
    """A moving test card, in a lossy codec that every ffmpeg has."""
    path.parent.mkdir(parents=True, exist_ok=True)
    ffmpeg("-f", "lavfi", "-i", "testsrc2=size=%dx%d:rate=16" % size, "-vf", filters, "-frames:v", frames,
           "-c:v", "mpeg4", "-q:v", 2, "-movflags", "faststart", path)
    return path


def lossless(path, frames, pixel_format):
    """From frames of raw gray or rgb24 bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    ffmpeg("-f", "rawvideo", "-pix_fmt", pixel_format, "-s", f"{WIDTH}x{HEIGHT}", "-i", "-", "-c:v", "ffv1", path,
           input=b"".join(frames))
    return path


def decoded(path, pixel_format):
    return ffmpeg("-i", path, "-f", "rawvideo", "-pix_fmt", pixel_format, "-")


def sharpness(gray):
    """The mean over the frames of the variance of the Laplacian."""
    inner = [y * WIDTH + x for y in range(1, HEIGHT - 1) for x in range(1, WIDTH - 1)]
    frames = [gray[at:at + WIDTH * HEIGHT] for at in range(0, len(gray), WIDTH * HEIGHT)]
    return statistics.fmean(statistics.pvariance([f[at - 1] + f[at + 1] + f[at - WIDTH] + f[at + WIDTH] - 4 * f[at]
                                                  for at in inner]) for f in frames)


def psnr_and_largest(a, b):
    differences = [abs(x - y) for x, y in zip(a, b)]
    return 10 * math.log10(255 ** 2 / statistics.fmean(d * d for d in differences)), max(differences)
