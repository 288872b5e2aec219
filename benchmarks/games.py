"""The cost and the size of the bundled games: `python benchmarks/games.py`.

A floor is one secp256k1 signature plus one verification. Random bots play in one process, on
`local` with the in-memory store. A move includes its share of proposing and accepting the hand.
"""

import ast
import time
from pathlib import Path

import anyio
from coincurve import PrivateKey

import channelkit_games
from channelkit import Channel, load_game, open_pair
from channelkit.compiler import compile_game

SOURCES = {
    "duel": ["duel/rules.py", "duel/seat.py"],
    "calpoker": ["calpoker/rules.py", "calpoker/ranking.py", "calpoker/seat.py", "cards.py"],
    "spacepoker": [
        "spacepoker/rules.py",
        "spacepoker/ranking.py",
        "spacepoker/seat.py",
        "cards.py",
    ],
    "krunk": ["krunk/rules.py", "krunk/seat.py"],
}
ROUNDS = 25
MOVES_A_ROUND = 200


def floor_seconds() -> float:
    key, digest = PrivateKey(), bytes(range(32))
    public = key.public_key
    start = time.process_time()
    for _ in range(200):
        public.verify(key.sign(digest, hasher=None), digest, hasher=None)
    return (time.process_time() - start) / 200


async def move_seconds(a: Channel, b: Channel, game: str) -> float:
    terms = {"rounds": MOVES_A_ROUND // 2} if game == "duel" else {}
    moves, start = 0, time.process_time()
    while moves < MOVES_A_ROUND:
        match = await a.propose(game, stake=100, terms=terms, bot="random")
        await (await b.next_proposal()).accept("random")
        moves += (await match.result()).moves
    return (time.process_time() - start) / moves


def lines_of(name: str) -> int:
    """Without blank lines, comments and docstrings."""
    text = (Path(channelkit_games.__file__).parent / name).read_text()
    docstrings = {
        number
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        for number in range(node.lineno, (node.end_lineno or 0) + 1)
    }
    lines = [line.strip() for at, line in enumerate(text.splitlines(), 1) if at not in docstrings]
    return sum(bool(line) and not line.startswith("#") for line in lines)


async def main() -> None:
    print("game        floors a move  lines  instructions  SHA-256 blocks")
    for game, sources in SOURCES.items():
        async with open_pair(1_000_000, durable=False) as (a, b):
            rounds = [(await move_seconds(a, b, game), floor_seconds()) for _ in range(ROUNDS)]
        move, floor = map(min, zip(*rounds, strict=True))
        program = compile_game(load_game(game)).program
        print(
            f"{game:<12}{move / floor:>13.2f}{sum(map(lines_of, sources)):>7}"
            f"{program.worst_case():>14,}{program.worst_case(program.sha256_blocks):>16}"
        )


if __name__ == "__main__":
    anyio.run(main)
