import pytest

from channelkit.hub import HubConfig, serve_hub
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


@pytest.fixture
async def hub(tmp_path):
    async with serve_hub(HubConfig(home=tmp_path / "hub", port=0), services=[]) as running:
        yield running
