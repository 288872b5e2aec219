import pytest

from channelkit.testing.conformance.chain import Chain
from channelkit_backends.chia import ChiaBackend


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def chain(anyio_backend, tmp_path):
    async with ChiaBackend.open({}, tmp_path) as backend:
        yield await Chain.on(backend)
