import pytest

from tests.hub.playing import running_hub


@pytest.fixture
async def hub(tmp_path):
    async with running_hub(tmp_path) as running:
        yield running
