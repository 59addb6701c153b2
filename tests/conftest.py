import contextlib
import signal

import pytest

from support.fake_api import FakeApi
from support.program import Program
from support.terminal import Screen

# Under nohup, or in the background, these are ignored, and rftop would inherit that and rightly go on ignoring them.
# A handler is not inherited.
for ignored in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(ignored) == signal.SIG_IGN:
        signal.signal(ignored, lambda *_: None)


@pytest.fixture
def rftop(tmp_path):
    """The program under test, with a home of its own. Whatever it started is ended afterwards."""
    program = Program(tmp_path)
    yield program
    program.end_all()


@pytest.fixture
def screen(rftop):
    """screen(ARGUMENT..., size=(100, 30), env={...}) opens rftop in tmux; with shell="LINE", that line instead."""
    opened = []

    def open_screen(*arguments, shell=None, **options):
        opened.append(Screen(rftop, shell or [rftop.path, *arguments], **options))
        return opened[-1]

    with contextlib.ExitStack() as closing:
        yield open_screen
        for one in opened:
            closing.callback(one.close)


@pytest.fixture
def api(rftop, request):
    """A support.fake_api.FakeApi that the kubeconfig points at. It uses TLS if the test's module sets API_TLS."""
    server = FakeApi(rftop.directory / "kubeconfig", tls=getattr(request.module, "API_TLS", False))
    yield server
    rftop.end_all()
    server.close()
