"""The hub's tables. A released step is never edited: a change is a new step at the end."""

from typing import Final

STEPS: Final = [
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

    CREATE TABLE offers (
        id TEXT PRIMARY KEY, player TEXT NOT NULL, address TEXT NOT NULL, session TEXT NOT NULL,
        wish TEXT NOT NULL, listed BIGINT NOT NULL, bot BIGINT NOT NULL, body TEXT NOT NULL,
        posted BIGINT NOT NULL, expires BIGINT NOT NULL, reserved BIGINT NOT NULL);

    CREATE TABLE matches (
        id TEXT PRIMARY KEY, stage TEXT NOT NULL, terms TEXT NOT NULL,
        first_player TEXT NOT NULL, first_claim TEXT NOT NULL, second_player TEXT,
        second_claim TEXT, listing TEXT, began BIGINT NOT NULL, due BIGINT NOT NULL, ending TEXT);
    CREATE INDEX matches_by_stage ON matches (stage, due);

    CREATE TABLE passes (
        channel TEXT NOT NULL, sequence BIGINT NOT NULL, body BYTEA NOT NULL,
        PRIMARY KEY (channel, sequence));

    CREATE TABLE ratings (
        game TEXT NOT NULL, player TEXT NOT NULL, name TEXT NOT NULL,
        rating DOUBLE PRECISION NOT NULL, wins BIGINT NOT NULL, losses BIGINT NOT NULL,
        PRIMARY KEY (game, player));
    CREATE INDEX ratings_by_rank ON ratings (game, rating);
    """,
]
