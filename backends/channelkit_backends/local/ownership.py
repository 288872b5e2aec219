"""Characters and items on the embedded ledger."""

from collections.abc import Sequence
from typing import Self, TypeVar

import anyio
from msgspec import DecodeError, msgpack
from msgspec.structs import replace

from channelkit.backend import Account, Backend
from channelkit.errors import BackendError
from channelkit.ownership import Character, Deed, Holdings, Realm, Written
from channelkit_backends.local import realms
from channelkit_backends.local.backend import LocalAccount, LocalBackend
from channelkit_backends.local.ledger import ADDRESS_BYTES
from channelkit_backends.local.node import Node

T = TypeVar("T")


class LocalRealm(Realm):
    """Every address has a realm, which starts empty."""

    def __init__(self, node: Node, id: bytes) -> None:
        self.id = id
        self.origin = node.domain.network
        self._node = node
        self._sending = anyio.Lock()

    @classmethod
    async def found(cls, backend: Backend, admin: Account) -> Self:
        return await cls.find(backend, admin.payout)

    @classmethod
    async def find(cls, backend: Backend, id: bytes) -> Self:
        assert isinstance(backend, LocalBackend)
        if len(id) != ADDRESS_BYTES:
            raise BackendError("there is no such realm on the ledger")
        return cls(backend.node, id)

    async def character(self, id: int) -> Character | None:
        return await self._read(Character, "characters", id)

    async def holdings(self, owner: bytes) -> Holdings:
        return await self._read(Holdings, "holdings", owner) or Holdings()

    async def name_key(self, owner: Account, key: bytes) -> None:
        await self._send(owner, realms.NameKey(key))

    async def adopt(self, owner: Account, land: int) -> None:
        await self._send(owner, realms.Adopt(land))

    async def equip(self, owner: Account, character: int, slot: int, kind: int) -> None:
        await self._send(owner, realms.Equip(character, slot, kind))

    async def written(self, journal: bytes) -> Written:
        final = await self._read(int, "written", journal)
        return Written(await self._read(int, "written", journal, final=False) or 0, final or 0)

    async def quote(
        self, admin: Account, journal: bytes, first: int, deeds: Sequence[Deed], attempt: int = 0
    ) -> int:
        return 0

    async def write_back(
        self, admin: Account, journal: bytes, first: int, deeds: Sequence[Deed], attempt: int = 0
    ) -> None:
        await self._send(admin, realms.WriteBack(journal, first, tuple(deeds)))

    async def _send(self, account: Account, action: realms.Action) -> None:
        assert isinstance(account, LocalAccount)
        async with self._sending:
            nonce = await self._read(int, "nonces", account.payout, final=False) or 0
            call = realms.Call(self.id, account.signer.public, nonce, action)
            signature = account.signer.sign(call.digest(self._node.domain.network))
            await self._node.call_realm(msgpack.encode(replace(call, signature=signature)))

    async def _read(
        self, kind: type[T], table: str, key: bytes | int, final: bool = True
    ) -> T | None:
        stored = await self._node.read_realm(realms.entry(self.id, table, key), final)
        try:
            return msgpack.decode(stored, type=kind) if stored else None
        except (DecodeError, UnicodeDecodeError, RecursionError):
            raise BackendError(f"the ledger's {table} are malformed") from None
