"""Matches to time, played through the public API."""

import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from time import perf_counter
from typing import Any, Final

import anyio

from channelkit import Channel, ChannelOffer, Match, events, open_client
from channelkit.transport import TcpGuest, TcpHost

DEPOSITS: Final = (10**9, 10**9)

Timing = Callable[[str, Any, str], Awaitable[tuple[float, int]]]
"""Plays one match, given its game, terms and bot, and gives its seconds and moves."""


def duel_terms(moves: int) -> dict[str, Any]:
    """Nobody's health runs out, so the match lasts to its last round."""
    return {"first": "a", "health": 65_535, "rounds": max(1, moves // 2 - 1)}


async def start_match(pair: Sequence[Channel], game: str, terms: Any) -> tuple[Match, Match]:
    """A match that is agreed and waits for its bots, so that dealing is not timed as a move."""
    ours = await pair[0].propose(game, stake=100, terms=terms)
    theirs = await pair[1].next_proposal()
    await theirs.accept()
    await ours.started()
    return ours, theirs


async def time_matches(matches: Sequence[tuple[Match, Match]], bot: str) -> tuple[float, int]:
    """Play them all at once. Gives the seconds taken and the moves made in that time."""
    moves = -sum(table.position.moves for ours, _ in matches for table in ours.tables)
    start = perf_counter()
    for match in (each for pair in matches for each in pair):
        match.set_bot(bot)
    for ours, theirs in matches:
        await theirs.result()
        moves += (await ours.result()).moves
    return perf_counter() - start, moves


def timing_pair(pair: Sequence[Channel]) -> Timing:
    async def timing(game: str, terms: Any, bot: str) -> tuple[float, int]:
        return await time_matches([await start_match(pair, game, terms)], bot)

    return timing


def timing_remote(channel: Channel) -> Timing:
    """The opponent accepts by itself, so the proposal is timed too."""

    async def timing(game: str, terms: Any, bot: str) -> tuple[float, int]:
        start = perf_counter()
        match = await channel.propose(game, stake=100, terms=terms, bot=bot)
        result = await match.result()
        return perf_counter() - start, result.moves

    return timing


@asynccontextmanager
async def remote_channel(home: Path, bot: str) -> AsyncIterator[Channel]:
    """A channel over TLS on loopback, to a second process that accepts every proposal."""
    async with open_client(durable=False) as client, TcpHost.open(client.backend) as transport:
        command = [sys.executable, "-m", __name__, str(transport.invitation), str(home), bot]
        async with await anyio.open_process(command, stderr=None):
            channel = await client.host(transport, deposits=DEPOSITS)
            yield channel
            await channel.close()
            await transport.part()


async def _guest(invitation: str, home: Path, bot: str) -> None:
    async def agree(offer: ChannelOffer) -> bool:
        return True

    async def accept_all(channel: Channel) -> None:
        with channel.events(moves=False) as happenings:
            for match in channel.matches:
                await match.accept(bot)
            async for event in happenings:
                if isinstance(event, events.Proposed):
                    await event.match.accept(bot)

    transport = TcpGuest(invitation)
    async with open_client(
        settings={"remote": transport.route}, durable=False, home=home
    ) as client:
        await accept_all(await client.join(transport, approve=agree))
        await transport.part()


if __name__ == "__main__":
    anyio.run(_guest, sys.argv[1], Path(sys.argv[2]), sys.argv[3])
