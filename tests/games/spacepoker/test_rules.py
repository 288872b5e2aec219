from collections import Counter
from itertools import pairwise

import pytest

from channelkit import Bot, IllegalMove, UsageError
from channelkit.rules import Player
from channelkit_games.spacepoker import Choice, SpacePoker
from channelkit_games.spacepoker.bots import Sensible
from channelkit_games.spacepoker.rules import Bet, Call, Commit, Fold, Show, Street, hand_strength
from tests.hidden.table import Table

A, B = Player
CHECK, CALL, FOLD = Choice("check"), Choice("call"), Choice("fold")


def share_of(table, player):
    return table.share_a if player == A else table.game.pot - table.share_a


def test_the_cards_shown_in_play_decide_the_showdown():
    gains, boosts, openers = Counter(), 0, 0
    for seed in range(150):
        table, boards = Table(SpacePoker, seed=seed).settle(), []
        openers += table.turn
        holes = table.view(A).hole, table.view(B).hole
        for _ in range(4):
            table.advise()
            assert table.view(A).board == table.view(B).board
            assert table.view(A).opponent is None
            boards.append(table.view(A).board)
            table.choose(CHECK, CALL)
        assert [len(board) for board in boards] == [0, 3, 4, 5]
        assert all(later[: len(board)] == board for board, later in pairwise(boards))
        assert (table.state.holes, table.state.board) == (holes, boards[-1])
        a, b = (hand_strength(hole, boards[-1]) for hole in holes)
        assert table.share_a == 100 + 10 * ((a > b) - (a < b))
        gains[table.share_a] += 1
        boosts += holes[A].boost + holes[B].boost
    assert sorted(gains) == [90, 100, 110]
    assert 75 < boosts < 125
    assert 50 < openers < 100


def test_the_deal_follows_the_entropy_alone():
    def deal(**options):
        state = Table(SpacePoker, **options).choose(Choice("bet", 90), CALL).state
        return state.holes, state.board

    assert deal(seed=1) == deal(seed=1, channel=b"d") != deal(seed=2)


def test_folding_or_timing_out_loses_only_what_was_matched():
    table = Table(SpacePoker).settle()
    opener = Player(table.turn)
    assert share_of(table, opener) == 90
    table.choose(Choice("bet", 20))
    assert share_of(table, opener.other) == 90
    table.choose(Choice("raise", 50))
    assert share_of(table, opener) == 70
    table.choose(FOLD)
    assert (table.over, share_of(table, opener)) == (True, 70)


def test_whoever_did_not_call_opens_the_next_street():
    table = Table(SpacePoker).settle()
    opener = Player(table.turn)
    assert table.choose(CHECK, CALL).turn == opener
    assert table.choose(CHECK, Choice("raise", 10), CALL).turn == opener.other
    assert table.view(opener.other).street == Street.TURN


def test_the_longest_hand_fits_the_move_limit():
    table = Table(SpacePoker, unit=5)
    table.choose(*[CHECK, CALL] * 3, CHECK, *[Choice("raise", 5)] * 19, CALL)
    assert table.over
    assert table.state.holes
    assert table.game.move_number == table.game.max_moves - 1


@pytest.mark.parametrize(
    ("before", "choice", "message"),
    [
        ([], Choice("bet", 100), "past the stake"),
        ([], Choice("bet", 15), "whole number of units"),
        ([], Choice("bet", -10), "whole number"),
        ([], FOLD, "check or bet"),
        ([], "check", "make a Choice"),
        ([CHECK], Choice("raise"), "at least one unit"),
        ([Choice("bet", 50)], Choice("raise", 50), "past the stake"),
    ],
)
def test_illegal_choices_are_refused(before, choice, message):
    table = Table(SpacePoker).choose(*before)
    with pytest.raises(IllegalMove, match=message):
        table.choose(choice)


@pytest.mark.parametrize("seed", range(6))
def test_the_rules_allow_what_the_seat_offers_and_nothing_else(seed):
    table = Table(SpacePoker, seed=seed, stake=50, unit=10)

    def compare():
        table.restart()
        seat, state = table.mover, table.state
        forced = seat.forced(state)
        if isinstance(forced, Commit):
            return
        links = [seat.links[at] for at in range(5)] + [state.chains[seat.me.other].head]
        moves = [Fold(), Commit(links[0]), *map(Show, links), *map(Call, links)]
        moves += [Bet(amount, link) for amount in range(0, 60, 5) for link in (None, *links)]
        offered = {seat.move(state, choice) for choice in seat.choices(state)}
        allowed = {move for move in moves if seat.allows(state, move)}
        assert allowed == ({forced} if isinstance(forced, Show) else offered)

    class Stayer(Bot):
        def choose(self, view, choices):
            return self.random.choice([choice for choice in choices[:3] if choice != FOLD])

    table.play(Stayer, Stayer, each=compare)


def test_no_link_leaves_before_its_street():
    table = Table(SpacePoker).settle()
    for street in range(1, 5):
        table.advise()
        public = b"".join(table.sent)
        for seat in table.seats:
            assert [seat.links[at] in public for at in range(5)] == [at < street for at in range(5)]
        table.choose(CHECK, CALL)


def test_false_advice_is_ignored():
    table = Table(SpacePoker).choose(CHECK, CALL)
    caller = table.seats[1 - table.turn]
    for advice in b"", bytes(32), caller.links[1]:
        caller.hear(table.state, advice)
    assert caller.view(table.state).board == ()


@pytest.mark.parametrize(
    ("stake", "unit"), [(0, 0), (5, 0), (25, 0), (100, 30), (100, 200), (1001, 1)]
)
def test_the_unit_must_divide_the_stake(stake, unit):
    with pytest.raises(UsageError, match="whole bet units"):
        Table(SpacePoker, stake=stake, unit=unit)


def test_the_largest_stake_plays():
    stake = 2**63 - 8
    table = Table(SpacePoker, stake=stake).choose(Choice("bet", stake // 10 * 9), CALL)
    assert table.share_a in (0, stake, 2 * stake)


@pytest.mark.parametrize("cheater", Player)
@pytest.mark.parametrize("cheat", ["bad-link", "bad-bet"])
def test_cheats_are_refused(cheat, cheater):
    table = Table(SpacePoker, cheats=[cheat if me == cheater else None for me in Player])
    with pytest.raises(IllegalMove):
        table.play()
    assert table.last_mover == cheater


def test_sensible_beats_random():
    shares = [Table(SpacePoker, seed=seed).play(Sensible, Bot).share_a for seed in range(150)]
    assert sum(shares) > 105 * 150
