"""One Calpoker player's private side."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import msgspec

from channelkit import IllegalMove, Seat
from channelkit.hidden import Seeds, Vault, joint_seed
from channelkit.rules import Player, require
from channelkit_games.calpoker.rules import (
    DECK,
    Answer,
    Calpoker,
    Commit,
    Four,
    Hand,
    Move,
    Pass,
    Reveal,
    Show,
    State,
    dealt,
    require_passable,
)

NAMES = ["23456789TJQKA"[card // 4] + "cdhs"[card % 4] for card in DECK]
CARDS = {name.lower(): card for card, name in enumerate(NAMES)}


class View(msgspec.Struct, frozen=True):
    """The hands as they were dealt, and what leaves them. Each is empty until it is known."""

    mine: tuple[int, ...]
    theirs: tuple[int, ...]
    given: tuple[int, ...]
    received: tuple[int, ...]


class CalpokerSeat(Seat[State, Move]):
    game: Calpoker
    fallback = "sensible"
    seeds = Seeds()
    passes = Vault(Pass)
    seed: bytes | None = None  # the joint seed, known before the state has the deal
    early: tuple[Hand, Hand] | None = None

    def hands(self, state: State) -> tuple[Hand, Hand]:
        if not (state.hands or self.early):
            self.hear(state, self.advise(state) or b"")
            self.early = dealt(self.seed) if self.seed else None
        return state.hands or self.early or ((), ())

    def view(self, state: State) -> View:
        hands, sealed = self.hands(state), self.passes.get(state.sealed)
        passed = (
            (sealed.value.cards if sealed else state.passed_by_a) or (),
            state.passed_by_b or (),
        )
        return View(hands[self.me], hands[1 - self.me], passed[self.me], passed[1 - self.me])

    def choices(self, state: State) -> Sequence[Four]:
        return list(combinations(self.hands(state)[self.me], 4))

    def move(self, state: State, choice: Any) -> Move:
        is_cards = isinstance(choice, tuple | list | set) and all(card in DECK for card in choice)
        require(is_cards and len(choice) == 4, "choose four cards to pass")
        cards = tuple(sorted(map(int, choice)))
        require_passable(cards, self.hands(state)[self.me])
        if self.me == Player.B:
            return Pass(cards)
        return Reveal(self.seeds.reveal(state.sealed), self.passes.seal(Pass(cards)))

    def forced(self, state: State) -> Move | None:
        match self.game.move_number:
            case 0:
                return Commit(self.seeds.commit())
            case 1:
                return Answer(self.seeds.answer())
            case 4:
                return Show(self.passes.open(state.sealed))
        return None

    def advise(self, state: State) -> bytes | None:
        """Once B's seed is in, A's is no secret. With it, B can think while A does."""
        due = self.me == Player.A and self.game.move_number == 2
        return self.seeds.reveal(state.sealed) if due else None

    def hear(self, state: State, advice: bytes) -> None:
        if self.game.move_number == 2 and len(advice) == 16:
            with suppress(IllegalMove):
                self.seed = joint_seed(self.game, state.sealed, advice, state.seed)

    def describe(self, choice: Any) -> str:
        return " ".join(NAMES[card] for card in choice)

    def parse(self, state: State, text: str) -> Four:
        names = text.lower().replace("10", "t").replace(",", " ").split()
        require(CARDS.keys() >= set(names), "name four cards by rank and suit, such as 2c 9d Th As")
        return tuple(sorted(CARDS[name] for name in names))
