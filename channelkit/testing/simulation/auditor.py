"""What must hold on every run, judged from what leaves each player and what the chain says."""

from collections.abc import Collection
from contextlib import suppress

from channelkit.backend import (
    OVER,
    ChainView,
    ChannelState,
    GameState,
    MoveRecord,
    Phase,
    Submission,
    Verdict,
)
from channelkit.backend import submissions as ask
from channelkit.errors import Violation
from channelkit.play import events
from channelkit.program import Program
from channelkit.protocol import messages as wire
from channelkit.protocol.record import ChannelRecord
from channelkit.testing.simulation.chain import Chain
from channelkit.testing.simulation.history import History
from channelkit.testing.simulation.world import DELAY, DISPUTE_TIMEOUT, MOVE_TIMEOUT, World

_MOST_RESUMES = 3


class Breach(AssertionError):
    """A promise to an honest player was broken."""


def promise(kept: object, breach: str) -> None:
    if not kept:
        raise Breach(breach)


class _Honest:
    """What one honest player has done so far."""

    def __init__(self, first: ChannelState) -> None:
        self.relied_on = first
        """The newest state that the opponent signed and this player took for the truth."""
        self.secured: set[GameState] = set()
        """Positions that the opponent can no longer take back."""
        self.passes: dict[int, wire.Pass] = {}
        self.moves: dict[tuple[int, int], MoveRecord] = {}
        self.stopped_at: dict[int, float] = {}
        self.first_submitted_at: dict[int, float] = {}
        """Both by epoch."""


class Auditor:
    def __init__(
        self, world: World, chain: Chain, program: Program, honest: Collection[int], calm: bool
    ) -> None:
        self.history = History(chain.terms, program)
        self._world = world
        self._chain = chain
        self._calm = calm
        self._honest = {seat: _Honest(chain.terms.first_state) for seat in honest}
        self._standing_since: float | None = None
        chain.watchers.append(self._chain_changed)

    def stored(self, record: ChannelRecord) -> None:
        player, held = self._honest[record.me], record.held.state
        if record.stopped:
            player.stopped_at.setdefault(record.epoch, self._world.now)
        if held != player.relied_on:
            promise(self.history.find(held), "accepted a state that the rules do not bear out")
            theirs = held.sequence % 2 == record.me
            promise(
                theirs or self._chain.seen.final.epoch >= record.epoch > 0,
                "relied on a state that the opponent never signed",
            )
            player.relied_on = held
            player.secured.update(held.games)

    def emitted(
        self, record: ChannelRecord, frames: list[bytes], submissions: list[Submission]
    ) -> None:
        player, now = self._honest[record.me], self._world.now
        messages = list(map(wire.decode, frames))
        for message in messages:
            self._world.trace(
                "ab"[record.me], "sends", type(message).__name__, getattr(message, "sequence", "")
            )
            if isinstance(message, wire.Pass):
                self._signed(player, record.me, message)
            elif isinstance(message, wire.Close | wire.Resume):
                player.stopped_at.setdefault(message.epoch, now)
        for message in messages:
            if isinstance(message, wire.Advice) and message.game in record.games:
                unsent = (move.before for move in record.unsent)
                ours = (game for game in unsent if game.setup.number == message.game)
                position = next(ours, record.games[message.game].game)
                promise(position in player.secured, "a secret left early, as advice")
        for submission in submissions:
            if isinstance(submission, ask.Open | ask.Answer | ask.Close):
                player.first_submitted_at.setdefault(submission.epoch, now)
            if isinstance(submission, ask.Open | ask.Answer):
                promise(not self._calm, "two honest, connected players disputed")
                player.stopped_at.setdefault(submission.epoch, now)
            elif isinstance(submission, ask.Move):
                before, move = submission.before, submission.move
                self._moved(player, MoveRecord(before, move, self.history.after(before, move)))

    def overheard(self, sender: int, frame: bytes) -> None:
        """What a hostile player sends is history too, where the rules bear it out."""
        with suppress(Violation):
            if isinstance(message := wire.decode(frame), wire.Pass):
                self.history.add(message, sender)

    def reported(self, seat: int, event: events.Event) -> None:
        if isinstance(event, events.Faulted):
            raise Breach(f"an honest Seat failed: {event.error!r}") from event.error
        if isinstance(event, events.Started):
            self._world.note("match")
        if isinstance(event, events.Violated):
            self._world.note("violation", event.violation)
            promise(1 - seat not in self._honest, f"an honest peer was accused: {event.violation}")

    def _signed(self, player: _Honest, seat: int, message: wire.Pass) -> None:
        if earlier := player.passes.get(message.sequence):
            promise(earlier == message, "a sequence number was signed twice")
            return
        player.passes[message.sequence] = message
        promise(
            message.epoch not in player.stopped_at or self._stopped_just_now(player, message.epoch),
            "signed a state after stopping",
        )
        promise(message.epoch <= self._chain.seen.final.epoch, "signed before the resume was final")
        promise(
            self._chain.seen.final.phase is not Phase.FUNDING, "signed before the funding was final"
        )
        node = self.history.add(message, seat)
        promise(node, "signed a state that the rules do not bear out")
        assert node
        promise(message.sequence == player.relied_on.sequence + 1, "sent before storing")
        for move in node.moves:
            self._moved(player, move)

    def _stopped_just_now(self, player: _Honest, epoch: int) -> bool:
        """One step may pass the potato and then stop; it is stored before the pass is seen."""
        return player.stopped_at[epoch] == self._world.now

    def _moved(self, player: _Honest, move: MoveRecord) -> None:
        before = move.before
        promise(before in player.secured, "a secret left early, in a move")
        earlier = player.moves.setdefault((before.setup.number, before.moves), move)
        promise(earlier == move, "a move that the opponent had seen was made differently")
        player.secured.add(move.after)
        if move.after.turn == OVER:
            withheld, made = before.shares[before.turn], move.after.shares[before.turn]
            promise(withheld <= made, "the game pays more for timing out than for moving")

    def _chain_changed(self) -> None:
        final = self._chain.seen.final
        for player in self._honest.values():
            player.secured.update(view.game for view in final.games)
        if final.phase in (Phase.SETTLED, Phase.CLOSED) and self._standing_since is None:
            self._standing_since = self._world.now

    def conclude(self, record: ChannelRecord, resigned: Collection[int]) -> None:
        """Once this honest player takes the channel to be over."""
        final, terms = self._chain.seen.final, self._chain.terms
        assert record.settlement
        balances = tuple(self._chain.ledger.balance(party.payout) for party in terms.parties)
        if final.state is None:
            promise(balances[record.me] == terms.deposits[record.me], "a deposit was not returned")
            return
        promise(sum(balances) == sum(terms.deposits), "money was not conserved")
        promise(balances == final.paid == record.settlement.payouts, "payouts were misreported")
        player = self._honest[record.me]
        if final.phase is Phase.CLOSED:
            self._check_close(player, final)
        else:
            self._check_dispute(player, record.me, final, resigned)
        self._check_time(player, final)

    def _check_close(self, player: _Honest, final: ChainView) -> None:
        """The close is at the state that the player relied on, or at their own pass after it."""
        sequence = player.relied_on.sequence
        closed = [ChannelState(each, final.paid, ()) for each in (sequence, sequence + 1)]
        promise(any(self._follows(player, each) for each in closed), "a stale close was paid")

    def _check_dispute(
        self, player: _Honest, seat: int, final: ChainView, resigned: Collection[int]
    ) -> None:
        assert final.state
        promise(self._follows(player, final.state), "a stale or forged state stands")
        due = final.state.balances[seat]
        for view in final.games:
            game, number = view.game, view.game.setup.number
            due += game.shares[seat]
            if view.verdict is Verdict.SLASH:
                promise(game.shares[seat] == game.setup.pot, "an honest player lost a slash")
            elif view.verdict is Verdict.TIMEOUT and number not in resigned:
                waiting = GameState(game.setup, game.moves, seat, game.share_a, game.state)
                promise(waiting not in player.secured, "an honest player was timed out")
        promise(final.paid[seat] == due, "the payout is not what the rules give")

    def _follows(self, player: _Honest, state: ChannelState) -> bool:
        return any(player.relied_on in node.lineage() for node in self.history.find(state))

    def _check_time(self, player: _Honest, final: ChainView) -> None:
        """The bounds that docs/security.md states."""
        assert self._standing_since is not None and final.state
        promise(final.epoch <= _MOST_RESUMES, "a staller was given too many resumes")
        asked = player.first_submitted_at.get(final.epoch, self._standing_since)
        allowed = DISPUTE_TIMEOUT + 3 * DELAY
        promise(self._standing_since <= asked + allowed, "the balances were paid late")
        pairs = zip(final.games, final.state.games, strict=False)
        moves = max((view.game.moves - game.moves for view, game in pairs), default=0)
        allowed = (moves + 2) * (MOVE_TIMEOUT + DELAY)
        promise(self._world.now <= self._standing_since + allowed, "a pot was paid late")
