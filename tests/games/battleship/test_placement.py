from random import Random
from statistics import mean

import pytest

from channelkit.errors import IllegalMove
from channelkit_games.battleship import Ship, Tile, View
from channelkit_games.battleship.bots import Hunter, chances
from channelkit_games.battleship.fleet import bit_of, fleet_mask
from channelkit_games.battleship.placement import (
    ALL_TILES,
    EXAMPLE,
    Fleets,
    checked_fleet,
    describe_fleet,
    parse_fleet,
    parse_tile,
    random_fleet,
)
from channelkit_games.battleship.rules import Stage
from channelkit_games.battleship.seat import Waters

ROWS = [Ship(0, row, 0) for row in range(5)]


@pytest.mark.parametrize(
    ("index", "ship", "message"),
    [
        (0, Ship(6, 0, 0), "the carrier, 5 long, runs off the right edge"),
        (4, Ship(9, 9, 1), "the destroyer, 2 long, runs off the bottom edge"),
        (3, Ship(2, 2, 1), "the submarine overlaps the cruiser at C3"),
        (1, Ship(16, 0, 0), "the battleship starts off the board"),
        (1, Ship(-1, 0, 0), "the battleship starts off the board"),
        (1, Ship(1.0, 7, 0), "the battleship starts off the board"),
        (2, Ship(5, 5, 2), "the cruiser has no direction"),
        (2, (5, 5, 0), "place five Ships"),
    ],
)
def test_an_illegal_placement_names_the_ship_and_the_reason(index, ship, message):
    fleet = [*ROWS[:index], ship, *ROWS[index + 1 :]]
    assert fleet not in Fleets()
    with pytest.raises(IllegalMove, match=message):
        checked_fleet(fleet)


def test_ships_may_touch_and_every_offered_fleet_is_legal():
    assert ROWS in Fleets()
    random = Random(1)
    fleets = {random.choice(Fleets()) for _ in range(200)}
    assert len(fleets) == 200
    assert {fleet_mask(fleet).bit_count() for fleet in fleets} == {17}
    assert all(parse_fleet(describe_fleet(fleet)) == fleet for fleet in fleets)


def test_text_as_people_type_it():
    assert parse_tile(" j 10\r\n") == Tile(9, 9)
    assert parse_fleet("a1 RIGHT  a3right; j1 down,c6 down\te9 Right.\n") == parse_fleet(EXAMPLE)
    for text in ("", "K1", "A0", "A11", "1A"):
        with pytest.raises(IllegalMove, match="A1 to J10"):
            parse_tile(text)
    for text in ("", "A1 right", EXAMPLE + ", A9"):
        with pytest.raises(IllegalMove, match="such as"):
            parse_fleet(text)


def shots_to_sink(seed):
    random = Random(seed)
    mask, hunter = fleet_mask(random_fleet(random)), Hunter(None, 0, random)
    hits, misses, left = [], [], list(ALL_TILES)
    while len(hits) < 17:
        view = View(Stage.FIRING, None, None, Waters(hits, misses), None, None)
        tile = hunter.choose(view, left)
        left.remove(tile)
        (hits if mask & bit_of(tile) else misses).append(tile)
    return 100 - len(left)


def test_the_hunter_needs_far_fewer_shots_than_the_95_of_chance():
    assert mean(map(shots_to_sink, range(10))) < 58


def test_the_hunter_survives_answers_that_no_fleet_explains():
    assert chances(Waters((ALL_TILES[0],), ALL_TILES[1:])) == [0] * 100
