"""One Space Poker player's private side."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from channelkit import IllegalMove, Seat
from channelkit.hidden import Links
from channelkit.rules import require
from channelkit_games.spacepoker.rules import (
    Bet,
    Call,
    Commit,
    Fold,
    Hole,
    Move,
    Show,
    SpacePoker,
    State,
    Street,
    hole_of,
    owes_link,
    street_of,
)


class Choice(NamedTuple):
    """`check`, `bet`, `fold`, `call` or `raise`. A raise's amount comes on top of the call."""

    verb: str
    amount: int = 0


class View(msgspec.Struct, frozen=True):
    street: Street
    hole: Hole | None
    opponent: Hole | None  # known at the showdown
    board: tuple[int, ...]
    matched: int
    bet: int | None
    stake: int
    unit: int


@lru_cache(maxsize=256)
def menu(opening: bool, room: int, unit: int) -> tuple[Choice, ...]:
    plain = [Choice("check")] if opening else [Choice("fold"), Choice("call")]
    verb = "bet" if opening else "raise"
    return (*plain, *(Choice(verb, amount) for amount in range(unit, room + 1, unit)))


class SpacePokerSeat(Seat[State, Move]):
    game: SpacePoker
    fallback = "sensible"
    links = Links(5)
    hole: Hole | None = None
    heard: tuple[State, State] | None = None  # a state, and the same with the advised link

    def link(self, state: State) -> bytes:
        return self.links[state.chains[self.me].shown]

    def view(self, state: State) -> View:
        if link := self.advise(state):
            state = self.game.with_link(state, link, self.me)
        elif self.heard and self.heard[0] == state:
            state = self.heard[1]
        street = Street(street_of(state))
        if street != Street.DEALING and not self.hole:
            self.hole = hole_of(self.links[4], state.first_links[1 - self.me])
        opponent = state.holes[1 - self.me] if state.holes else None
        money = state.matched, state.bet, self.game.stakes[self.me], self.game.terms.unit
        return View(street, self.hole, opponent, state.board, *money)

    def choices(self, state: State) -> Sequence[Choice]:
        room = self.game.stakes[self.me] - self.game.to_match(state)
        return menu(state.bet is None, room, self.game.terms.unit)

    def move(self, state: State, choice: Any) -> Move:
        require(isinstance(choice, Choice), "make a Choice: check, bet, fold, call or raise")
        verbs = ("check", "bet") if state.bet is None else ("fold", "call", "raise")
        require(choice.verb in verbs, f"you can {' or '.join(verbs)} here")
        if choice.verb in ("fold", "call"):
            return Fold() if choice.verb == "fold" else Call(self.link(state))
        return Bet(0 if choice.verb == "check" else choice.amount, self.advise(state))

    def forced(self, state: State) -> Move | None:
        if self.game.move_number < 2:
            return Commit(self.links.commit())
        if state.chains[self.me].shown == 0 or state.chains[1 - self.me].shown == Street.SHOWDOWN:
            return Show(self.link(state))
        if state.matched == self.game.stakes[self.me]:  # all in: nothing is left to decide
            return self.move(state, Choice("check" if state.bet is None else "call"))
        return None

    def advise(self, state: State) -> bytes | None:
        """The link that completes a street, so that both see its cards while the opener thinks."""
        due = owes_link(state, self.me) and Street.PREFLOP <= street_of(state) < Street.RIVER
        return self.link(state) if due else None

    def hear(self, state: State, advice: bytes) -> None:
        if owes_link(state, self.me.other) and street_of(state) > 0 and len(advice) == 32:
            with suppress(IllegalMove):
                self.heard = state, self.game.with_link(state, advice, self.me.other)

    def describe(self, choice: Any) -> str:
        return f"{choice.verb} {choice.amount}" if choice.amount else str(choice.verb)
