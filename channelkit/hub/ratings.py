"""Elo ratings, one for each player and game."""

from typing import Final

from channelkit.hub.database import Database, Run
from channelkit.hub.records import Person, Standing

FIRST_RATING: Final = 1200
SHOWN_PER_GAME: Final = 50
_MOST_GAINED: Final = 32

_COUNT: Final = """
    INSERT INTO ratings VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (game, player) DO UPDATE SET
        name = excluded.name, rating = excluded.rating,
        wins = ratings.wins + excluded.wins, losses = ratings.losses + excluded.losses
"""
_BEST: Final = """
    SELECT player, name, rating, wins, losses FROM ratings WHERE game = $1
    ORDER BY rating DESC LIMIT $2
"""


async def count_win(run: Run, game: str, winner: Person, loser: Person) -> None:
    won, lost = await _rating(run, game, winner), await _rating(run, game, loser)
    gain = _MOST_GAINED / (1 + 10 ** ((won - lost) / 400))
    await run(_COUNT, game, winner.key, winner.name, won + gain, 1, 0)
    await run(_COUNT, game, loser.key, loser.name, lost - gain, 0, 1)


async def _rating(run: Run, game: str, player: Person) -> float:
    rows = await run("SELECT rating FROM ratings WHERE game = $1 AND player = $2", game, player.key)
    return float(rows[0][0] if rows else FIRST_RATING)


async def standings(database: Database, game: str) -> list[Standing]:
    return [
        Standing(
            game=game,
            player=Person(key=key, name=name),
            rating=round(rating),
            wins=wins,
            losses=losses,
        )
        for key, name, rating, wins, losses in await database.execute(_BEST, game, SHOWN_PER_GAME)
    ]
