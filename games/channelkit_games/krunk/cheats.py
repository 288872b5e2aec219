"""Ways for a picker to cheat at Krunk. Each one loses the pot."""

from typing import Any

from channelkit.rules import replace, replaced
from channelkit_games.krunk.rules import Clue, Listing, Mark, Move, Pick, Reveal, State, Word
from channelkit_games.krunk.seat import KrunkSeat


class Liar(KrunkSeat, cheat="bad-clue"):
    """Answers the first guess falsely, even if it is right."""

    def forced(self, state: State) -> Move | None:
        move = super().forced(state)
        if move is None or state.clues:
            return move
        marks = move.marks if isinstance(move, Clue) else (Mark.GREEN,) * 5
        return Clue(replaced(marks, 0, Mark.YELLOW if marks[0] == Mark.GREY else Mark.GREY))


class Inventor(KrunkSeat, cheat="bad-word"):
    """Picks a word that nobody can guess, since it is in no list."""

    INVENTED = b"@@@@@"

    def move(self, state: State, choice: Any) -> Move:
        if self.me == self.game.terms.picker:
            return Pick(self.picks.seal(self.INVENTED))
        return super().move(state, choice)

    def listing(self, word: Word) -> Listing:
        borrowed = self.choices(State())[0].encode()
        return super().listing(borrowed if word == self.INVENTED else word)


class Switcher(KrunkSeat, cheat="bad-reveal"):
    """Reveals another word than the one that was picked."""

    def forced(self, state: State) -> Move | None:
        move = super().forced(state)
        if not isinstance(move, Reveal):
            return move
        others = (word.encode() for word in self.choices(state))
        other = next((word for word in others if word != move.word.value), Inventor.INVENTED)
        return replace(move, word=replace(move.word, value=other))
