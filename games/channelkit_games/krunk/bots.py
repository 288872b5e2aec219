"""Krunk's bot."""

from collections import Counter
from collections.abc import Sequence

from channelkit import Bot
from channelkit_games.krunk.rules import clue_for
from channelkit_games.krunk.seat import View


class Sensible(Bot):
    """Picks at random. Guesses a word that fits the clues and best tells the others apart."""

    TRIES = 25
    SAMPLE = 100

    def choose(self, view: View, choices: Sequence[str]) -> str:
        if view.picking:
            return self.random.choice(choices)
        fitting = [word.encode() for word in choices]
        for guess, clue in zip(map(str.encode, view.guesses), view.clues, strict=True):
            fitting = [word for word in fitting if clue_for(word, guess) == clue]
        if not fitting:  # the picker has lied, and so has lost already
            return self.random.choice(choices)
        sample = self.random.sample(fitting, min(len(fitting), self.SAMPLE))

        def words_left(guess: bytes) -> int:
            return sum(size * size for size in Counter(clue_for(w, guess) for w in sample).values())

        return min(sample[: self.TRIES], key=words_left).decode()
