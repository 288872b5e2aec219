"""The one transition function, for our passes and theirs alike."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Final

from msgspec import Struct

from channelkit.backend import (
    EMPTY_STATE_SIZE,
    OVER,
    ChannelState,
    GameState,
    Kind,
    Limits,
    MoveRecord,
    Seal,
    SignedState,
    Verifier,
    digest,
    game_size,
    run_move,
)
from channelkit.backend.submissions import Slash
from channelkit.errors import IllegalMove, Violation
from channelkit.program import Program
from channelkit.protocol.messages import (
    Accept,
    Action,
    Cancel,
    Move,
    Pass,
    Propose,
    Request,
    encode,
)

MAX_REQUESTS_PER_PASS: Final = 512


class FalseMove(Violation):
    """A signed move that the rules do not bear out, with the evidence."""

    def __init__(self, reason: str, evidence: Slash) -> None:
        super().__init__(reason)
        self.evidence = evidence


class Book(Struct, frozen=True):
    """Open proposals. They hold no money, so they are not part of the signed state."""

    proposals: dict[int, Propose] = {}
    next_numbers: tuple[int, int] = (0, 1)


class Batch:
    """Applies one player's actions to a copy of the state. A refused action changes nothing."""

    __slots__ = ("balances", "book", "games", "records", "requests", "sender", "sequence")

    def __init__(self, state: ChannelState, book: Book, sender: int) -> None:
        self.sequence = state.sequence + 1
        self.balances = state.balances
        self.games: dict[int, GameState] = {}
        for game in state.games:
            self.games[game.setup.number] = game
        self.book = book
        self.sender = sender
        self.records: list[MoveRecord] = []
        self.requests: list[tuple[Request, Propose | GameState]] = []
        """Each other action, with the proposal or the game that it is about."""

    def move(self, record: MoveRecord) -> None:
        self.records.append(record)
        after = record.after
        if after.turn == OVER:
            self._pay_out(after)
        else:
            self.games[after.setup.number] = after

    def request(self, action: Request, programs: Mapping[bytes, Program], limits: Limits) -> None:
        subject: Propose | GameState
        if isinstance(action, Propose):
            self._propose(action, limits)
            subject = action
        elif isinstance(action, Accept):
            subject = self._proposal(action.number)
            self._start(subject, programs, limits)
            self._forget(action.number)
        elif isinstance(action, Cancel):
            subject = self._proposal(action.number)
            self._forget(action.number)
        else:
            subject = self._senders_turn(action.game)
            self._pay_out(subject)
        self.requests.append((action, subject))

    def state(self) -> ChannelState:
        return ChannelState(self.sequence, self.balances, tuple(self.games.values()))

    def record_hashes(self) -> bytes:
        hashes = b""
        for record in self.records:
            hashes += sha256(record.encode()).digest()
        return hashes

    def verify(
        self,
        message: Pass,
        channel: bytes,
        previous: bytes,
        verify_sender: Verifier,
        programs: Mapping[bytes, Program],
        limits: Limits,
    ) -> tuple[SignedState, bytes]:
        """Replay a whole pass. Gives its state, and the digest that the next pass links to."""
        requests = self.take_moves(message.actions, limits)
        if requests:
            previous = link(previous, requests)
        seal = Seal(previous, self.record_hashes(), message.signature)
        signed = digest(Kind.STATE, channel, message.epoch, seal.body(message.state_hash))
        if not verify_sender(signed, message.signature):
            raise Violation("bad signature on the pass")
        for record in self.records:
            before = record.before
            try:
                after = run_move(programs[before.setup.program], channel, before, record.move)
                if after == record.after:
                    continue
                fault = "was signed with the wrong result"
            except IllegalMove as error:
                fault = f"breaks the rules: {error}"
            evidence = Slash(message.epoch, record, message.state_hash, seal)
            raise FalseMove(f"move {before.moves + 1} {fault}", evidence)
        # Only now, so that a bad request cannot shield a false move from being slashed.
        for request in requests:
            self.request(request, programs, limits)
        state = self.state()
        if sha256(state.encode()).digest() != message.state_hash:
            raise Violation("the signed state is not what the actions lead to")
        return SignedState(state, seal), signed

    def take_moves(self, actions: Sequence[Action], limits: Limits) -> list[Request]:
        """At their word, so that the signature on a false one can be checked. Gives the rest."""
        requests: list[Request] = []
        if len(actions) > limits.max_moves_per_pass + MAX_REQUESTS_PER_PASS:
            raise Violation("the pass holds too many actions")
        for action in actions:
            if not isinstance(action, Move):
                requests.append(action)
                continue
            if requests:
                raise Violation("moves must come first in a pass")
            before = self._senders_turn(action.game)
            result = (before.moves + 1, action.turn, action.share_a, action.state)
            self.move(MoveRecord(before, action.move, GameState(before.setup, *result)))
        if len(self.records) > limits.max_moves_per_pass:
            raise Violation(f"a pass holds at most {limits.max_moves_per_pass} moves")
        return requests

    def _senders_turn(self, number: int) -> GameState:
        game = self.games.get(number)
        if game is None or game.turn != self.sender:
            raise Violation(f"it is not the sender's turn in game {number}")
        return game

    def _pay_out(self, game: GameState) -> None:
        del self.games[game.setup.number]
        share_a, share_b = game.shares
        self.balances = self.balances[0] + share_a, self.balances[1] + share_b

    def _proposal(self, number: int) -> Propose:
        if number not in self.book.proposals:
            raise Violation(f"there is no proposal {number}")
        return self.book.proposals[number]

    def _forget(self, number: int) -> None:
        rest = {key: each for key, each in self.book.proposals.items() if key != number}
        self.book = Book(rest, self.book.next_numbers)

    def _propose(self, propose: Propose, limits: Limits) -> None:
        first, next_numbers = propose.number, list(self.book.next_numbers)
        if first % 2 != self.sender or first < next_numbers[self.sender]:
            raise Violation(f"game number {first} is not the sender's to use")
        for index, game in enumerate(propose.games):
            fresh = game.moves == 0 and game.turn != OVER and game.share_a <= game.setup.pot
            if not fresh or game.setup.number != first + 2 * index:
                raise Violation("a proposed game is malformed")
        proposals = {**self.book.proposals, first: propose}
        senders = [each for number, each in proposals.items() if number % 2 == self.sender]
        if sum(len(each.games) for each in senders) > limits.max_games:
            raise Violation(f"at most {limits.max_games} games may be on offer")
        if len(encode(senders)) > 2 * limits.max_state_bytes:
            raise Violation("the games on offer are too large")
        next_numbers[self.sender] = first + 2 * len(propose.games)
        self.book = Book(proposals, (next_numbers[0], next_numbers[1]))

    def _start(self, propose: Propose, programs: Mapping[bytes, Program], limits: Limits) -> None:
        if propose.number % 2 == self.sender:
            raise Violation("a proposal cannot be accepted by its own maker")
        balances = self.balances[0] - propose.stakes[0], self.balances[1] - propose.stakes[1]
        if min(balances) < 0:
            raise Violation("the balances do not cover the stakes")
        check_room([*self.games.values(), *propose.games], programs, limits)
        self.balances = balances
        self.games.update((game.setup.number, game) for game in propose.games)


def link(previous: bytes, requests: Sequence[Request]) -> bytes:
    """What ties a pass to the one before, and to those of its actions that are not moves."""
    return sha256(previous + encode(requests)).digest() if requests else previous


def check_room(games: list[GameState], programs: Mapping[bytes, Program], limits: Limits) -> None:
    """Counts each game at its largest, so that no later move can outgrow what a dispute holds."""
    if len(games) > limits.max_games:
        raise Violation(f"a channel holds at most {limits.max_games} games at once")
    largest = EMPTY_STATE_SIZE + sum(
        game_size(len(game.setup.terms), programs[game.setup.program].max_state_size)
        for game in games
    )
    if largest > limits.max_state_bytes:
        raise Violation(f"the games could outgrow the limit of {limits.max_state_bytes} bytes")
