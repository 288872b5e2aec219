from contextlib import closing

import pytest

from channelkit.testing.conformance.chain import Chain
from channelkit_backends.local import Ledger, LocalBackend
from channelkit_backends.local.backend import LocalSandbox
from channelkit_backends.local.node import EmbeddedNode


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def ledger():
    with closing(Ledger(clock=lambda: 1_000_000)) as ledger:
        yield ledger


@pytest.fixture
async def chain(ledger):
    backend = LocalBackend(EmbeddedNode(ledger), bytes(32))
    backend.sandbox = LocalSandbox(ledger)
    return await Chain.on(backend)
