import pytest

from tests.ui.browser import open_chromium


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CHANNELKIT_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="module")
async def browser(anyio_backend):
    async with open_chromium() as chromium:
        yield chromium
