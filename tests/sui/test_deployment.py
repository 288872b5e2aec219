"""What is checked before a network is trusted with money."""

import json
import socket

import pytest
from msgspec.structs import replace
from pysui.sui.sui_crypto import create_new_keypair

from channelkit.errors import BackendError, UsageError
from channelkit_backends.sui import SuiBackend, vm
from channelkit_backends.sui.keyfile import AccountKey
from channelkit_backends.sui.objects import (
    SUI,
    UPGRADE_CAP,
    Ownership,
    canonical,
    coin_of,
    to_text,
)
from tests.sui.conftest import TOKEN

pytestmark = pytest.mark.anyio


async def test_settings_name_key_files_and_reopen_the_same_chain(backend, tmp_path):
    stored = json.dumps(backend.settings)
    assert "suiprivkey" not in stored
    async with SuiBackend.open(json.loads(stored), tmp_path) as again:
        assert again.domain == backend.domain


async def refusal(settings, home):
    with pytest.raises((BackendError, UsageError)) as refused:
        async with SuiBackend.open(settings, home) as backend:
            await backend.account("default")
    return str(refused.value)


async def test_wrong_settings_are_explained(node, settings, tmp_path):
    a_coin = next(k for k, v in node.objects.items() if v.object.type == coin_of(SUI))
    node.regulated.add(TOKEN)
    (tmp_path / "bad.key").write_text("suiprivkey1secret")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        cases = {
            "is on testnet, but the settings say 'mainnet'": {"network": "mainnet"},
            "there is no registry 0x123 on testnet": {"registry": "0x123"},
            "is not a channelkit registry": {"registry": to_text(a_coin)},
            "registry but a 'package'": {"registry": to_text(vm.PACKAGE)},
            "name no registry": {"registry": None},
            "is a regulated coin": {"coin": TOKEN},
            "cannot reach the Sui node": {"url": f"http://127.0.0.1:{unheard.getsockname()[1]}"},
            "a scheme, a host and a port": {"url": node.url.replace("//", "//me:secret@")},
            "unknown Sui account 'default'": {"accounts": {}},
            "cannot read the key file": {"accounts": {"default": "missing.key"}},
            "must hold one Sui key": {"accounts": {"default": "bad.key"}},
            "pakage: Extra inputs": {"pakage": "0x1"},
        }
        for expected, change in cases.items():
            message = await refusal(settings | change, tmp_path)
            assert expected in message
            assert "secret" not in message


async def test_other_bytecode_is_refused(node, settings, tmp_path):
    node.modules["channel"] = node.modules["channel"][:-1] + b"\xff"
    message = await refusal(settings, tmp_path)
    assert "is not the one in this version" in message and "the release that opened" in message


@pytest.mark.parametrize("fault", ["owned", "upgraded", "not a cap"])
async def test_a_package_that_could_be_upgraded_is_refused(node, settings, tmp_path, fault):
    cap = next(x.object for x in node.objects.values() if x.object.type == UPGRADE_CAP)
    change = {
        "owned": {"ownership": Ownership.OWNED},
        "upgraded": {"contents": cap.id + bytes(41)},
        "not a cap": {"type": canonical("0x9::package::UpgradeCap")},
    }[fault]
    node.objects[cap.id] = vm.Written(replace(cap, **change), bytes(32))
    assert "may be upgraded" in await refusal(settings, tmp_path)


def test_a_key_file_may_be_saved_as_people_save_it(tmp_path):
    _, pair = create_new_keypair()
    forms = [pair.to_bech32(), f"\ufeff {pair.to_bech32()}\r\n\r\n", pair.serialize() + "\n"]
    addresses = set()
    for text in forms:
        (tmp_path / "key").write_bytes(text.encode())
        addresses.add(AccountKey(tmp_path / "key").address)
    assert len(addresses) == 1
