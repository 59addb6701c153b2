"""Each test gets a namespace of its own, so that they can run side by side (pytest -n). A cluster that is already up
at $CLUSTER_STATE is used and left up; otherwise one is started, and the last worker to finish stops it."""
import fcntl

import pytest

from support import cluster as local
from support.program import wait_for


def pytest_configure(config):
    config.addinivalue_line("markers", "disruptive: cuts or restarts what every test shares, so it runs alone")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("disruptive") is not None)


def lock(name, mode):
    """Held until the file that is returned is closed."""
    file = open(f"{local.STATE}.{name}.lock", "w")
    fcntl.flock(file, mode)
    return file


@pytest.fixture(scope="session")
def running_cluster():
    ours = local.STATE / "started-by-tests"
    with lock("setup", fcntl.LOCK_EX), lock("tests", fcntl.LOCK_SH):
        if not local.is_up():
            local.control("up")
            ours.touch()
        use = lock("users", fcntl.LOCK_SH)
    yield
    with lock("setup", fcntl.LOCK_EX), use:
        try:
            fcntl.flock(use, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        if ours.exists():
            local.control("down")


@pytest.fixture
def cluster(running_cluster, rftop, request):
    """A support.cluster.Namespace, which the `rftop` fixture's kubeconfig and S3 settings point at."""
    alone = request.node.get_closest_marker("disruptive")
    with lock("queue", fcntl.LOCK_EX):  # so that a test waiting to run alone is not overtaken for ever
        turn = lock("tests", fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
    with turn:
        namespace = local.Namespace(rftop.directory / "kubeconfig")
        rftop.env.update(local.S3_ENV)
        yield namespace
        rftop.end_all()
        if alone:
            local.control("heal")
            wait_for(local.is_up, "the cluster to come back", local.PATIENCE)
        namespace.close()
