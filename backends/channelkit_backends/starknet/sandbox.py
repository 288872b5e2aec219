"""Controls over a devnet that nobody else uses."""

from msgspec.structs import replace

from channelkit.backend import GameState, Reader, Sandbox
from channelkit.program import Program
from channelkit_backends.starknet.assembly import assemble
from channelkit_backends.starknet.connection import Connection
from channelkit_backends.starknet.felts import Felts, byte_array, u256
from channelkit_backends.starknet.node import Reverted


class StarknetSandbox(Sandbox):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._node = connection.node

    async def skip(self, seconds: int) -> None:
        await self._node.request("devnet_increaseTime", time=seconds)

    async def checkpoint(self) -> object:
        self._connection.checkpoint = (await self._node.latest_block()).block_number
        return self._connection.checkpoint

    async def reorganise(self, checkpoint: object) -> None:
        assert isinstance(checkpoint, int)
        undone = (await self._node.latest_block()).block_number - checkpoint
        if undone:
            first = {"block_number": checkpoint + 1}
            await self._node.request("devnet_abortBlocks", starting_block_id=first)
        for _ in range(undone):
            await self._node.request("devnet_createBlock")
        self._connection.checkpoint = None

    async def execute(
        self, program: Program, channel: bytes, before: GameState, move: bytes
    ) -> GameState | None:
        connection = self._connection
        await connection.register(await connection.wallet("default"), program)
        setup = replace(before.setup, program=assemble(program).commitment)
        game = byte_array(replace(before, setup=setup).encode())
        call = connection.call("execute", *u256(channel), *game, *byte_array(move))
        try:
            position = Felts(await self._node.read(call)).byte_array()
        except Reverted as refusal:
            # Running out of steps, for one, is no verdict on the move.
            if refusal.reason in ("illegal move", "a bad result", "the move is too large"):
                return None
            raise
        return Reader(position).position(before.setup)
