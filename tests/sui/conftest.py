import pytest
from pysui.sui.sui_crypto import create_new_keypair

from channelkit_backends.sui import SuiBackend
from channelkit_backends.sui.deployment import publish
from channelkit_backends.sui.keyfile import AccountKey
from channelkit_backends.sui.network import open_network
from channelkit_backends.sui.objects import canonical, to_text
from tests.sui.fullnode import FullNode

ONE_SUI = 10**9
TOKEN = canonical("0x2::kiosk::Kiosk")  # any type that the VM knows will do as a coin's
PAYERS = ("default", "bot", "payer-a", "payer-b")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def node():
    async with FullNode().serving() as node:
        yield node


@pytest.fixture
async def settings(node, tmp_path):
    """A published package, and accounts with a hundred SUI each. The payees have none."""
    accounts = {name: f"{name}.key" for name in (*PAYERS, "payee-a", "payee-b")}
    for name, file in accounts.items():
        (tmp_path / file).write_text(create_new_keypair()[1].to_bech32())
        if name in PAYERS:
            node.mint(AccountKey(tmp_path / file).address, 100 * ONE_SUI)
    settings = {"url": node.url, "network": "testnet", "accounts": accounts}
    async with open_network(settings, tmp_path) as network:
        return settings | {"registry": to_text(await publish(network, "default"))}


@pytest.fixture
async def backend(settings, tmp_path):
    async with SuiBackend.open(settings, tmp_path) as backend:
        yield backend


@pytest.fixture
async def embedded(tmp_path):
    async with SuiBackend.open({}, tmp_path) as backend:
        yield backend
