"""Two sessions on one ledger, stepped by hand, with Tally for a game."""

from collections import deque
from contextlib import suppress
from hashlib import sha256

from msgspec import msgpack

from channelkit.backend import (
    ChannelTerms,
    GameSetup,
    GameState,
    Kind,
    Party,
    Submitter,
    digest,
)
from channelkit.errors import Rejected
from channelkit.protocol import messages as wire
from channelkit.protocol.batch import Batch, link
from channelkit.protocol.record import ChannelRecord, new_record
from channelkit.protocol.session import Session
from channelkit.testing.conformance.tally import PROGRAM, add, opening
from channelkit_backends.local import Ledger, LocalBackend
from channelkit_backends.local.ledger import address_of
from channelkit_backends.local.transactions import make_transaction

DEPOSIT = 1_000
TIMEOUT = 30
MOVE_TIMEOUT = 60
START = 1_000_000
SECRETS = (bytes([1]) * 32, bytes([2]) * 32)
ACCOUNTS = [LocalBackend.scheme.signer(bytes([n]) * 32) for n in (3, 4)]


def proposal(first, count=1, stake=50, target=10):
    terms, turn, share_a, state = opening((stake, stake), target)
    setups = [
        GameSetup(first + 2 * index, PROGRAM.id, (stake, stake), MOVE_TIMEOUT, terms)
        for index in range(count)
    ]
    games = tuple(GameState(setup, 0, turn, share_a, state) for setup in setups)
    return wire.Propose("tally", PROGRAM.id, terms, stake, games)


class Ear:
    """A listener that writes down all it hears."""

    def __init__(self):
        self.heard = []

    def __getattr__(self, name):
        return lambda *details: self.heard.append((name, *details))

    def of(self, name):
        return [details for kind, *details in self.heard if kind == name]


class End:
    def __init__(self, pair, record):
        self.pair = pair
        self.me = record.me
        self.ear = Ear()
        self.outbox = deque()
        self.sent = []
        self.submitted = []
        self.online = True
        self.load(msgpack.encode(record))
        self.session.learn(PROGRAM.id, PROGRAM)

    def load(self, saved):
        self.saved = saved
        self.record = msgpack.decode(saved, type=ChannelRecord)
        self.session = Session(self.record, LocalBackend, {PROGRAM.id: PROGRAM}, self.ear)
        self.context = self.session.context

    def flush(self):
        self.session.flush()
        context = self.context
        if context.changed:
            self.saved, context.changed = msgpack.encode(self.record), False
        self.outbox += context.frames
        self.sent += map(wire.decode, context.frames)
        for submission, _ in context.submissions:
            self.submitted.append(submission)
            with suppress(Rejected):
                self.submit(submission)
        context.frames.clear()
        context.submissions.clear()

    def submit(self, submission):
        by = Submitter(self.record.terms, self.me, self.context.signer, {PROGRAM.id: PROGRAM})
        transaction = make_transaction(by, submission, ACCOUNTS[self.me])
        self.pair.ledger.submit(msgpack.encode(transaction))

    def look(self):
        self.session.observe(self.pair.ledger.observe(self.record.terms.id), self.pair.now)
        self.flush()

    def receive(self, message):
        self.session.receive(message if isinstance(message, bytes) else wire.encode(message))
        self.flush()

    def add(self, amount, game=0):
        playing = self.record.games[game]
        assert self.session.may_move(playing)
        self.session.play(self.session.judge(playing, add(amount)))

    def move(self, amount, game=0):
        """A move as a pass carries it, without making it."""
        after = self.session.judge(self.record.games[game], add(amount)).after
        return wire.Move(game, add(amount), after.turn, after.share_a, after.state)

    def forge(self, *actions, claimed=None):
        """A pass with a true signature, whose moves are not checked and which is not recorded."""
        record = self.record
        batch = Batch(record.top, record.book, self.me)
        with suppress(wire.Violation):
            for request in batch.take_moves(actions, self.context.limits):
                batch.request(request, self.context.programs, self.context.limits)
        requests = [action for action in actions if not isinstance(action, wire.Move)]
        state_hash = sha256((claimed or batch.state()).encode()).digest()
        body = link(record.digest, requests) + state_hash + batch.record_hashes()
        message = digest(Kind.STATE, record.terms.id, record.epoch, body)
        signature = self.context.signer.sign(message)
        return wire.Pass(record.epoch, batch.sequence, actions, state_hash, signature)

    def passes(self):
        return [message for message in self.sent if isinstance(message, wire.Pass)]

    def kinds_submitted(self):
        return [type(submission).__name__ for submission in self.submitted]


class Pair:
    def __init__(self, network=b"test", finality=0):
        self.now = START
        self.ledger = Ledger(clock=lambda: self.now, finality_seconds=finality, network=network)
        parties = tuple(
            Party(LocalBackend.scheme.signer(secret).public, address_of(account.public), DEPOSIT)
            for secret, account in zip(SECRETS, ACCOUNTS, strict=True)
        )
        for party in parties:
            self.ledger.faucet(party.payout, DEPOSIT)
        self.terms = ChannelTerms(self.ledger.domain, parties, TIMEOUT, START + 120)
        self.ends = [End(self, new_record(self.terms, me, SECRETS[me], b"")) for me in (0, 1)]
        self.a, self.b = self.ends
        self.linked = False

    @property
    def chain(self):
        return self.ledger.observe(self.terms.id).latest

    def connect(self):
        self.linked = True
        for end in self.ends:
            end.flush()
            end.outbox.clear()
            end.session.connected()
        self.deliver()

    def disconnect(self):
        self.linked = False
        for end in self.ends:
            end.session.disconnected()

    def deliver(self):
        for end in self.ends:
            if end.online:
                end.flush()
        while self.linked and any(end.outbox for end in self.ends):
            for end in self.ends:
                other = self.ends[1 - end.me]
                while end.outbox:
                    frame = end.outbox.popleft()
                    if other.online:
                        other.receive(frame)

    def wait(self, seconds):
        for _ in range(seconds):
            self.now += 1
            for end in self.ends:
                if end.online:
                    end.look()
            self.deliver()

    def open(self):
        self.connect()
        self.wait(8)
        assert self.a.record.funded and self.b.record.funded
        return self

    def start(self, **options):
        """Seat a proposes, and ends up with the potato and the move."""
        self.a.session.request(propose := proposal(0, **options))
        self.deliver()
        self.b.session.request(wire.Accept(propose.number))
        self.deliver()
        if self.a.record.top.sequence % 2:
            self.b.receive(wire.WantPotato(0, self.a.record.top.sequence))
            self.deliver()
        return self

    def play(self, *amounts, game=0):
        for amount in amounts:
            mover = next(end for end in self.ends if end.record.games[game].game.turn == end.me)
            mover.add(amount, game)
            self.deliver()

    def settle(self):
        """Let time pass until every player who is present has been paid."""
        for _ in range(20 * MOVE_TIMEOUT):
            if all(end.record.settlement for end in self.ends if end.online):
                return tuple(self.ledger.balance(party.payout) for party in self.terms.parties)
            self.wait(1)
        raise AssertionError(f"the channel never settled: {self.chain}")
