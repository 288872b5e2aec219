from itertools import product

import pytest

from channelkit import Bot, IllegalMove, UsageError
from channelkit.rules import Player
from channelkit_games.krunk import Krunk
from channelkit_games.krunk.bots import Sensible
from channelkit_games.krunk.rules import Clue, Guess, Mark, Pick, Reveal, Terms, clue_for
from tests.hidden.table import Table

A, B = Player
GREY, YELLOW, GREEN = Mark
WRONG = ["crane", "moist", "bobby", "fluid", "zebra"]


def test_the_worked_example():
    assert clue_for(b"abbey", b"bobby") == (YELLOW, GREY, GREEN, GREY, GREEN)


def test_clues_follow_the_written_rule_for_every_pattern_of_repeats():
    words = [bytes(letters) for letters in product(b"abz", repeat=5)]
    for word, guess in product(words[::2], words):
        unused = [letter for letter, guessed in zip(word, guess, strict=True) if letter != guessed]
        expected = []
        for letter, guessed in zip(word, guess, strict=True):
            expected.append(GREEN if letter == guessed else YELLOW if guessed in unused else GREY)
            if expected[-1] == YELLOW:
                unused.remove(guessed)
        assert clue_for(word, guess) == tuple(expected)


@pytest.mark.parametrize(("misses", "prize"), enumerate([300, 300, 60, 15, 3, 0]))
def test_prizes(misses, prize):
    table = Table(Krunk, stake=300).choose("abbey", *[*WRONG[:misses], " ABBEY\n"][:5])
    assert (table.over, table.share_a) == (True, 300 - prize)
    view = table.view(B)
    assert (view.word, len(view.clues)) == ("abbey", min(misses + 1, 5))


def test_a_hand_is_two_games_and_each_picker_funds_one():
    deals = Krunk.group(Terms(), 200)
    assert [(deal.terms.picker, deal.stakes) for deal in deals] == [(A, (200, 0)), (B, (0, 200))]
    for stake in 0, 150:
        with pytest.raises(UsageError, match="multiple of 100"):
            Krunk.group(Terms(), stake)


@pytest.mark.parametrize("choice", ["zzzzz", "four", "abbeys", "caf\u00e9s", "\udc80", "", 5, None])
def test_only_listed_words_are_picked_or_guessed(choice):
    table = Table(Krunk)
    for _ in "pick", "guess":
        with pytest.raises(IllegalMove, match=r"not in the list|five letters"):
            table.choose(choice)
        table.choose("abbey")


def test_a_proof_holds_for_its_own_word_only():
    table = Table(Krunk).choose("abbey")
    with pytest.raises(IllegalMove, match="not in the list"):
        table.run(Guess(b"aeiou", table.mover.listing(b"crane")))


def test_the_word_stays_secret_until_the_end():
    table = Table(Krunk).choose("abbey", *WRONG[:4])
    table.restart()
    assert b"abbey" not in b"".join(table.sent) + table.rules.state.encode(table.state)
    assert (table.view(A).word, table.view(B).word) == ("abbey", None)


def test_the_picker_must_answer_and_cannot_end_the_game_early():
    table = Table(Krunk).choose("abbey")
    picker, guesser = table.seats
    reveal = Reveal(picker.picks.open(table.state.sealed), picker.listing(b"abbey"))
    guess = guesser.move(table.state, "crane")
    for move in reveal, Clue((GREY,) * 5), Pick(bytes(32)):
        with pytest.raises(IllegalMove):
            table.run(move)
    table.apply(guess)
    assert table.share_a == 0  # what silence would pay
    for move in reveal, guess, Clue((GREEN,) * 5), Pick(bytes(32)):
        with pytest.raises(IllegalMove):
            table.run(move)


@pytest.mark.parametrize("lie", range(4))
def test_any_false_clue_leaves_the_picker_no_move(lie):
    table = Table(Krunk).choose("abbey", *WRONG[:lie])
    table.apply(table.mover.move(table.state, "abbey"))
    table.apply(Clue((GREY,) * 5))
    with pytest.raises(IllegalMove, match="a clue was false"):
        table.choose(*WRONG[lie + 1 :])
    with pytest.raises(IllegalMove, match="reveal the word"):
        table.run(Clue((GREY,) * 5))
    assert (table.turn, table.share_a) == (A, 0)


@pytest.mark.parametrize(
    ("cheat", "message"),
    [("bad-clue", "clue was false"), ("bad-word", "not in the list"), ("bad-reveal", "not match")],
)
def test_cheats_are_refused(cheat, message):
    table = Table(Krunk, cheats=(cheat, None))
    with pytest.raises(IllegalMove, match=message):
        table.play(Sensible, Sensible)
    assert table.last_mover == A


def test_sensible_finds_most_words():
    ends = [Table(Krunk, seed=seed).play(Bot, Sensible).state for seed in range(12)]
    assert sum(state.word == state.guesses[-1] for state in ends) >= 9
