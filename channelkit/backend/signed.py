"""What players sign and chains check: flat big-endian bytes, one encoding per value."""

from enum import IntEnum
from functools import cached_property
from hashlib import sha256
from struct import Struct as Layout
from typing import Annotated, Final

from msgspec import Meta, Struct

from channelkit.errors import BackendError

PROTOCOL_VERSION: Final = 1
MAX_AMOUNT: Final = 2**64 - 1
OVER: Final = 2
"""The `turn` of a finished game; 0 and 1 are the seats."""

# msgpack carries nothing above 2**64 - 1, so an amount needs no upper bound here.
Amount = Annotated[int, Meta(ge=0)]
U32 = Annotated[int, Meta(ge=0, lt=2**32)]
Turn = Annotated[int, Meta(ge=0, le=OVER)]
Hash = Annotated[bytes, Meta(min_length=32, max_length=32)]
Blob = Annotated[bytes, Meta(max_length=2**16 - 1)]
Signature = Annotated[bytes, Meta(max_length=128)]

_TAG = Layout(">B32sI")
_TIMES = Layout(">IQ")
_SETUP = Layout(">I32sQQIH")
_POSITION = Layout(">IBQH")
_STATE = Layout(">QQQ")


class Kind(IntEnum):
    """The first byte of every signed message, so that none can pass for another."""

    OPENING = 0
    STATE = 1
    CLOSE = 2
    RESUME = 3
    OPEN = 4
    ANSWER = 5
    MOVE = 6
    SLASH = 7
    FUND = 8
    TRANSCRIPT = 9
    VOUCH = 10


def tag(kind: Kind, channel: bytes, epoch: int) -> bytes:
    """The channel id stands for the version, backend, network, contract and asset too."""
    return _TAG.pack(kind, channel, epoch)


def digest(kind: Kind, channel: bytes, epoch: int, body: bytes = b"") -> bytes:
    return sha256(_TAG.pack(kind, channel, epoch) + body).digest()


def sized(data: bytes) -> bytes:
    return len(data).to_bytes(2) + data


class Domain(Struct, frozen=True, array_like=True):
    """Where a channel lives. A signature made for one domain means nothing in another."""

    backend: Annotated[str, Meta(max_length=64)]
    network: Blob
    contract: Blob
    asset: Blob


class Party(Struct, frozen=True, array_like=True):
    key: Blob
    payout: Blob
    deposit: Amount
    note: Blob = b""
    """What the backend needs to know of this player's funding, such as the coins to spend."""


class ChannelTerms(Struct, frozen=True, array_like=True, dict=True):
    domain: Domain
    parties: tuple[Party, Party]
    dispute_timeout: U32
    funding_deadline: Amount

    def encode(self) -> bytes:
        domain = self.domain
        place = (domain.backend.encode(), domain.network, domain.contract, domain.asset)
        parties = (
            sized(party.key) + sized(party.payout) + party.deposit.to_bytes(8) + sized(party.note)
            for party in self.parties
        )
        times = _TIMES.pack(self.dispute_timeout, self.funding_deadline)
        prefix = b"channelkit" + bytes([PROTOCOL_VERSION])
        return b"".join((prefix, *map(sized, place), *parties, times))

    @cached_property
    def id(self) -> bytes:
        return sha256(self.encode()).digest()

    @property
    def deposits(self) -> tuple[int, int]:
        return self.parties[0].deposit, self.parties[1].deposit

    @property
    def first_state(self) -> "ChannelState":
        return ChannelState(0, self.deposits, ())


class GameSetup(Struct, frozen=True, array_like=True, dict=True):
    """The part of a game that never changes."""

    number: U32
    program: Hash
    """The backend's commitment to the code that it will run."""
    stakes: tuple[Amount, Amount]
    move_timeout: U32
    terms: Blob

    @cached_property
    def encoded(self) -> bytes:
        fields = (self.number, self.program, *self.stakes, self.move_timeout, len(self.terms))
        return _SETUP.pack(*fields) + self.terms

    @property
    def pot(self) -> int:
        return self.stakes[0] + self.stakes[1]


class GameState(Struct, frozen=True, array_like=True, gc=False):
    """One game at one position."""

    setup: GameSetup
    moves: U32
    turn: Turn
    share_a: Amount
    """Seat a's part of the pot: at the end, or if the player to move times out."""
    state: Blob

    def position(self) -> bytes:
        return _POSITION.pack(self.moves, self.turn, self.share_a, len(self.state)) + self.state

    def encode(self) -> bytes:
        return self.setup.encoded + self.position()

    @property
    def shares(self) -> tuple[int, int]:
        return self.share_a, self.setup.pot - self.share_a


class MoveRecord(Struct, frozen=True, array_like=True, gc=False):
    """A move with all that a referee needs to judge it. The mover is `before.turn`."""

    before: GameState
    move: Blob
    after: GameState

    def encode(self) -> bytes:
        before, move = self.before, self.move
        start = before.setup.encoded + before.position()
        return start + len(move).to_bytes(2) + move + self.after.position()


class ChannelState(Struct, frozen=True, array_like=True, gc=False):
    sequence: Amount
    balances: tuple[Amount, Amount]
    games: tuple[GameState, ...]

    def encode(self) -> bytes:
        balance_a, balance_b = self.balances
        parts = [_STATE.pack(self.sequence, balance_a, balance_b)]
        for game in self.games:
            parts += game.setup.encoded, game.position()
        return b"".join(parts)

    def hash(self) -> bytes:
        return sha256(self.encode()).digest()

    @property
    def total(self) -> int:
        return sum(self.balances) + sum(game.setup.pot for game in self.games)


class Seal(Struct, frozen=True, array_like=True, gc=False):
    """The signature on a pass, with all that it covers besides the state's hash."""

    link: Hash
    """Ties the pass to everything before it. Chains treat it as opaque."""
    record_hashes: Blob
    """The SHA-256 of each move record in the pass, joined."""
    signature: Signature

    def body(self, state_hash: bytes) -> bytes:
        return self.link + state_hash + self.record_hashes


class SignedState(Struct, frozen=True, array_like=True, gc=False):
    state: ChannelState
    seal: Seal | None
    """None for the first state of an epoch, which the chain already knows."""


def close_body(link: bytes, balances: tuple[int, int]) -> bytes:
    return link + balances[0].to_bytes(8) + balances[1].to_bytes(8)


def game_size(terms_size: int, state_size: int) -> int:
    """The bytes that one game adds to an encoded channel state."""
    return _SETUP.size + terms_size + _POSITION.size + state_size


EMPTY_STATE_SIZE: Final = _STATE.size


class Reader:
    """Reads back the encodings above, for backends that find them on a chain."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset = 0

    def take(self, size: int) -> bytes:
        if self._offset + size > len(self._data):
            raise BackendError("the chain gave a truncated state")
        self._offset += size
        return self._data[self._offset - size : self._offset]

    def setup(self) -> GameSetup:
        number, program, stake_a, stake_b, timeout, size = _SETUP.unpack(self.take(_SETUP.size))
        return GameSetup(number, program, (stake_a, stake_b), timeout, self.take(size))

    def position(self, setup: GameSetup) -> GameState:
        moves, turn, share_a, size = _POSITION.unpack(self.take(_POSITION.size))
        return GameState(setup, moves, turn, share_a, self.take(size))

    def game(self) -> GameState:
        return self.position(self.setup())

    def record(self) -> MoveRecord:
        before = self.game()
        move = self.take(int.from_bytes(self.take(2)))
        return MoveRecord(before, move, self.position(before.setup))

    def state(self) -> ChannelState:
        sequence, balance_a, balance_b = _STATE.unpack(self.take(_STATE.size))
        games = []
        while self._offset < len(self._data):
            games.append(self.game())
        return ChannelState(sequence, (balance_a, balance_b), tuple(games))
