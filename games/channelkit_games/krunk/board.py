"""What the web board would otherwise have to work out for itself."""

from channelkit_games.krunk.rules import PERCENT, State, clue_for
from channelkit_games.krunk.seat import View


def details(state: State, view: View | None) -> dict[str, object]:
    """The public words as text. The last clue is never played, since the word replaces it."""
    last = [clue_for(state.word, state.guesses[-1])] if state.word else []
    return {
        "word": state.word.decode(errors="replace") if state.word else None,
        "guesses": [guess.decode(errors="replace") for guess in state.guesses],
        "clues": [*state.clues, *last],
        "percent": PERCENT,
    }
