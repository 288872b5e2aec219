"""The ledger's contract and the Cairo one, held to the same answers."""

from contextlib import closing
from functools import partial
from os import urandom
from pathlib import Path

import pytest
from msgspec import msgpack
from msgspec.structs import replace

from channelkit import BackendError, load_backend
from channelkit.backend import Secp256k1
from channelkit.errors import Rejected
from channelkit.ownership import (
    MAX_CHARACTERS,
    MAX_DEEDS,
    Character,
    Collected,
    Holdings,
    Offboarded,
    Onboarded,
    Progressed,
    Written,
    load_realm,
)
from channelkit_backends.local import Ledger, LocalBackend, realms
from channelkit_backends.local.node import EmbeddedNode
from channelkit_backends.local.remote import RemoteNode, answer
from channelkit_games.pixelland.budget import Budget
from channelkit_games.pixelland.journal import Journal
from channelkit_games.pixelland.scribe import Scribe

pytestmark = pytest.mark.anyio


class Chain:
    def __init__(self, backend, admin, realm):
        self.backend, self.admin, self.realm = backend, admin, realm

    async def newcomer(self):
        owner = await self.backend.account(urandom(8).hex())
        await self.realm.adopt(owner, 2)
        (id,) = (await self.realm.holdings(owner.payout)).characters
        return owner, id

    async def items(self, owner):
        held = await self.realm.holdings(owner.payout)
        return {kind: count for kind, count in enumerate(held.items) if count}


@pytest.fixture(
    scope="module", params=["local", pytest.param("starknet", marks=pytest.mark.toolchain)]
)
async def chain(request, anyio_backend, tmp_path_factory):
    async with load_backend(request.param).open({}, tmp_path_factory.mktemp("chain")) as backend:
        admin = await backend.account("admin")
        yield Chain(backend, admin, await load_realm(type(backend)).found(backend, admin))


@pytest.mark.toolchain
def test_the_shipped_class_is_what_the_source_compiles_to():
    from channelkit_backends.starknet.classes import compile_contract
    from channelkit_backends.starknet.ownership import shipped

    matches = compile_contract(Path(__file__).parents[3] / "contracts" / "pixelland") == shipped()
    assert matches, "run: python contracts/pixelland/build.py"


async def test_a_character_lives_through_its_deeds(chain):
    realm, journal = chain.realm, urandom(16)
    owner, id = await chain.newcomer()
    assert await realm.character(id) == Character(owner.payout, land=2)
    assert await realm.holdings(owner.payout) == Holdings(b"", (id,))
    assert await realm.character(2**32 - 1) is None
    key = Secp256k1().signer(urandom(32)).public
    await realm.name_key(owner, key)
    assert (await realm.holdings(owner.payout)).key == key

    deeds = [Onboarded(id), Collected(id, 3), Collected(id, 5), Progressed(id, 7, 2**32 - 1, 20)]
    await realm.write_back(chain.admin, journal, 0, deeds)
    await realm.equip(owner, id, 1, 3)
    await realm.equip(owner, id, 1, 5)
    assert await chain.items(owner) == {3: 1}
    assert await realm.character(id) == Character(
        owner.payout, 2, True, (0, 5, 0), 7, 2**32 - 1, 20
    )

    await realm.write_back(chain.admin, journal, 4, [Offboarded(id, 9), Collected(999_999, 1)])
    character = await realm.character(id)
    assert (character.aboard, character.land) == (False, 9)
    assert await realm.written(journal) == Written(6, 6)


async def test_what_is_refused(chain):
    realm, journal = chain.realm, urandom(16)
    (owner, id), (other, _) = await chain.newcomer(), await chain.newcomer()
    loot = [Collected(id, 1)]
    await realm.write_back(chain.admin, journal, 0, loot)
    for attempt, reason in [
        (partial(realm.write_back, chain.admin, journal, 0, loot), "not the next deed"),
        (partial(realm.write_back, chain.admin, journal, 2, loot), "not the next deed"),
        (partial(realm.write_back, owner, journal, 1, loot), "not the admin"),
        (partial(realm.write_back, chain.admin, journal, 1, loot * (MAX_DEEDS + 1)), None),
        (partial(realm.write_back, chain.admin, journal, 1, [*loot, Collected(id, 16)]), None),
        (partial(realm.equip, other, id, 0, 1), "not your character"),
        (partial(realm.equip, owner, id, 0, 2), "no such item"),
        (partial(realm.equip, owner, id, 3, 1), None),
    ]:
        with pytest.raises(Rejected, match=reason):
            await attempt()
    assert await chain.items(owner) == {1: 1}
    for _ in range(MAX_CHARACTERS - 1):
        await realm.adopt(owner, 0)
    with pytest.raises(Rejected, match="too many characters"):
        await realm.adopt(owner, 0)


async def test_only_a_realm_is_found(chain):
    kind = load_realm(type(chain.backend))
    assert (await kind.find(chain.backend, chain.realm.id)).origin == chain.realm.origin
    assert (await kind.found(chain.backend, chain.admin)).id == chain.realm.id
    for id in (chain.backend.domain.contract, b"\xff" * 32):
        with pytest.raises(BackendError, match="realm"):
            await kind.find(chain.backend, id)


class Crash(Exception):
    pass


@pytest.mark.parametrize("sent", [False, True])
async def test_a_crash_beside_a_write_back_repeats_and_loses_nothing(chain, tmp_path, sent):
    owner, id = await chain.newcomer()

    class Crashing:
        written, quote = chain.realm.written, chain.realm.quote

        async def write_back(self, *arguments):
            if sent:
                await chain.realm.write_back(*arguments)
            raise Crash

    with closing(Journal(tmp_path / "journal")) as journal, pytest.raises(Crash):
        scribe = Scribe(Crashing(), chain.admin, journal, Budget(None, 0), 0)
        scribe.record([Onboarded(id), *[Collected(id, 4)] * (MAX_DEEDS + 5)])
        await scribe.catch_up()
    with closing(Journal(tmp_path / "journal")) as journal:
        scribe = Scribe(chain.realm, chain.admin, journal, Budget(None, 0), 0)
        await scribe.offboard_strays()
        await scribe.catch_up()
        assert journal.batch(0) == journal.aboard() == []
    assert await chain.items(owner) == {4: MAX_DEEDS + 5}
    assert await chain.realm.character(id) == Character(owner.payout, land=2, aboard=False)


async def test_deeds_in_an_abandoned_block_count_for_nothing_and_are_sent_again(chain):
    owner, id = await chain.newcomer()
    journal = Journal(None)
    journal.append([Collected(id, 2)])
    checkpoint = await chain.backend.sandbox.checkpoint()
    await chain.realm.write_back(chain.admin, journal.name, 0, journal.batch(0))
    assert await chain.realm.written(journal.name) == Written(latest=1, final=0)
    assert await chain.items(owner) == {}
    await chain.backend.sandbox.reorganise(checkpoint)
    await Scribe(chain.realm, chain.admin, journal, Budget(None, 0), 0).catch_up()
    assert await chain.items(owner) == {2: 1}


async def test_a_quote_covers_the_fee_and_both_rise_with_each_attempt(chain, monkeypatch):
    realm, admin = chain.realm, chain.admin
    deeds = [Onboarded((await chain.newcomer())[1])]
    assert await realm.quote(admin, urandom(16), 0, deeds) == 0  # play money
    if chain.backend.name == "local":
        return
    from channelkit_backends.starknet.costs import FRI_PER_FEE_UNIT
    from channelkit_backends.starknet.settings import STRK

    monkeypatch.setattr(admin, "play_money", False)
    balance = partial(admin.connection.balance, STRK, admin.wallet.address)
    await realm.write_back(admin, urandom(16), 0, deeds)  # so that the next two do the same work
    quotes, fees = [], []
    for attempt in (0, 5):
        batch, before = (admin, urandom(16), 0, deeds, attempt), await balance()
        quotes.append(await realm.quote(*batch) * FRI_PER_FEE_UNIT)
        await realm.write_back(*batch)
        fees.append(before - await balance())
    assert 0 < fees[0] < fees[1] <= quotes[1]
    assert fees[0] <= quotes[0] < quotes[1]


async def test_the_ledger_takes_a_call_once_and_from_its_signer_only():
    with closing(Ledger()) as ledger:
        node = RemoteNode(partial(answer, EmbeddedNode(ledger)))
        await node.identify(None)
        signer, other = (Secp256k1().signer(urandom(32)) for _ in range(2))
        call = realms.Call(bytes(20), signer.public, 0, realms.Adopt(0))
        signed = replace(call, signature=signer.sign(call.digest(ledger.domain.network)))
        await node.call_realm(msgpack.encode(signed))
        for bad, reason in [
            (signed, "nonce"),
            (replace(signed, nonce=1), "bad signature"),
            (replace(signed, sender=other.public), "bad signature"),
            (replace(signed, realm=b"\1" * 20), "bad signature"),
            ("nonsense", "malformed"),
        ]:
            with pytest.raises(Rejected, match=reason):
                await node.call_realm(msgpack.encode(bad))
        backend = LocalBackend(node, bytes(32))
        realm = await load_realm(type(backend)).find(backend, bytes(20))
        assert [await realm.character(id) is None for id in (1, 2)] == [False, True]
