import pytest

from channelkit import Bot, IllegalMove
from channelkit.hidden import Opening
from channelkit.rules import Player
from channelkit_games.duel import Action, Duel
from channelkit_games.duel.bots import Bob, Predictor, Still
from channelkit_games.duel.rules import Act, Commit, First, Seed
from tests.hidden.table import Table

A, B = Player
HOME_A, HOME_B, NOWHERE = (10, 15), (20, 15), (0, 0)


@pytest.mark.parametrize(("bot", "moves"), [(Still, 201), (Bob, 399)])
def test_reference_runs(bot, moves):
    table = Table(Duel, first=First.A).play(bot, bot)
    assert (table.game.move_number, table.share_a) == (moves, 200)
    assert table.rules.state.to_json(table.state)["health"] == [1, 0]


def test_seats_keep_their_tiles_whoever_goes_first():
    table = Table(Duel, first=First.B, size=8)
    assert (table.turn, table.state.positions) == (B, ((2, 4), (5, 4)))


def test_the_flip_takes_three_moves_and_follows_the_entropy_alone():
    def firsts(channel):
        tables = [Table(Duel, seed=seed, channel=channel).settle() for seed in range(40)]
        assert {table.game.move_number for table in tables} == {3}
        return [table.turn for table in tables]

    assert firsts(b"c") == firsts(b"d")
    assert 10 < sum(firsts(b"c")) < 30


def test_a_shot_meets_the_latest_revealed_position():
    table = Table(Duel, first=First.A, damage=30)
    table.choose(Action((11, 15), HOME_B), Action((21, 15), HOME_A))
    table.choose(Action((11, 15), (21, 15)), Action((21, 15), (11, 15)))
    assert table.state.health == (100, 70)  # A had stepped away before B's first shot
    table.choose(Action((11, 15), (11, 15)), Action((21, 15), NOWHERE))
    assert table.state.health == (70, 40)
    table.choose(Action((11, 15), NOWHERE))
    assert table.state.health == (70, 40)  # nobody shoots themselves


def test_damage_stops_at_zero_and_the_last_reveal_needs_no_choice():
    table = Table(Duel, first=First.A, health=2, damage=65_535)
    table.choose(Action(HOME_A, HOME_B), Action(HOME_B, HOME_A))
    assert (table.over, table.share_a, table.state.health) == (True, 200, (2, 0))


@pytest.mark.parametrize(
    ("by_a", "by_b", "share"),
    [(NOWHERE, NOWHERE, 100), (HOME_B, NOWHERE, 200), (NOWHERE, HOME_A, 0)],
)
def test_after_the_last_round_health_decides(by_a, by_b, share):
    table = Table(Duel, first=First.A, rounds=2)
    table.choose(*[Action(HOME_A, by_a), Action(HOME_B, by_b)] * 2)
    assert (table.over, table.game.move_number, table.share_a) == (True, 6, share)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (Action((12, 15), HOME_B), "one tile at most"),
        (Action((30, 15), HOME_B), "leaves the grid"),
        (Action((-1, 15), HOME_B), "leaves the grid"),
        (Action(HOME_A, (0, 30)), "off the grid"),
        (Action(HOME_A, (0.5, 1)), "whole number"),
        (Action(HOME_A, "here"), "two whole numbers"),
        ("north", "choose an Action"),
    ],
)
def test_an_illegal_choice_is_refused_before_it_is_sealed(choice, message):
    table = Table(Duel, first=First.A)
    with pytest.raises(IllegalMove, match=message):
        table.choose(choice)
    assert table.seats[A].secrets == {}


def test_each_kind_of_move_has_its_time():
    table = Table(Duel, health=2)
    kinds = [
        Commit(bytes(32)),
        Seed(bytes(16)),
        Act(Opening(bytes(16), Action(HOME_A, HOME_B)), bytes(32)),
    ]

    def try_others():
        due = {0: Commit, 1: Seed, 3: Commit, 4: Commit}.get(table.game.move_number)
        for move in kinds:
            if type(move) is not due:
                with pytest.raises(IllegalMove):
                    table.run(move)
        assert table.share_a == (200 if table.turn == B else 0)  # stalling pays nothing

    table.play(Still, Still, each=try_others)


def test_the_view_holds_ones_own_sealed_step_and_not_the_opponents():
    table = Table(Duel, first=First.A)
    assert table.view(A).targets == (HOME_B,)
    table.choose(Action((9, 14), (3, 4)))
    mine, theirs = table.view(A), table.view(B)
    assert (mine.position, mine.pending.shot, mine.last_shot(A)) == ((9, 14), (3, 4), None)
    assert (theirs.opponent, theirs.pending, len(theirs.targets)) == (HOME_A, None, 9)
    salt = table.seats[A].actions.open(table.state.sealed[A]).salt
    assert salt not in b"".join(table.sent) + table.rules.state.encode(table.state)


def test_choices_are_exactly_the_legal_actions():
    table = Table(Duel, first=First.B, size=3)
    choices = table.mover.choices(table.state)
    tiles = [(x, y) for x in range(3) for y in range(3)]
    assert set(choices) == {Action(step, shot) for step in tiles if step[0] for shot in tiles}
    assert len(choices) == 54
    assert choices[-1] == choices[50:][3] in choices
    assert Action((0, 1), (0, 0)) not in choices
    assert all(table.mover.parse(table.state, table.mover.describe(c)) == c for c in choices)


def test_secrets_stay_small_and_carry_a_restart_at_every_move():
    table = Table(Duel, rounds=40, size=4)
    table.play(each=table.restart)
    assert table.game.move_number == 85
    assert [len(seat.secrets) for seat in table.seats] == [3, 2]


@pytest.mark.parametrize("size", [3, 30, 255])
@pytest.mark.parametrize("cheater", Player)
@pytest.mark.parametrize("cheat", ["bad-move", "bad-health", "bad-reveal"])
def test_cheats_are_refused(cheat, cheater, size):
    table = Table(Duel, size=size, cheats=[cheat if me == cheater else None for me in Player])
    with pytest.raises(IllegalMove):
        table.play()
    assert table.last_mover == cheater
    assert table.game.move_number < 7


@pytest.mark.parametrize("victim", [Still, Bob])
def test_predictor_learns_habits(victim):
    table = Table(Duel, first=First.A, health=30).play(victim, Predictor)
    assert table.share_a == 0
    assert table.game.move_number < 2 * 40


def test_predictor_aims_where_a_random_walker_may_be():
    assert Table(Duel, health=5).play(Predictor, Bot).share_a == 200
