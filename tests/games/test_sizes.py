"""A game's rules and Seat stay short. Imports and helper modules count."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES, GAMES = ROOT / "docs/examples", ROOT / "games/channelkit_games"
POKER = ("rules", "seat", "ranking", "../cards")


def lines_of_code(path):
    text = path.read_text()
    statements = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Expr))
    docstrings = (node for node in statements if isinstance(node.value, ast.Constant))
    skipped = {line for node in docstrings for line in range(node.lineno, node.end_lineno + 1)}
    kept = (line.strip() for at, line in enumerate(text.splitlines(), 1) if at not in skipped)
    return sum(line[:1] not in ("", "#") for line in kept)


@pytest.mark.parametrize(
    ("folder", "modules", "limit"),
    [
        (EXAMPLES, ["tictactoe"], 40),
        (EXAMPLES, ["roshambo"], 35),
        # Half of chia-gaming's Chialisp for the same games.
        (GAMES / "calpoker", POKER, 302),
        (GAMES / "spacepoker", POKER, 465),
        (GAMES / "krunk", ["rules", "seat", "words"], 209),
    ],
)
def test_a_game_is_short(folder, modules, limit):
    assert sum(lines_of_code(folder / f"{module}.py") for module in modules) <= limit
