import pytest


@pytest.fixture
def homes(tmp_path):
    return tmp_path / "host", tmp_path / "guest"


@pytest.fixture
def processes():
    started = []
    yield started
    for process in started:
        process.kill()
        process.communicate()
