"""How a move's cost grows with the games in a channel, their state, and the channels."""

from statistics import median
from typing import Annotated

import anyio

from channelkit import Player, Seat, connect_pair, open_client
from channelkit.bench import suite
from channelkit.bench.floors import floor_seconds
from channelkit.bench.matches import DEPOSITS, duel_terms, start_match, time_matches
from channelkit.rules import Array, Game, Record, Size, Step, Uint8, filled, replaced, turn_of


class Paint(Record):
    cell: Uint8


class SmallBoard(Record):
    cells: Annotated[Array[Uint8], Size(256)]


class LargeBoard(Record):
    cells: Annotated[Array[Uint8], Size(2_560)]


class Small(Game[SmallBoard, Paint]):
    max_moves = 1_000

    def start(self) -> Step[SmallBoard]:
        return turn_of(Player.A, SmallBoard(filled(0, 256)))

    def play(self, state: SmallBoard, move: Paint, player: Player) -> Step[SmallBoard]:
        return turn_of(player.other, SmallBoard(replaced(state.cells, move.cell, player + 1)))


class Large(Game[LargeBoard, Paint]):
    max_moves = 1_000

    def start(self) -> Step[LargeBoard]:
        return turn_of(Player.A, LargeBoard(filled(0, 2_560)))

    def play(self, state: LargeBoard, move: Paint, player: Player) -> Step[LargeBoard]:
        return turn_of(player.other, LargeBoard(replaced(state.cells, move.cell, player + 1)))


class SmallSeat(Seat):
    """Lists one choice, so that finding the legal moves by trial is not what is timed."""

    game: Small

    def choices(self, state) -> list[Paint]:
        return [Paint(7)]


class LargeSeat(SmallSeat):
    game: Large


async def floors_per_move(game, terms, bot, at_once: int) -> float:
    ratios = []
    async with open_client(durable=False) as client:
        pair = await connect_pair(client, DEPOSITS)
        for _ in range(5):
            matches = [await start_match(pair, game, terms) for _ in range(at_once)]
            floor = floor_seconds()
            seconds, moves = await time_matches(matches, bot)
            ratios.append(seconds / moves / floor)
    return median(ratios)


async def main() -> None:
    for games in (1, 25, 250):
        floors = await floors_per_move("duel", duel_terms(max(20, 2_000 // games)), "still", games)
        print(f"{games:6} duels in one channel: {floors:.2f} floors a move", flush=True)
    for size, game in ((256, Small), (2_560, Large)):
        floors = await floors_per_move(game, None, "random", 1)
        print(f"{size:6} cells of state: {floors:.2f} floors a move", flush=True)
    for count in (1_000, 10_000):
        share = (await suite.channels(count, 40))["share_of_one_channel"]
        print(f"{count:6} channels: {share:.2f} of one channel's throughput", flush=True)


if __name__ == "__main__":
    anyio.run(main)
