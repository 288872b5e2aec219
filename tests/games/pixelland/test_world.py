from random import Random

import pytest

from channelkit import IllegalMove, UsageError
from channelkit.compiler import compile_game
from channelkit.ownership import Collected, Offboarded, Onboarded, Progressed
from channelkit.rooms import replay
from channelkit.rules import replace
from channelkit_games.pixelland.arena import REPLY_TICKS
from channelkit_games.pixelland.geography import index_of, world_map
from channelkit_games.pixelland.messages import (
    Ended,
    Equip,
    Inquiry,
    Invited,
    Loot,
    Onboard,
    Pairing,
    Refitted,
    Reply,
    Shoot,
    Sighted,
    Walk,
)
from channelkit_games.pixelland.room import MAX_INQUIRIES, Pixelland
from channelkit_games.pixelland.rules import (
    SIDE,
    Fire,
    Ground,
    Hop,
    Item,
    MonsterRules,
    Status,
    fitted,
    level_of,
)
from channelkit_games.pixelland.settings import read_settings
from channelkit_games.pixelland.world import LOITERING_TICKS
from tests.games.pixelland.scene import Scene

LANDING = (41, 44)  # of land 0, whose gatehouse is just north; a path runs east


@pytest.fixture
def scene():
    return Scene()


def test_a_monster_waits_until_its_landing_tile_is_free(scene):
    first = scene.board(1)
    assert scene.world.deeds == [Onboarded(1)]
    scene.board(2), scene.board(3)
    assert [each.status for each in scene.monsters.values()] == [1, 0, 0]
    assert scene.world.deeds == []
    scene.act((first, Walk(1, (42, 44))))
    assert scene.world.standing == {(42, 44): 1, LANDING: 2}
    assert scene.world.deeds == [Onboarded(2)]


def test_an_idle_monster_cannot_block_its_land(scene):
    scene.board(1), scene.board(2)
    for _ in range(LOITERING_TICKS):
        assert scene.world.standing == {LANDING: 1}
        scene.act()
    assert scene.world.standing == {(40, 44): 1, LANDING: 2}


def test_equipment_and_level_set_health_and_ranges(scene):
    scene.board(1, equipment=(Item.WINGS, Item.BOW, Item.SHIELD), experience=30)
    monster = scene.monsters[1]
    assert (monster.level, monster.health, monster.stride, monster.reach) == (3, 9, 4, 4)
    assert [level_of(each) for each in (0, 9, 10, 29, 60, 2**32 - 1)] == [1, 1, 2, 2, 4, 20]


def test_equipment_counts_only_once_the_chain_confirms_it(scene):
    ann = scene.board(1)
    order = Equip(1, 0, Item.BOOTS)
    assert scene.act((ann, order), (ann, Walk(1, (44, 44)))) == ["that is too far for one move"]
    assert list(scene.room.jobs) == [Inquiry(ann.id, ann.key, order)]
    scene.signal(Refitted(1, (Item.BOOTS, Item.NONE, Item.NONE)))
    assert scene.act((ann, Walk(1, (44, 44)))) == []


def test_bad_orders_are_refused_and_change_nothing(scene):
    ann, bob = scene.board(1, at=(43, 44)), scene.board(2)
    before = dict(scene.monsters)
    for member, order, refusal in [
        (bob, Walk(1, (44, 44)), "that monster is not yours"),
        (bob, Shoot(1, (44, 44)), "that monster is not yours"),
        (bob, Equip(1, 0, Item.BOW), "that monster is not yours"),
        (ann, Walk(7, (44, 44)), "that monster is not in the world"),
        (ann, Walk(1, (46, 44)), "that is too far for one move"),
        (ann, Walk(1, LANDING), "that tile is taken"),
        (ann, Shoot(1, (47, 44)), "that is out of range"),
        (ann, Shoot(1, (43, 44)), "that is out of range"),
        (ann, Shoot(1, (45, 45)), "shots do not enter or leave the arena"),
        (ann, Reply(1, True), "that monster is in no duel"),
    ]:
        assert scene.act((member, order)) == [refusal]
    assert dict(scene.monsters) == before


def test_a_flood_neither_speeds_a_monster_up_nor_reaches_the_chain(scene):
    ann = scene.board(1)
    assert len(scene.act(*[(ann, Walk(1, (42 + step, 44))) for step in range(10)])) == 9
    assert scene.monsters[1].tile == (42, 44)
    scene.act(*[(ann, Onboard(id)) for id in range(100)])
    assert len(scene.room.jobs) == MAX_INQUIRIES


def test_the_earlier_order_gets_the_item(scene):
    ann, bob = scene.board(1, at=(43, 44)), scene.board(2)
    scene.room.loot[index_of((42, 44))] = Loot(Item.WAND)
    assert scene.act((bob, Walk(2, (42, 44))), (ann, Walk(1, (42, 44)))) == ["that tile is taken"]
    assert scene.world.deeds == [Progressed(2, 2, 2, 1), Collected(2, Item.WAND)]
    assert index_of((42, 44)) not in scene.room.loot


def test_a_monster_dies(scene):
    ann, bob = scene.board(1, at=(43, 44)), scene.board(2, score=9)
    for _ in range(4):
        scene.act((ann, Shoot(1, LANDING)))
    last = scene.act((ann, Shoot(1, LANDING)), (bob, Shoot(2, (43, 44))))
    assert last == ["that monster is not in the world"]
    assert scene.world.deeds == [Progressed(2, 4, 0, 1), Offboarded(2, 0), Progressed(1, 10, 10, 2)]
    scene.act()
    assert list(scene.monsters) == list(scene.world.standing.values()) == [1]


def test_a_monster_escapes_into_any_land(scene):
    ann = scene.board(1, at=(55, 44))
    scene.act((ann, Walk(1, (55, 43))))
    assert scene.world.deeds == [Offboarded(1, 1)]
    assert not scene.world.standing


def test_the_monsters_of_one_who_leaves_go_home(scene):
    ann = scene.board(1)
    scene.board(2, ann)
    scene.leave(ann)
    scene.act()
    assert scene.world.deeds == [Offboarded(1, 0)]
    scene.act()
    assert not scene.monsters


@pytest.fixture
def fighters(scene):
    ann, bob = scene.board(1, at=(44, 45)), scene.board(2, at=(44, 46))
    scene.board(3, ann, at=(44, 47))
    scene.act((ann, Walk(1, (45, 45))), (ann, Walk(3, (45, 47))))
    assert not scene.room.fights  # nobody duels themselves
    scene.act((bob, Walk(2, (45, 46))))
    assert scene.room.fights[0].fighters == (1, 2)
    return ann, bob


def test_fighters_stay_in_and_bystanders_out(scene, fighters):
    ann, bob = fighters
    cy = scene.board(4, at=(44, 48))
    scene.act((ann, Reply(1, True)), (ann, Reply(1, True)))
    assert not scene.room.jobs
    scene.act((bob, Reply(2, True)))
    assert list(scene.room.jobs) == [Pairing(1, (ann.key, bob.key))]
    scene.signal(Invited(1, "CODE"))
    assert [(each.to, each.data.seat) for each in scene.room.notices] == [(ann, 0), (bob, 1)]
    scene.signal(Sighted(1, (3, 2), ((2, 3), (4, 3))))
    assert scene.act((ann, Walk(1, (44, 45))), (cy, Walk(4, (45, 48))), (bob, Reply(2, False))) == [
        "a fighter stays until the duel is over",
        "the arena is shut until the duel is over",
        "it is too late to answer",
    ]
    scene.leave(bob)
    scene.act()
    assert scene.monsters[2].status == Status.FIGHTING
    scene.signal(Ended(1, winner=0))
    scene.act()
    assert scene.world.deeds == [Progressed(1, 25, 25, 2)]
    assert scene.act((ann, Walk(1, (44, 45))), (cy, Walk(4, (45, 48)))) == []
    assert scene.room.fights[0].fighters == (3, 4)
    scene.signal(Ended(1, winner=0))  # old news
    scene.act()
    assert scene.room.fights


@pytest.mark.parametrize("silent", [False, True])
def test_a_duel_is_off_unless_both_accept(scene, fighters, silent):
    ann, bob = fighters
    scene.act((ann, Reply(1, True)))
    for inputs in [[]] * REPLY_TICKS if silent else [[(bob, Reply(2, False))]]:
        scene.act(*inputs)
    assert not scene.room.jobs
    assert not scene.room.fights
    assert scene.monsters[1].status == Status.ROAMING


def test_a_crowded_world_keeps_its_books_and_replays():
    log, random = [], Random(1)
    scene = Scene(loot=True, seed=5, log=log.append)
    members = {id: scene.join(f"key {id}", "") for id in range(1, 41)}
    deeds = []
    for _ in range(150):
        for id in [id for id in members if id not in scene.monsters][:1]:
            scene.board(id, members[id], land=id % 2)
        orders = []
        for id, monster in scene.monsters.items():
            for kind in (Walk, Shoot):
                tile = tuple(at + random.randint(-2, 2) for at in monster.tile)
                orders.append((members[id], kind(id, tile)))
        scene.act(*random.sample(orders, len(orders)))
        deeds += scene.world.deeds
        present = {m.tile: id for id, m in scene.monsters.items() if 0 < m.status < Status.DEAD}
        assert scene.world.standing == present
    assert {type(each) for each in deeds} == {Onboarded, Collected, Progressed, Offboarded}
    assert replay(Pixelland, log).digest() == scene.digest()


def test_the_program_agrees_with_its_source():
    rules, random, outcomes = compile_game(MonsterRules), Random(2), set()
    terms = rules.terms.encode(world_map())
    for _ in range(1500):
        monster = fitted(replace(rules.state.random(random), status=Status(random.randrange(4))))
        near = tuple(min(SIDE - 1, abs(at + random.randint(-3, 3))) for at in monster.tile)
        flags = [random.random() < 0.3 for _ in range(3)]
        move = random.choice([rules.move.random(random), Hop(near, *flags), Fire(near)])
        state, encoded = rules.state.encode(monster), rules.move.encode(move)
        answers = []
        for run in (rules.program.run, rules.run_source):
            try:
                answers.append(run(bytes(32), 0, 0, 0, terms, 0, 0, state, encoded))
            except IllegalMove:
                answers.append(None)
        assert answers[0] == answers[1]
        outcomes.add((type(move), answers[0] is None))
    assert len(outcomes) == 7


def test_every_land_can_be_reached():
    ground, reached = world_map().ground, [LANDING]
    seen = set(reached)
    for x, y in reached:
        for tile in [(x + dx, y + dy) for dx in range(-2, 3) for dy in range(-2, 3)]:
            open = min(tile) >= 0 and max(tile) < SIDE and ground[index_of(tile)] <= Ground.PATH
            if open and tile not in seen:
                seen.add(tile)
                reached.append(tile)
    assert set(world_map().landings) <= seen


def test_options_are_checked():
    assert read_settings({"backend": " Starknet ", "stake": " 5"}).backend == "starknet"
    for bad in ({"stake": "0"}, {"health": "many"}, {"colour": "red"}, {"backend": "moon"}):
        with pytest.raises(UsageError, match=next(iter(bad))):
            read_settings(bad)
