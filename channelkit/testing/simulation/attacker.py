"""A hostile peer with its real key, every signature it was ever sent, and the miner on its side.

It runs an honest client, which knows how to play any game, and interferes with it.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Final

from msgspec.structs import replace

from channelkit.backend import (
    OVER,
    ChannelState,
    Kind,
    MoveRecord,
    Phase,
    Seal,
    SignedState,
    Submission,
    digest,
)
from channelkit.backend import submissions as ask
from channelkit.errors import IllegalMove
from channelkit.play import events
from channelkit.protocol import messages as wire
from channelkit.protocol.record import ChannelRecord
from channelkit.testing.simulation.chain import Pending
from channelkit.testing.simulation.client import Client, Stage
from channelkit.testing.simulation.player import Player

_FOR_EVER: Final = float("inf")


class Attacker(Client):
    def __init__(self, stage: Stage, record: ChannelRecord, player: Player) -> None:
        super().__init__(stage, record, player)
        world, random = self.world, self.world.random
        self._states: list[tuple[int, SignedState]] = [(0, record.held)]
        self._agreements: list[Submission] = []
        """Closes and resumes that the victim signed."""
        self._copies = [self.saved]
        self._frames: list[bytes] = []
        self._mute_until = self._idle_until = self._blind_until = 0.0
        self._hoards = world.chance(0.4)
        """Whether it keeps the victim's closes and resumes for a moment of its own choosing."""
        self._lies = self._stalls = False
        self._raids_left = 12
        tactics = [
            *(self._fall_silent, self._withhold, self._open_stale, self._open_and_play_on),
            *(self._lie, self._rewind, self._send_rubbish, self._stall, self._raid),
            self._mislead,
        ]
        # Some strike at a time, and some straight after the victim's nth pass.
        self._ambushes: dict[int, Callable[[], None]] = {}
        self._heard = 0
        for tactic in random.choices(tactics, k=random.randint(1, 3)):
            if world.chance(0.8):
                self._ambushes[random.randint(1, 6)] = tactic
            else:
                world.within(random.choice((20, 90)), tactic)
        self.chain.watchers.append(self._chain_changed)
        self.chain.front_runner = lambda: self._raid() if world.chance(0.5) else None

    # Interfering with the client

    def receive(self, frame: bytes) -> None:
        self._heard += isinstance(wire.decode(frame), wire.Pass)
        if tactic := self._ambushes.pop(self._heard, None):
            tactic()
        super().receive(frame)

    def _handle(self, action: Callable[[], None]) -> None:
        with suppress(IllegalMove, KeyError):  # its own Seat may have lost track of its secrets
            super()._handle(action)

    def step(self) -> None:
        self.record.behind = False
        if self._stalls and not self.record.refereed:
            self.participant.due.clear()
        super().step()

    def _observe(self) -> None:
        seen = self.session.seen
        blind = seen and self.world.now < self._blind_until
        self.participant.observe(seen if seen and blind else self.chain.seen, int(self.world.now))

    def _store(self) -> None:
        record = self.record
        self.saved = wire.encode(record)
        self._copies.append(self.saved)
        if self._states[-1] != (record.epoch, record.newest_held):
            self._states.append((record.epoch, record.newest_held))

    def _audit(self, frames: list[bytes], submissions: list[Submission]) -> None:
        pass

    def _draw_crash(self) -> None:
        return None

    def _report(self, event: events.Event) -> None:
        if not (self._stalls and isinstance(event, events.YourTurn)):
            self.player.hear(event)

    def _send(self, frame: bytes) -> None:
        message = wire.decode(frame)
        if self._lies and isinstance(message, wire.Pass) and self.record.unacknowledged:
            forge = self.world.random.choice((self._falsified, self._falsified, self._unsigned))
            self._lies, frame = False, wire.encode(forge(message))
        self._frames.append(frame)
        hoarded = self._hoards and isinstance(message, wire.Resume)
        if self.world.now >= self._mute_until and not hoarded:
            self._transmit(frame)

    def _transmit(self, frame: bytes) -> None:
        self.auditor.overheard(self.me, frame)
        self.link.send(self.me, frame)

    def _submit(self, submission: Submission, attempt: int) -> None:
        agreed = isinstance(submission, ask.Close | ask.Resume)
        if agreed and not attempt:
            self._agreements.append(submission)
        if self.world.now >= self._idle_until and not (agreed and self._hoards) and attempt < 2:
            self._publish(submission)

    def _publish(self, submission: Submission, seat: int | None = None) -> None:
        by = self.submitter if seat is None else replace(self.submitter, me=seat)
        self.chain.submit(Pending(by, submission, hostile=True))

    def _chain_changed(self) -> None:
        """Claims each of the victim's deadlines in the very block in which it passes."""
        world, chain = self.world, self.chain.seen.latest
        claims: list[tuple[int, Submission]] = [
            (view.deadline, ask.Timeout(view.game.setup.number))
            for view in chain.games
            if view.verdict is None
            and (view.accusation.before if view.accusation else view.game).turn != self.me
        ]
        if chain.phase is Phase.DISPUTED:
            claims.append((chain.deadline, ask.Finalize()))

        def claim(submission: Submission) -> Callable[[], None]:
            return lambda: self._publish(submission) if self.chain.seen.latest == chain else None

        for deadline, submission in claims:
            world.after(max(deadline - 0.5 - world.now, 0), claim(submission))
        if world.chance(0.2):
            world.within(world.random.choice((1, 25)), self._raid)
        if world.chance(0.3):  # so that a move undone or never acknowledged is made differently
            self._forget_moves()

    def _forget_moves(self) -> None:
        if self.record.refereed:
            self.record.unacknowledged, self.record.unsent = [], []

    # Tactics

    def _for_a_while(self) -> float:
        return self.world.now + self.world.random.choice((5, 35, 50, _FOR_EVER))

    def _fall_silent(self) -> None:
        self.world.note("attack: silence")
        self._idle_until = self._mute_until = self._for_a_while()
        self._speak_again()

    def _withhold(self) -> None:
        self.world.note("attack: withholding")
        self._mute_until = self._for_a_while()
        self._speak_again()

    def _speak_again(self) -> None:
        if self._mute_until < _FOR_EVER:
            self.world.after(self._mute_until - self.world.now, self.link.drop)

    def _open_stale(self) -> None:
        self.world.note("attack: stale state")
        self._publish(ask.Open(*self.world.random.choice(self._states)))

    def _open_and_play_on(self) -> None:
        self._blind_until = self.world.now + 8
        self.later(8.1, self._observe)
        self._open_stale()

    def _lie(self) -> None:
        self._lies = True

    def _falsified(self, message: wire.Pass) -> wire.Pass:
        """Truly signed, but its first move is illegal or takes the pot."""
        self.world.note("attack: false move")
        before = self.record.unacknowledged[0].before
        move = self.record.unacknowledged[0].move + self.world.random.choice((b"", b"\xff"))
        won = replace(
            before, moves=before.moves + 1, turn=OVER, share_a=0 if self.me else before.setup.pot
        )
        held = self.record.held.state
        balances = held.balances[0] + won.shares[0], held.balances[1] + won.shares[1]
        games = tuple(game for game in held.games if game != before)
        state = ChannelState(message.sequence, balances, games)
        seal = self._seal(
            message.epoch, self._link_after_held(), state, MoveRecord(before, move, won)
        )
        action = wire.Move(before.setup.number, move, OVER, won.share_a, won.state)
        return replace(
            message, actions=(action,), state_hash=state.hash(), signature=seal.signature
        )

    def _unsigned(self, message: wire.Pass) -> wire.Pass:
        self.world.note("attack: bad signature")
        self.world.after(0.001, self._fall_silent)
        return replace(message, signature=self.submitter.signer.sign(bytes(32)))

    def _link_after_held(self) -> bytes:
        record = self.record
        state, seal = record.held.state, record.held.seal
        if seal is None:
            return record.terms.id
        return digest(Kind.STATE, record.terms.id, record.epoch, seal.body(state.hash()))

    def _seal(self, epoch: int, link: bytes, state: ChannelState, *moves: MoveRecord) -> Seal:
        hashes = b"".join(sha256(move.encode()).digest() for move in moves)
        signed = digest(Kind.STATE, self.record.terms.id, epoch, link + state.hash() + hashes)
        return Seal(link, hashes, self.submitter.signer.sign(signed))

    def _rewind(self) -> None:
        """Go back to an earlier record, and so sign another future."""
        self.world.note("attack: rewind")
        self.saved = self.world.random.choice(self._copies[-4:])
        self.running = False
        self.link.drop()
        self.start()

    def _send_rubbish(self) -> None:
        """An old frame again, perhaps damaged."""
        self.world.note("attack: rubbish")
        random = self.world.random
        frame = bytearray(random.choice(self._frames or [b"\xc1"]))
        if self.world.chance(0.7):
            frame[random.randrange(len(frame))] ^= 1 << random.randrange(8)
        self._transmit(bytes(frame))

    def _mislead(self) -> None:
        """Claim to have stopped, or to be elsewhere, and play on all the same."""
        self.world.note("attack: false Sync")
        record, pick = self.record, self.world.random.choice
        position = (record.epoch + pick((0, 0, 0, 1)), record.top.sequence + pick((0, 1, 1, 2)))
        self._transmit(wire.encode(wire.Sync(*position, True, pick((True, False)), record.held)))
        if self.world.chance(0.5):
            self._open_and_play_on()

    def _stall(self) -> None:
        """Never move again off chain, but keep the potato going round."""
        self.world.note("attack: stalling")
        self._stalls = True
        self._juggle()

    def _juggle(self) -> None:
        record = self.record
        if not record.stopped and not self.settled:
            self._transmit(wire.encode(wire.WantPotato(record.epoch, record.top.sequence)))
            self.session.receive(wire.encode(wire.WantPotato(record.epoch, record.top.sequence)))
            self.step()
            self.world.after(9, self._juggle)

    def _raid(self) -> None:
        """Try on the chain anything that its signatures allow, and some things that they do not."""
        if not self._raids_left:
            return
        self._raids_left -= 1
        random, chain = self.world.random, self.chain.seen.latest
        epoch, signed = random.choice(self._states)
        options: list[Callable[[], None]] = [
            partial(self._publish, each) for each in self._agreements
        ]
        if self.chain.published:
            by, submission, _ = random.choice(self.chain.published)
            options.append(partial(self.chain.submit, Pending(by, submission, hostile=True)))
        if chain.phase is Phase.LIVE:
            options.append(partial(self._publish, ask.Open(epoch, signed)))
        elif chain.phase is Phase.DISPUTED:
            options.append(partial(self._publish, ask.Answer(epoch, signed)))
            options += [self._answer_for_the_victim, partial(self._publish, ask.Finalize())]
        elif signed.seal:
            options += [
                partial(self._publish, ask.Slash(epoch, move, signed.state.hash(), signed.seal))
                for node in self.auditor.history.find(signed.state)
                for move in node.moves[:1]
            ]
        if chain.games:
            early = ask.Timeout(random.choice(chain.games).game.setup.number)
            options.append(partial(self._publish, early))
        if options:
            random.choice(options)()

    def _answer_for_the_victim(self) -> None:
        epoch, everything = self.chain.seen.latest.epoch, sum(self.record.terms.deposits)
        state = ChannelState(2**40, (0, everything) if self.me else (everything, 0), ())
        forged = SignedState(state, self._seal(epoch, bytes(32), state))
        self._publish(ask.Answer(epoch, forged), seat=1 - self.me)
