import pytest

from channelkit import Bot, IllegalMove
from channelkit.hidden import Opening, sealed_by
from channelkit.rules import Player, replace
from channelkit_games.calpoker import Calpoker
from channelkit_games.calpoker.bots import Sensible
from channelkit_games.calpoker.ranking import strength_of
from channelkit_games.calpoker.rules import Answer, Commit, Pass, Reveal, Show, set_of
from tests.hidden.table import Table

A, B = Player


def test_the_cards_shown_in_play_are_swapped_and_decide_the_showdown():
    shares = set()
    for seed in range(150):
        table = Table(Calpoker, seed=seed).settle()
        table.advise()
        a, b = table.view(A), table.view(B)
        assert (a.mine, a.theirs) == (b.theirs, b.mine)
        assert len({*a.mine, *b.mine}) == 16
        table.choose(a.mine[:4], b.mine[:4])
        first, second = (strength_of(set_of(x.mine[4:] + y.mine[:4])) for x, y in ((a, b), (b, a)))
        assert table.share_a == 100 * ((first > second) + (first >= second))
        assert (table.over, table.game.move_number) == (True, 5)
        assert table.view(B) == replace(b, given=b.mine[:4], received=a.mine[:4])
        shares.add(table.share_a)
    assert shares >= {0, 200}


def test_equal_hands_halve_the_pot():
    table = Table(Calpoker).settle()
    table.choose(table.view(A).mine[:4])
    clubs, diamonds = tuple(range(0, 32, 4)), tuple(range(1, 32, 4))
    sealed = sealed_by(table.game, A, table.seats[A].passes.seal(Pass(clubs[:4])))
    table.state = replace(table.state, sealed=sealed, hands=(clubs, diamonds))
    assert table.choose(diamonds[:4]).share_a == 100


def test_the_deal_follows_the_entropy_alone():
    def deal(**options):
        return Table(Calpoker, **options).settle().view(A)

    assert deal(seed=1) == deal(seed=1, channel=b"d") != deal(seed=2)


def test_the_seed_is_advised_only_after_the_answer_and_false_advice_is_ignored():
    table = Table(Calpoker)
    table.apply(table.mover.forced(table.state))
    assert [seat.advise(table.state) for seat in table.seats] == [None, None]
    table.settle()
    for advice in b"", bytes(16), bytes(1000):
        table.seats[B].hear(table.state, advice)
    assert table.view(B).mine == ()
    table.advise()
    assert len(table.view(B).mine) == 8


def test_b_chooses_without_knowing_what_a_passes():
    table = Table(Calpoker).settle()
    table.choose(table.view(A).mine[2:6])
    opening = table.seats[A].passes.open(table.state.sealed)
    public = b"".join(table.sent)
    assert opening.salt not in public
    assert bytes(opening.value.cards) not in public
    assert table.view(B).received == ()


def test_illegal_passes_are_refused():
    table = Table(Calpoker).settle()
    mine, theirs = table.view(A).mine, table.view(A).theirs
    for choice in mine[:3], mine[:5], mine[:3] + mine[:1], theirs[:4], (*mine[:3], 52), "abcd", 4:
        with pytest.raises(IllegalMove):
            table.choose(choice)
    table.choose(mine[:4][::-1])
    for cards in mine[:4], theirs[:1] * 4, theirs[:4][::-1]:
        with pytest.raises(IllegalMove):
            table.run(Pass(cards))


def test_each_kind_of_move_has_its_time_and_a_restart_loses_nothing():
    table, four, seed = Table(Calpoker), (0, 1, 2, 3), bytes(16)
    kinds = [
        Commit(seed * 2),
        Answer(seed),
        Reveal(seed, seed * 2),
        Pass(four),
        Show(Opening(seed, Pass(four))),
    ]

    def try_others():
        table.restart()
        for move in kinds[: table.game.move_number] + kinds[table.game.move_number + 1 :]:
            with pytest.raises(IllegalMove, match="not the time"):
                table.run(move)

    assert table.play(each=try_others).game.move_number == 5


def test_cards_are_typed_in_any_case_and_order():
    table = Table(Calpoker).settle()
    assert table.mover.parse(table.state, " AS, 10h 2c td") == (0, 33, 34, 51)
    with pytest.raises(IllegalMove, match="rank and suit"):
        table.mover.parse(table.state, "ace")


@pytest.mark.parametrize("cheater", Player)
@pytest.mark.parametrize("cheat", ["bad-pass", "bad-deal"])
def test_cheats_are_refused(cheat, cheater):
    table = Table(Calpoker, cheats=[cheat if me == cheater else None for me in Player])
    with pytest.raises(IllegalMove):
        table.play()
    assert table.last_mover == cheater


def test_sensible_beats_random():
    shares = [Table(Calpoker, seed=seed).play(Sensible, Bot).share_a for seed in range(40)]
    assert sum(shares) > 0.65 * 200 * 40
