"""Characters and items in the Cairo contract of contracts/pixelland."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Final, Self, TypeVar

from msgspec import ValidationError, convert
from starknet_py.net.client_models import Call

from channelkit.backend import Account, Backend
from channelkit.errors import BackendError
from channelkit.ownership import (
    SLOTS,
    Character,
    Collected,
    Deed,
    Holdings,
    Offboarded,
    Onboarded,
    Progressed,
    Realm,
    Written,
)
from channelkit_backends.starknet import felts
from channelkit_backends.starknet.account import StarknetAccount
from channelkit_backends.starknet.backend import StarknetBackend
from channelkit_backends.starknet.classes import CompiledClass
from channelkit_backends.starknet.connection import Connection
from channelkit_backends.starknet.costs import FRI_PER_FEE_UNIT
from channelkit_backends.starknet.deployment import deploy
from channelkit_backends.starknet.felts import Felts
from channelkit_backends.starknet.node import call_to

T = TypeVar("T")

SHIPPED: Final = Path(__file__).with_name("realm.class.json.gz")


@cache
def shipped() -> CompiledClass:
    return CompiledClass.load(SHIPPED)


class StarknetRealm(Realm):
    """One deployment, whose address follows from its admin's."""

    def __init__(self, connection: Connection, address: int, founded: int) -> None:
        self.id = address.to_bytes(32)
        self.origin = connection.domain.network + founded.to_bytes(8)
        self._address = address
        self._connection = connection

    @classmethod
    async def found(cls, backend: Backend, admin: Account) -> Self:
        assert isinstance(admin, StarknetAccount)
        connection, calldata = admin.connection, [admin.wallet.address]
        if connection.faucet:
            address = await connection.faucet.deploy(shipped(), calldata)
        else:
            address = await deploy(admin.wallet, shipped(), calldata)
        return await cls.find(backend, address.to_bytes(32))

    @classmethod
    async def find(cls, backend: Backend, id: bytes) -> Self:
        """A server names its realm, and must not get a player to call any other contract."""
        assert isinstance(backend, StarknetBackend)
        address, node = int.from_bytes(id), backend.connection.node
        wanted = int(shipped().class_hash, 16)
        if address >= felts.ADDRESS_LIMIT or await node.class_at(address) != wanted:
            raise BackendError(f"there is no realm of this version of channelkit at {address:#x}")
        founded = Felts(await node.read(call_to(address, "founded"))).one(64)
        return cls(backend.connection, address, founded)

    async def character(self, id: int) -> Character | None:
        reply = await self._read("character", id)
        owner, land, aboard = reply.one(), reply.one(), bool(reply.one(1))
        fields = [owner.to_bytes(32), land, aboard, reply.many(SLOTS), *reply.many(3)]
        return _checked(Character, fields) if owner else None

    async def holdings(self, owner: bytes) -> Holdings:
        reply = await self._read("holdings", int.from_bytes(owner))
        key = reply.key()
        characters, items = reply.many(reply.one()), reply.many(reply.one())
        return _checked(Holdings, [key if any(key[1:]) else b"", characters, items])

    async def name_key(self, owner: Account, key: bytes) -> None:
        await self._send(owner, "name_key", *felts.key(key))

    async def adopt(self, owner: Account, land: int) -> None:
        await self._send(owner, "adopt", land)

    async def equip(self, owner: Account, character: int, slot: int, kind: int) -> None:
        await self._send(owner, "equip", character, slot, kind)

    async def written(self, journal: bytes) -> Written:
        name = int.from_bytes(journal)
        final = await self._read("written", name)
        latest = await self._connection.node.read(call_to(self._address, "written", name))
        return Written(Felts(latest).one(64), final.one(64))

    async def quote(
        self, admin: Account, journal: bytes, first: int, deeds: Sequence[Deed], attempt: int = 0
    ) -> int:
        assert isinstance(admin, StarknetAccount)
        if admin.play_money:
            return 0
        priced = await admin.wallet.price([self._writing(journal, first, deeds)], attempt)
        bounds = priced.resource_bounds
        resources = bounds.l1_gas, bounds.l1_data_gas, bounds.l2_gas
        fri = sum(each.max_amount * each.max_price_per_unit for each in resources)
        return -(-(fri + priced.tip * bounds.l2_gas.max_amount) // FRI_PER_FEE_UNIT)

    async def write_back(
        self, admin: Account, journal: bytes, first: int, deeds: Sequence[Deed], attempt: int = 0
    ) -> None:
        assert isinstance(admin, StarknetAccount)
        sent = await admin.wallet.send([self._writing(journal, first, deeds)], attempt)
        await admin.wallet.wait(sent)

    def _writing(self, journal: bytes, first: int, deeds: Sequence[Deed]) -> Call:
        flat = [felt for deed in deeds for felt in (deed.character, *_outcome(deed))]
        name = int.from_bytes(journal)
        return call_to(self._address, "write_back", name, first, len(deeds), *flat)

    async def _send(self, account: Account, function: str, *calldata: int) -> None:
        assert isinstance(account, StarknetAccount)
        await account.wallet.execute([call_to(self._address, function, *calldata)])

    async def _read(self, function: str, argument: int) -> Felts:
        block = await self._connection.final_block()
        with self._connection.node.asking() as client:
            call = call_to(self._address, function, argument)
            return Felts(await client.call_contract(call, block_number=block))


def _outcome(deed: Deed) -> tuple[int, ...]:
    match deed:
        case Onboarded():
            return (0,)
        case Collected(_, kind):
            return 1, kind
        case Progressed(_, score, experience, level):
            return 2, score, experience, level
        case Offboarded(_, land):
            return 3, land


def _checked(kind: type[T], fields: Sequence[object]) -> T:
    try:
        return convert(fields, kind)
    except ValidationError:
        raise BackendError("the node gave malformed data") from None
