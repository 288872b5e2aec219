"""Krunk's public rules."""

import re
from enum import IntEnum
from typing import Annotated, TypeAlias

from channelkit.hidden import UNSEALED, Node, Opening, Sealed, is_member, opened, sealed_by
from channelkit.rules import (
    Array,
    Bytes32,
    Deal,
    Game,
    MaxSize,
    Player,
    Record,
    Size,
    Step,
    Uint16,
    UsageError,
    replace,
    require,
    split,
    turn_of,
)
from channelkit_games.krunk.words import BUNDLED_ROOT, DEPTH, add_list, find_list

PERCENT = (100, 100, 20, 5, 1)  # of the pot, for being right on each guess


class Mark(IntEnum):
    GREY = 0
    YELLOW = 1
    GREEN = 2


Word: TypeAlias = Annotated[bytes, Size(5)]
Marks: TypeAlias = Annotated[Array[Mark], Size(5)]


class Terms(Record):
    words: Node = BUNDLED_ROOT
    picker: Player = Player.A


class Listing(Record):
    """Proves that a word is in the list."""

    index: Uint16
    path: Annotated[Array[Node], Size(DEPTH)]


class State(Record):
    sealed: Sealed = UNSEALED
    guesses: Annotated[Array[Word], MaxSize(5)] = ()
    clues: Annotated[Array[Marks], MaxSize(4)] = ()
    word: Word | None = None


class Pick(Record):
    digest: Bytes32


class Guess(Record):
    word: Word
    listing: Listing


class Clue(Record):
    marks: Marks


class Reveal(Record):
    word: Opening[Word]
    listing: Listing


Move: TypeAlias = Pick | Guess | Clue | Reveal


def clue_for(word: Word, guess: Word) -> Marks:
    unused = [word[at] if word[at] != guess[at] else 0 for at in range(5)]
    marks = [Mark.GREEN if word[at] == guess[at] else Mark.GREY for at in range(5)]
    for at in range(5):
        if marks[at] == Mark.GREY and guess[at] in unused:
            unused[unused.index(guess[at])] = 0
            marks[at] = Mark.YELLOW
    return tuple(marks)


class Krunk(Game[State, Move]):
    """Each player picks a five-letter word, and pays if the other guesses it soon enough."""

    terms: Terms
    max_moves = 11

    @classmethod
    def read_term(cls, name: str, text: str) -> object:
        is_root = re.fullmatch("[0-9a-fA-F]{54}", text)
        return add_list(text) if name == "words" and not is_root else text

    @classmethod
    def group(cls, terms: Terms, stake: int) -> list[Deal]:
        if stake <= 0 or stake % 100:
            raise UsageError(f"Krunk's stake must be a positive multiple of 100, not {stake:,}")
        find_list(terms.words)  # nobody stakes money on a list that they cannot play from
        return [
            Deal(Terms(terms.words, picker), (stake, 0) if picker == Player.A else (0, stake))
            for picker in (terms.picker, terms.picker.other)
        ]

    def start(self) -> Step[State]:
        return turn_of(self.terms.picker, State())

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        require(isinstance(move, Pick) == (self.move_number == 0), "a word is picked once, first")
        require(isinstance(move, Guess) == (player != self.terms.picker), "that is not your role")
        match move:
            case Pick():
                return turn_of(player.other, State(sealed_by(self, player, move.digest)))
            case Guess():
                self.require_listed(move.word, move.listing)
                return turn_of(player.other, replace(state, guesses=(*state.guesses, move.word)))
            case Clue():
                require(len(state.guesses) < 5, "after the fifth guess, reveal the word")
                require(move.marks != (Mark.GREEN,) * 5, "after a right guess, reveal the word")
                return turn_of(player.other, replace(state, clues=(*state.clues, move.marks)))
            case Reveal():
                word = opened(self, state.sealed, move.word)
                self.require_listed(word, move.listing)
                return split(player.other, self.prize(state, word), replace(state, word=word))

    def require_listed(self, word: Word, listing: Listing) -> None:
        listed = is_member(self.terms.words, word, listing.index, listing.path)
        require(listed, "that word is not in the list")

    def prize(self, state: State, word: Word) -> int:
        last = len(state.clues)
        for guess, clue in zip(state.guesses, state.clues, strict=False):
            require(clue == clue_for(word, guess), "a clue was false")
        if state.guesses[last] == word:
            return self.pot // 100 * PERCENT[last]
        require(last == 4, "the guess is wrong: give a clue")
        return 0
