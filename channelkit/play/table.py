"""One game, as its player sees it."""

from collections.abc import Callable, Sequence
from random import Random, SystemRandom
from typing import TYPE_CHECKING, Any, Final

from channelkit.backend import OVER, GameState, MoveRecord
from channelkit.errors import ChannelkitError, UsageError
from channelkit.play import events
from channelkit.protocol.messages import MAX_ADVICE_BYTES
from channelkit.protocol.record import Playing
from channelkit.rules import Context, Player
from channelkit.seat import Bot, Seat

if TYPE_CHECKING:
    from channelkit.play.match import Match
    from channelkit.play.participant import Participant

Chooser = Callable[[Any, Sequence[Any]], Any]

MAX_ADVICE_PER_POSITION: Final = 8
_PLAYERS: Final = (Player.A, Player.B)
_UNDECODED: Final = object()
# Money rides on a bot's choices, so by default the opponent cannot learn to predict them.
_UNSEEDED: Final = SystemRandom()


class _BrokenSeat(Seat[Any, Any]):
    """Stands in for a Seat that could not be built: it offers no choice."""

    def choices(self, state: Any) -> Sequence[Any]:
        return ()


class Table:
    def __init__(self, participant: "Participant", match: "Match", playing: Playing) -> None:
        rules, setup = match.deal.rules, playing.game.setup
        self.match = match
        self.number = setup.number
        self.me = participant.me
        self.position: GameState = playing.game
        terms = rules.terms.decode(setup.terms)
        channel, lacks = participant.record.terms.id, participant.backend.lacks
        self.game = rules.bind(Context(channel, setup.number, setup.stakes, terms, lacks))
        self.game.move_number = playing.game.moves
        self.error: Exception | None = None
        """What the Seat or the bot last raised."""
        self._participant = participant
        self._session = participant.session
        self._playing = playing
        self._rules = rules
        self._bot: Chooser | None = None
        sitting_down = (rules, self.game, self.me, playing.secrets, participant.entropy)
        try:
            self.seat = participant.seat_class(rules.game)(*sitting_down)
        except Exception as error:
            self.seat = _BrokenSeat(*sitting_down)
            self._fault(error)
        seat = type(self.seat)
        self._state: Any = _UNDECODED
        self._observes = seat.observe is not Seat.observe
        self.advises = seat.advise is not Seat.advise
        self._advice_sent: bytes | None = None
        self._advice_heard = (-1, 0)
        self._announced = -1
        self._deadline = (-1, 0)

    @property
    def state(self) -> Any:
        """The public state."""
        if self._state is _UNDECODED:
            self._state = self._rules.state.decode(self.position.state)
        return self._state

    @property
    def view(self) -> Any:
        return self.seat.view(self.state)

    @property
    def choices(self) -> Sequence[Any]:
        return self.seat.choices(self.state) if self.my_turn else ()

    @property
    def over(self) -> bool:
        return self.position.turn == OVER

    @property
    def mover(self) -> Player | None:
        return None if self.over else _PLAYERS[self.position.turn]

    @property
    def my_turn(self) -> bool:
        """Whether `choose` would be taken now."""
        return not self.over and self._session.may_move(self._playing)

    @property
    def seconds_left(self) -> int:
        """On the mover's clock, as of our last look at the chain."""
        moves, deadline = self._deadline
        if moves != self.position.moves:
            return self.position.setup.move_timeout
        return max(0, deadline - self._session.clock.now)

    async def turn(self) -> bool:
        """Wait for our turn. False once the game is over."""
        await self._participant.driver.until(lambda: self.over or self.my_turn)
        return not self.over

    def choose(self, choice: Any) -> None:
        """Raises IllegalMove with the rule's own message; then nothing has changed or been sent."""
        self._check_turn()
        secrets = self.seat.secrets
        kept = secrets.copy()
        try:
            self._play(self.seat.move(self.state, choice))
        except Exception:
            secrets.clear()
            secrets.update(kept)
            raise
        self._participant.driver.step()

    def resign(self) -> None:
        """Give up, for what a timeout would pay. Only the player to move may."""
        self._check_turn()
        concession = self.seat.concede(self.state)
        if concession is None:
            self._session.resign(self._playing)
        else:
            self._play(concession)
        self._participant.driver.step()

    def _check_turn(self) -> None:
        if not self.my_turn:
            raise UsageError("the game is over" if self.over else "it is not your turn")

    # The rest is for the participant that owns the table.

    def set_bot(self, bot: type[Bot] | Chooser | None) -> None:
        self.error = self.error if isinstance(self.seat, _BrokenSeat) else None
        self._bot = self.chooser(bot)
        self._participant.due[self.number] = self

    def chooser(self, bot: type[Bot] | Chooser | None) -> Chooser | None:
        if not isinstance(bot, type):
            return bot
        seed = self._participant.options.seed
        random = _UNSEEDED if seed is None else Random(f"{seed} {self.me.name} {self.number}")
        try:
            chooser: Chooser = bot(self.game, self.me, random).choose
        except Exception as error:
            self._fault(error)
            return None
        return chooser

    def drive(self, bot: Chooser | None = None) -> None:
        """Make every move that needs no person."""
        seat, may_move, playing = self.seat, self._session.may_move, self._playing
        bot = bot or self._bot
        while self.position.turn != OVER and may_move(playing):
            kept = seat.secrets.copy()
            try:
                if self.advises:
                    self._send_advice()
                    kept = seat.secrets.copy()
                state = self.state
                move = seat.forced(state)
                if move is None:
                    if bot is None:
                        break
                    move = seat.move(state, bot(seat.view(state), seat.choices(state)))
                self._play(move)
            except Exception as error:
                seat.secrets.clear()
                seat.secrets.update(kept)
                self._fault(error)
                break
        else:
            return
        if self._announced != self.position.moves:
            self._announced = self.position.moves
            self._participant.emit(events.YourTurn(self))

    def _play(self, move: Any) -> None:
        self._participant.play(self, self._playing, self._rules.move.encode(move))

    def start_afresh(self) -> None:
        """After an interruption, advice and whose turn it is bear repeating."""
        self._advice_sent = None
        self._announced = -1

    def advise(self) -> None:
        if not self.over:
            self._guarded(self._send_advice)

    def _send_advice(self) -> None:
        # Held back behind our own unsent moves, so that it does not overtake them.
        if self._session.record.unsent:
            self._participant.advice_waits = True
        elif self._session.may_speak(self._playing):
            advice = self.seat.advise(self.state)
            if advice is not None and advice != self._advice_sent:
                if len(advice) > MAX_ADVICE_BYTES:
                    raise UsageError(f"advice is limited to {MAX_ADVICE_BYTES} bytes")
                self._advice_sent = advice
                self._session.advise(self._playing, advice)

    def hear(self, advice: bytes) -> None:
        moves, count = self._advice_heard
        count = count + 1 if moves == self.position.moves else 1
        self._advice_heard = (self.position.moves, count)
        if count <= MAX_ADVICE_PER_POSITION:
            self._guarded(lambda: self.seat.hear(self.state, advice), ignore=ChannelkitError)
            self._participant.emit(events.Advised(self))

    def moved(self, record: MoveRecord) -> None:
        if not (self._observes or self._participant.listening):
            self.place(record.after)
            return
        mover = _PLAYERS[record.before.turn]

        def tell() -> None:
            move = self._rules.move.decode(record.move)
            if self._observes:
                self.seat.observe(self.state, move, mover)
            self.place(record.after)
            self._participant.emit(events.Moved(self, mover, move, self.state))

        self._guarded(tell)
        if self.position is not record.after:
            self.place(record.after)

    def place(self, position: GameState) -> None:
        self.position = position
        self.game.move_number = position.moves
        self._state = _UNDECODED

    def set_deadline(self, deadline: int | None) -> None:
        """The referee's, or with None our own count from when we first saw this position."""
        if deadline is not None:
            self._deadline = (self.position.moves, deadline)
        elif self._deadline[0] != self.position.moves:
            self._deadline = (self.position.moves, self._session.clock.now + self.seconds_left)

    def _guarded(self, call: Callable[[], None], ignore: type[Exception] | tuple[()] = ()) -> None:
        try:
            call()
        except ignore:
            pass
        except Exception as error:
            self._fault(error)

    def _fault(self, error: Exception) -> None:
        """An author's bug must not stop the client that is guarding the money."""
        if self.error is None:
            self._participant.emit(events.Faulted(self, error))
        self.error = error
