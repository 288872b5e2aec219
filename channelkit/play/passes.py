"""Following a channel from its signed passes alone, as a replay or a spectator does."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from channelkit.backend import (
    OVER,
    ChannelTerms,
    GameState,
    MoveRecord,
)
from channelkit.errors import Violation
from channelkit.play.dealing import Deal
from channelkit.plugins import Catalog, load_backend
from channelkit.program import Program
from channelkit.protocol.batch import Batch, Book
from channelkit.protocol.messages import Accept, Pass, Propose
from channelkit.rules import Player


class ReplayedMove(Struct, frozen=True):
    mover: Player
    move: Any
    state: Any
    on_chain: bool


class ReplayedGame(Struct):
    deal: Deal
    match: int
    first: GameState
    last: GameState
    moves: list[ReplayedMove] = []


class Passes:
    def __init__(self, terms: ChannelTerms, catalog: Catalog) -> None:
        self.terms = terms
        self.games: dict[int, ReplayedGame] = {}
        self.state, self.digest = terms.first_state, terms.id
        self._catalog = catalog
        self._backend = load_backend(terms.domain.backend)
        try:
            self._verifiers = [self._backend.scheme.verifier(each.key) for each in terms.parties]
        except ValueError as error:
            raise Violation(f"a player's key is not valid: {error}") from None
        self._book = Book()
        self._programs: dict[bytes, Program] = {}

    @property
    def sequence(self) -> int:
        return self.state.sequence

    def add(self, message: Pass) -> None:
        """Raises ChannelkitError unless this is the next pass, rightly signed and played."""
        if message.sequence != self.state.sequence + 1:
            raise Violation(f"pass {self.state.sequence + 1} is missing")
        for action in message.actions:
            if isinstance(action, Accept) and action.number in self._book.proposals:
                self._learn(self._book.proposals[action.number])
        sender = self.state.sequence % 2
        batch = Batch(self.state, self._book, sender)
        channel, limits = self.terms.id, self._backend.limits
        signed, self.digest = batch.verify(
            message, channel, self.digest, self._verifiers[sender], self._programs, limits
        )
        self.state, self._book = signed.state, batch.book
        for record in batch.records:
            self.add_move(record, on_chain=False)
        for _, subject in batch.requests:
            if isinstance(subject, GameState):
                self.games[subject.setup.number].last = replace(subject, turn=OVER)

    def _learn(self, propose: Propose) -> None:
        deal = Deal.read(self._backend, self._catalog, propose, self.terms.id, to_watch=True)
        for game in propose.games:
            self._programs[game.setup.program] = deal.rules.program
            self.games[game.setup.number] = ReplayedGame(deal, propose.number, game, game)

    def add_move(self, record: MoveRecord, on_chain: bool) -> None:
        game = self.games[record.before.setup.number]
        rules, game.last = game.deal.rules, record.after
        move, state = rules.move.decode(record.move), rules.state.decode(record.after.state)
        game.moves.append(ReplayedMove(Player(record.before.turn), move, state, on_chain))

    def check(self, signer: int, signed: bytes, signature: bytes, what: str) -> None:
        if not self._verifiers[signer](signed, signature):
            raise Violation(f"bad signature on the {what}")
