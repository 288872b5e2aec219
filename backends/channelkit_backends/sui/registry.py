"""A published package and its registry: where channels, programs and keys are found."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Final

from msgspec import Struct

from channelkit.backend import Domain
from channelkit.errors import BackendError
from channelkit.program import Instruction, Op, Program, walk
from channelkit_backends.sui import bcs
from channelkit_backends.sui.calls import Argument, Call, Keys, Wallet
from channelkit_backends.sui.limits import MAX_PROGRAM_BYTES
from channelkit_backends.sui.objects import Entry, Read, SuiObject, field_id, field_value, to_text

_PIECE_BYTES: Final = MAX_PROGRAM_BYTES // 4


def verifying_keys(program: Program) -> list[bytes]:
    keys = (
        program.registers.constant(statement.inputs[0])
        for function in program.functions
        for statement in walk(function.body)
        if isinstance(statement, Instruction) and statement.op is Op.GROTH16
    )
    return [key for key in dict.fromkeys(keys) if isinstance(key, bytes)]


class Registry(Struct, frozen=True):
    network: bytes
    package: bytes
    root: SuiObject
    coin_type: str
    read: Read

    @property
    def domain(self) -> Domain:
        """The asset is written as Move's `type_name` gives it."""
        asset = self.coin_type.removeprefix("0x")
        return Domain("sui", self.network, self.root.id, asset.encode())

    def call(self, module: str, function: str, *arguments: Argument) -> Call:
        return Call(self.package, module, function, arguments, self.coin_type)

    async def entry(self, kind: Entry, hashed: bytes) -> bcs.Cursor | None:
        [field] = await self.read([field_id(self.root.id, kind.named(hashed))])
        return field_value(field) if field else None

    async def objects(self, ids: Sequence[bytes]) -> list[SuiObject]:
        """Objects that another points to. None is ever deleted, so only a node can be at fault."""
        found = await self.read(ids)
        if None in found:
            raise BackendError(
                f"the Sui node is behind: it lacks {to_text(ids[found.index(None)])}"
            )
        return [each for each in found if each]

    async def program(
        self, program: Program, wallet: Wallet, attempt: int = 0
    ) -> tuple[SuiObject, Keys]:
        """What a move needs. Whoever needs it first registers it, for everyone."""
        code = program.code
        starts = range(0, MAX_PROGRAM_BYTES, _PIECE_BYTES)
        pieces = [code[at : at + _PIECE_BYTES] for at in starts]
        keys = [
            await self._register(Entry.KEY, [key], wallet, attempt)
            for key in verifying_keys(program)
        ]
        stored = await self._register(Entry.PROGRAM, pieces, wallet, attempt)
        return stored, Keys(tuple(keys))

    async def _register(
        self, kind: Entry, pieces: list[bytes], wallet: Wallet, attempt: int
    ) -> SuiObject:
        hashed = sha256(b"".join(pieces)).digest()
        if not (entry := await self.entry(kind, hashed)):
            function = f"register_{kind.name.lower()}"
            await wallet.send(
                Call(self.package, "registry", function, (self.root, *map(bcs.blob, pieces))),
                attempt,
            )
            if not (entry := await self.entry(kind, hashed)):
                raise BackendError(f"the Sui node is behind: it lacks the new {kind.name.lower()}")
        [stored] = await self.objects([entry.address()])
        return stored
