import pytest

from support.program import Program


@pytest.fixture
def rftop(tmp_path):
    """The program under test, with a home of its own. Whatever it started is ended afterwards."""
    program = Program(tmp_path)
    yield program
    program.end_all()
