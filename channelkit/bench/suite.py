"""The benchmarks. Each alternates short rounds with its floor, and reports medians."""

import gc
import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, Final

import anyio

from channelkit import Channel, Client, connect_pair, open_client
from channelkit.bench.floors import commit_seconds, floor_seconds, signature_seconds
from channelkit.bench.matches import (
    DEPOSITS,
    Timing,
    duel_terms,
    remote_channel,
    start_match,
    time_matches,
    timing_pair,
    timing_remote,
)

Figures = dict[str, Any]

_ROUNDS: Final = 9
_OPENED_AT_ONCE: Final = 100
_MOVES_PER_ROUND: Final = 2_000


def default_bot(game: str) -> str:
    return "still" if game == "duel" else "random"


async def seconds_per_move(timing: Timing, game: str, bot: str, moves: int) -> float:
    """Short games are played one after another until a round has lasted long enough."""
    terms = duel_terms(moves) if game == "duel" else None
    seconds, made = 0.0, 0
    while made < moves - 4 and seconds < 0.25:
        more_seconds, more = await timing(game, terms, bot)
        seconds, made = seconds + more_seconds, made + more
    return seconds / made


def _figures(moves: list[float], floors: list[float]) -> Figures:
    return {
        "move_us": round(median(moves) * 1e6, 1),
        "floor_us": round(median(floors) * 1e6, 1),
        "floors_per_move": round(median(m / f for m, f in zip(moves, floors, strict=True)), 2),
        "moves_per_second": round(1 / median(moves)),
    }


async def move(game: str, bot: str, backend: str) -> Figures:
    """Both players in one process, with the in-memory store."""
    async with open_client(backend, settings={}, durable=False) as client:
        pair = await connect_pair(client, DEPOSITS)
        scheme = client.backend.scheme
        moves, floors, signatures = [], [], []
        count = min(_MOVES_PER_ROUND, int(0.1 / signature_seconds(scheme)))
        for _ in range(_ROUNDS):
            floors.append(floor_seconds())
            signatures.append(signature_seconds(scheme))
            moves.append(await seconds_per_move(timing_pair(pair), game, bot, count))
    own = {"signatures_per_move": _figures(moves, signatures)["floors_per_move"]}
    return {
        "game": game,
        "bot": bot,
        **_figures(moves, floors),
        **(own if backend != "local" else {}),
    }


async def durable(folder: Path) -> Figures:
    """The floor here includes one commit."""
    async with open_client(home=folder) as client:
        pair = await connect_pair(client, DEPOSITS)
        moves, floors = [], []
        for _ in range(_ROUNDS):
            floors.append(floor_seconds() + commit_seconds(folder))
            moves.append(await seconds_per_move(timing_pair(pair), "duel", "still", 600))
    return _figures(moves, floors)


async def socket(folder: Path, game: str, bot: str) -> Figures:
    """Two processes on loopback, signed and encrypted."""
    moves, floors = [], []
    async with remote_channel(folder, bot) as channel:
        for _ in range(_ROUNDS):
            floors.append(floor_seconds())
            moves.append(
                await seconds_per_move(timing_remote(channel), game, bot, _MOVES_PER_ROUND)
            )
    return _figures(moves, floors)


async def flat(length: int = 100_000) -> Figures:
    """The start and the end of one long match."""
    window = 5_000
    async with open_client(durable=False) as client:
        match, theirs = await start_match(
            await connect_pair(client, DEPOSITS), "duel", duel_terms(length + 200)
        )
        theirs.set_bot("still")
        match.set_bot("still")

        async def sample(first: int) -> Figures:
            while match.table.position.moves < first:
                await anyio.sleep(0)
            gc.collect()
            blocks, floor = sys.getallocatedblocks(), floor_seconds()
            start, made = perf_counter(), match.table.position.moves
            while match.table.position.moves < first + window:
                await anyio.sleep(0)
            each = (perf_counter() - start) / (match.table.position.moves - made)
            return {"floors_per_move": round(each / floor, 2), "allocated_blocks": blocks}

        return {
            "from_move_100": await sample(100),
            f"to_move_{length}": await sample(length - window),
        }


async def channels(count: int = 1_000, moves_each: int = 100) -> Figures:
    """Throughput with many channels in play at once, as a share of that with one."""
    async with open_client(durable=False) as client:
        pairs = [await connect_pair(client, DEPOSITS)]
        timing = timing_pair(pairs[0])
        alone = [await seconds_per_move(timing, "duel", "still", 2_000) for _ in range(5)]
        while missing := count - len(pairs):
            async with anyio.create_task_group() as tasks:
                for _ in range(min(missing, _OPENED_AT_ONCE)):
                    tasks.start_soon(_add_pair, client, pairs)
        matches = [await start_match(pair, "duel", duel_terms(moves_each)) for pair in pairs]
        seconds, moves = await time_matches(matches, "still")
    one, many = 1 / median(alone), moves / seconds
    return {
        "channels": count,
        "moves_per_second": round(many),
        "share_of_one_channel": round(many / one, 2),
    }


async def _add_pair(client: Client, pairs: list[tuple[Channel, Channel]]) -> None:
    pairs.append(await connect_pair(client, DEPOSITS))
