"""One Krunk player's private side, as picker or as guesser."""

import msgspec

from channelkit import IllegalMove, Seat
from channelkit.hidden import Vault
from channelkit.rules import require
from channelkit_games.krunk.rules import (
    Clue,
    Guess,
    Krunk,
    Listing,
    Marks,
    Move,
    Pick,
    Reveal,
    State,
    Word,
    clue_for,
)
from channelkit_games.krunk.words import find_list


class View(msgspec.Struct, frozen=True):
    picking: bool
    word: str | None  # the picker knows it at once, the guesser at the end
    guesses: tuple[str, ...]
    clues: tuple[Marks, ...]  # one for each guess that has been answered


class KrunkSeat(Seat[State, Move]):
    game: Krunk
    fallback = "sensible"
    picks: Vault[Word] = Vault(Word)

    def view(self, state: State) -> View:
        sealed, clues = self.picks.get(state.sealed), state.clues
        word = sealed.value if sealed else state.word
        if state.word:
            clues = (*clues, clue_for(state.word, state.guesses[-1]))
        guesses = tuple(map(bytes.decode, state.guesses))
        picking = self.me == self.game.terms.picker
        return View(picking, word.decode() if word else None, guesses, clues)

    def choices(self, state: State) -> tuple[str, ...]:
        return find_list(self.game.terms.words).words

    def move(self, state: State, choice: object) -> Move:
        if not isinstance(choice, str) or not choice.strip().isascii():
            raise IllegalMove("a word is five letters a to z")
        word = choice.strip().lower().encode()
        listing = self.listing(word)
        if self.me == self.game.terms.picker:
            return Pick(self.picks.seal(word))
        return Guess(word, listing)

    def forced(self, state: State) -> Move | None:
        opening = self.picks.get(state.sealed)
        if opening is None:
            return None
        if state.guesses[-1] == opening.value or len(state.guesses) == 5:
            return Reveal(opening, self.listing(opening.value))
        return Clue(clue_for(opening.value, state.guesses[-1]))

    def listing(self, word: Word) -> Listing:
        words = find_list(self.game.terms.words).set
        require(word in words, "that word is not in the list")
        return Listing(*words.prove(word))

    def parse(self, state: State, text: str) -> str:
        return text.strip().lower()
