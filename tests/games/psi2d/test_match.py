import json
from random import Random

import anyio
import pytest

from channelkit.errors import IllegalMove, StorageError, UsageError
from channelkit.rooms import Runner, frames, javascript_of, replay
from channelkit.rooms.host import Host
from channelkit.rooms.room import input_codec
from channelkit.rooms.seats import Visitor
from channelkit.rules import codec_of
from channelkit_games.psi2d import Psi2d
from channelkit_games.psi2d.paths import paths_of
from channelkit_games.psi2d.room import BREAK_TICKS, HOLD_TICKS, RESTOCK_TICKS, Choose, Score, Setup
from channelkit_games.psi2d.rules import (
    BUILDS,
    HALF_WIDTH,
    HEIGHT,
    RESPAWN_TICKS,
    START_AMMO,
    TILE,
    Bullet,
    Character,
    Controls,
    Gun,
    Launch,
    Spawn,
    Supply,
    Tile,
    tile_at,
)
from tests.games.psi2d.arenas import Match, arena
from tests.rooms.node import run_node

TALL = [" " * 9] * 6


@pytest.fixture(scope="module")
def setup():
    return anyio.run(Psi2d.prepare, {})


@pytest.mark.parametrize("character", Character)
def test_running_stops_at_walls_and_jumps_clear_three_tiles(character):
    match = Match(*TALL, " S      #", character=character)
    path = match.hold(60, Controls(run=1))
    assert max(each.vx for each in path) == BUILDS[character].run
    assert path[-1].x == 8 * TILE - HALF_WIDTH
    assert match.hold(60, Controls(run=-1))[-1].x == HALF_WIDTH
    rise = 7 * TILE - min(each.y for each in match.hold(14, Controls(jump=True)))
    assert 3 * TILE < rise < (6 if character == Character.FROG else 4) * TILE


def test_a_ledge_is_entered_from_below_and_left_by_dropping():
    match = Match(*TALL, "=========", " " * 9, " S       ")
    match.hold(12, Controls(jump=True))
    assert match.hold(30, Controls())[-1].y == 6 * TILE
    assert match.hold(30, Controls(drop=True))[-1].y == 9 * TILE


def test_a_ceiling_ends_a_jump():
    path = Match("###", "   ", " S ").hold(12, Controls(jump=True))
    assert min(each.y for each in path) == TILE + HEIGHT


@pytest.mark.parametrize("backlog", [0, 30])
def test_a_tap_outlives_a_stall_and_is_then_let_go(backlog):
    match = Match(*TALL, " S       ")
    start = match.room.fighters[0]
    host, visitor = Host(match.runner, "code"), Visitor(lambda _: None, lambda: None)
    host.attach(visitor)
    host.enter(visitor, "key", "Ann")
    [member] = visitor.seats

    def send(*inputs):
        for each in inputs:
            host.receive(visitor, frames.encode_input(member, 1, input_codec(Psi2d).encode(each)))

    def watch(ticks):
        for _ in range(ticks):
            host.tick()
            yield match.room.fighters[1]

    send(Choose(Character.FOX))
    assert [*watch(2)][-1].standing
    send(Controls(run=1, jump=True, fire=True, aim=200), Controls(), *[Controls()] * backlog)
    first, *_, last = watch(40)
    assert (first.shots, first.aim, first.standing) == (1, 200, False) and first.x > start.x
    assert (last.shots, last.vx, last.standing) == (1, 0, True)


def test_nobody_can_hurry_or_hover():
    with pytest.raises(IllegalMove):
        input_codec(Psi2d).decode(b"\0\x09" + bytes(5))  # a run of 8
    match = Match(*TALL, " S       ")
    start = match.room.fighters[0].x
    match.runner.tick([(match.members[0], Controls(run=1, jump=True))] * 50)
    assert match.room.fighters[0].x == start + 3
    path = match.hold(40)
    assert path[HOLD_TICKS - 1].vx > 0 and path[-1].vx == 0 and path[-1].standing


def duel(*rows):
    match = Match(*rows, players=2)
    for seat, (x, _) in enumerate(match.room.setup.arena.spawns):
        match.change(seat, x=x)
    return match


def test_a_kill_is_scored_and_the_victim_returns_shielded_as_chosen():
    match = duel("S      S")
    fighters = match.room.fighters
    match.runner.tick([(match.members[1], Choose(Character.ROBOT))])
    while fighters[1].health:
        match.hold(1, Controls(fire=True))
    assert dict(match.room.scores) == {0: Score(1, 1, 0), 1: Score(2, 0, 1)}
    assert [each.data for each in match.room.notices] == [{"killer": 0, "victim": 1}]
    match.hold(RESPAWN_TICKS, Controls(), Controls(fire=True, aim=128))
    assert (fighters[0].health, fighters[1].health) == (8, 0)
    match.hold(1, Controls(), Controls())
    match.change(1, x=fighters[0].x + 40)
    match.hold(20, Controls(fire=True))
    assert (fighters[1].character, fighters[1].health) == (Character.ROBOT, 12)


@pytest.mark.parametrize(
    ("row", "gun", "health", "rounds"),
    [
        ("S         S", Gun.BLASTER, 6, 1),
        ("S    #    S", Gun.BLASTER, 8, 1),
        ("S         S", Gun.SCATTER, 8, 3),
        ("SS", Gun.SCATTER, 0, 3),
    ],
)
def test_one_shot(row, gun, health, rounds):
    match = duel(row)
    match.hold(1, Controls(fire=True, gun=gun))
    assert match.hold(40, Controls())[-1].ammo == START_AMMO - rounds
    assert (match.room.fighters[1].health, dict(match.room.bullets)) == (health, {})


def test_an_empty_gun_is_silent():
    last = Match("S    ").hold(300, Controls(fire=True))[-1]
    assert (last.ammo, last.shots) == (0, START_AMMO)


@pytest.mark.parametrize(("mark", "supply"), [("H", Supply.HEART), ("A", Supply.AMMO)])
def test_a_pickup_is_taken_when_needed_and_comes_back(mark, supply):
    match = Match(f"S {mark}")
    match.change(0, ammo=48)
    match.hold(20, Controls(run=1))
    assert match.room.pickups
    match.change(0, health=5, ammo=40)
    taker = match.hold(1, Controls(run=-1))[-1]
    assert (taker.health, taker.ammo) == ((8, 40) if mark == "H" else (5, 48))
    match.hold(RESTOCK_TICKS[supply] - 1, Controls(run=-1))
    assert not match.room.pickups
    match.hold(1)
    assert match.room.pickups[0].supply == supply


def test_a_match_lasts_ten_minutes_and_the_next_starts_from_nothing(setup):
    assert Runner(Psi2d, setup).room.clock[0].until == 600 * Psi2d.tick_rate
    match = Match("S    ", seconds=2)
    match.room.scores[0] = Score(1, 5, 5)
    match.hold(60 - match.room.ticks)
    path = match.hold(BREAK_TICKS - 1, Controls(run=1))
    assert not match.room.clock[0].playing and path[0] == path[-1]
    assert match.room.scores[0].kills == 5
    match.hold(2)
    assert match.room.clock[0].playing and match.room.scores[0] == Score(1)


def test_bots_make_way_and_come_back(setup):
    runner = Runner(Psi2d, setup)
    members = []
    for number in range(8):
        for _ in range(40):
            runner.tick()
        members.append(runner.join(str(number), "Ann"))
        assert (len(runner.room.bots), len(runner.room.fighters)) == (7 - number, 8)
    runner.leave(members[3])
    assert [score.member for score in runner.room.scores.values()].count(0) == 1


def test_bots_roam_and_fight_within_the_bandwidth_and_their_match_replays(setup):
    log, visited, sent = [], set(), 0
    runner = Runner(Psi2d, setup, seed=3, log=log.append)
    room, random = runner.room, Random(0)
    me = runner.join("00", "Ann")
    for _ in range(3000):
        runner.tick([(me, input_codec(Psi2d).random(random))])
        changes = frames.encode_changes([table.publish() for table in room.tables.values()])
        sent += 2 + len(frames.encode_header(frames.DELTA, 0, [(1, 1)]) + changes)
        visited |= {(it.x // TILE, it.y // TILE - 1) for it in room.fighters.values()}
    footholds = set(paths_of(setup.arena.level).footholds)
    assert len(visited & footholds) > 0.8 * len(footholds)
    assert all(room.scores[seat].kills for seat in room.bots)
    assert sent / 100 < 3000
    assert replay(Psi2d, log).digest() == runner.digest()
    with pytest.raises(StorageError, match="not the recorded one"):
        replay(Psi2d, [log[0].replace(b'"psi2d",3', b'"psi2d",4'), *log[1:]])


@pytest.mark.parametrize("seed", range(6))
def test_bots_survive_any_level(seed):
    random = Random(seed)
    marks = " " * (1 + 2 * seed) + "#=SHA"
    rows = ["".join(random.choices(marks, k=1 + 3 * seed)) for _ in range(2 * seed)]
    runner = Runner(Psi2d, Setup(arena("S" * (1 + 3 * seed), *rows)), seed=seed)
    for _ in range(400):
        runner.tick()
    assert any(each.shots for each in runner.room.fighters.values())


def test_every_foothold_can_be_reached_from_every_other(setup):
    paths = paths_of(setup.arena.level)
    assert {len(paths.towards(goal)) for goal in paths.footholds} == {len(paths.footholds)}


def wander(setup, steps):
    """Rows and moves of a fighter who mashes the controls."""
    fighters, random = Runner(Psi2d, setup).room.fighters, Random(4)
    for step in range(steps):
        if step % 140 == 0:
            move = Spawn(*random.choice(setup.arena.spawns), random.choice(list(Character)))
        elif step % 7 == 1:
            move = codec_of(Controls).random(random)
        yield fighters[0], move, fighters.step(0, move)


def test_no_controls_lead_into_a_wall(setup):
    for _, _, it in wander(setup, 20_000):
        for x in (it.x - HALF_WIDTH, it.x + HALF_WIDTH - 1):
            for y in (it.y - HEIGHT, it.y - 1):
                assert tile_at(setup.arena.level, x, y) != Tile.SOLID, it


@pytest.mark.toolchain
def test_the_browser_moves_fighters_and_bullets_as_the_hub_does(setup, tmp_path):
    room, cases, expected = Runner(Psi2d, setup).room, [], []

    def add(name, before, move, after):
        rules = room.tables[name].rules
        cases.append([name, rules.state.to_json(before), rules.move.to_json(move)])
        expected.append(rules.state.to_json(after))

    for before, move, after in wander(setup, 1500):
        add("fighters", before, move, after)
        room.bullets[0] = Bullet(1, 2)
        add("bullets", Bullet(1, 2), Launch(after, 0), room.bullets.step(0, Launch(after, 0)))
    source = f"""const level = tables.fighters.decodeTerms("{room.fighters.encoded_terms.hex()}");
        const step = ([name, row, move]) => tables[name].step(level, row, move);
        console.log(JSON.stringify({json.dumps(cases)}.map(step)));"""
    assert run_node(tmp_path, javascript_of(Psi2d) + source) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [({"fill": "9"}, "fill"), ({"seconds": "ten"}, "seconds"), ({"bots": "1"}, "choose from")],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        anyio.run(Psi2d.prepare, options)
