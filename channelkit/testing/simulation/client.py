"""Performs one participant's effects as the runtime does, and crashes between any two."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec import msgpack

from channelkit.backend import Phase, Submission, Submitter
from channelkit.play import events
from channelkit.play.dealing import Deal, WorstCase
from channelkit.play.participant import Options, Participant
from channelkit.plugins import Catalog
from channelkit.protocol.record import ChannelRecord
from channelkit.testing.simulation.auditor import Auditor
from channelkit.testing.simulation.chain import Chain, Pending
from channelkit.testing.simulation.link import Link
from channelkit.testing.simulation.player import Player
from channelkit.testing.simulation.world import World

_LONGEST_NAP = 5
"""The runtime looks at the chain every second. We skip the looks at which nothing could happen."""

_records = msgpack.Decoder(ChannelRecord)


class Stage(NamedTuple):
    world: World
    chain: Chain
    link: Link
    auditor: Auditor
    deal: Deal


class Client:
    def __init__(self, stage: Stage, record: ChannelRecord, player: Player) -> None:
        self.world, self.chain, self.link, self.auditor, self.deal = stage
        self.me = record.me
        self.name = "ab"[record.me]
        self.player = player
        self.saved = msgpack.encode(record)
        self.running = False
        self.settled = False
        self._life = 0
        self._next_look: float | None = None
        self._crashes_left = 6
        self.chain.watchers.append(lambda: self._look_in(self.world.random.random()))

    def start(self) -> None:
        """Everything is built afresh from what was last saved."""
        record, deal, random = _records.decode(self.saved), self.deal, self.world.random
        self.participant = Participant(
            record,
            deal.backend,
            self,
            programs=dict.fromkeys(record.programs, deal.rules.program),
            catalog=Catalog(deal.rules.game),
            # Another seed each time, so that a move made again would be a different move.
            options=Options(seed=random.getrandbits(32)),
            entropy=random.randbytes,
        )
        self.record, self.session = record, self.participant.session
        context = self.session.context
        self.submitter = Submitter(record.terms, self.me, context.signer, context.programs)
        self.running, self._next_look = True, None
        self._life += 1
        self.player.sit(self.participant, self.later)
        self.look()
        self.link.connect()

    def later(self, seconds: float, action: Callable[[], None]) -> None:
        """Act and then step, unless this process has died by then."""
        life = self._life

        def act() -> None:
            if self._life == life:
                self._handle(action)

        self.world.after(seconds, act)

    def connected(self) -> None:
        self._handle(self.session.connected)

    def disconnected(self) -> None:
        self.session.disconnected()

    def receive(self, frame: bytes) -> None:
        self._handle(partial(self.session.receive, frame))

    def look(self) -> None:
        self._next_look = None
        saved = self.saved
        self._observe()
        self.step()
        if not self.running or self.settled:
            return
        if self.saved is not saved:
            self._look_in(1)
        wake_at, now = self.session.clock.wake_at, self.world.now
        if wake_at is not None:
            self._look_in(max(wake_at - now, 0) + 0.01)
        if self.record.refereed and self.player.bot is None:
            self._look_in(_LONGEST_NAP - now % _LONGEST_NAP + 0.01)

    def _observe(self) -> None:
        self.participant.observe(self.chain.seen, int(self.world.now))

    def _handle(self, action: Callable[[], None]) -> None:
        if not self.running or self.settled:
            return
        if self.session.clock.now < int(self.world.now):
            self._observe()
        action()
        self.step()
        self._look_in(0.9)

    def _look_in(self, seconds: float) -> None:
        moment, life = self.world.now + seconds, self._life
        if self.settled or (self._next_look is not None and self._next_look <= moment):
            return
        self._next_look = moment

        def look() -> None:
            if self.running and (self._life, self._next_look) == (life, moment):
                self.look()

        self.world.after(seconds, look)

    def step(self) -> None:
        if not self.running:
            return
        participant, context = self.participant, self.session.context
        participant.advance()
        frames, context.frames = context.frames, []
        submissions, context.submissions = context.submissions, []
        effects = [partial(self._send, frame) for frame in frames]
        effects += [partial(self._submit, *each) for each in submissions]
        downtime = self._draw_crash() if effects or context.changed else None
        # Storing counts as the first effect.
        done = len(effects) + 1
        if downtime is not None:
            done = self.world.random.randint(0, done)
        if done:
            if context.changed:
                context.changed = False
                self._store()
            self._audit(frames, [submission for submission, _ in submissions])
            for effect in effects[: done - 1]:
                effect()
        if downtime is not None:
            self._crash(downtime)
            return
        self.settled = self.record.settlement is not None
        happened, participant.events = participant.events, []
        for event in happened:
            self._report(event)

    def _store(self) -> None:
        self.saved = msgpack.encode(self.record)
        self.auditor.stored(self.record)

    def _audit(self, frames: list[bytes], submissions: list[Submission]) -> None:
        self.auditor.emitted(self.record, frames, submissions)

    def _send(self, frame: bytes) -> None:
        self.link.send(self.me, frame)

    def _submit(self, submission: Submission, attempt: int) -> None:
        self.chain.submit(Pending(self.submitter, submission, hostile=False), attempt)

    def _report(self, event: events.Event) -> None:
        if isinstance(event, events.News):
            self.world.trace(f"{self.name}:", event.text)
        self.auditor.reported(self.me, event)
        self.player.hear(event)

    def _draw_crash(self) -> float | None:
        world = self.world
        if not self._crashes_left or not world.chance(world.weather.crashes):
            return None
        downtime = world.random.choice((0.1, 0.1, 1.5, 6))
        no_deadline = self.chain.seen.latest.phase is Phase.LIVE and downtime < 1
        return downtime if no_deadline or world.affords_upset(downtime) else None

    def _crash(self, downtime: float) -> None:
        self.world.note("crash", self.name)
        self._crashes_left -= 1
        self.running = False
        self._life += 1
        self.link.drop()
        self.world.after(downtime, self.start)

    async def until(self, condition: Callable[[], bool]) -> None:
        raise AssertionError("a simulated player never waits")

    async def check_reserve(self, worst: WorstCase) -> None:
        """The ledger charges no fees."""
