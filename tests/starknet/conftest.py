import pytest

from channelkit_backends.starknet import StarknetBackend


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def backend(anyio_backend, tmp_path_factory):
    """A devnet with the contract deployed."""
    async with StarknetBackend.open({}, tmp_path_factory.mktemp("home")) as opened:
        yield opened
