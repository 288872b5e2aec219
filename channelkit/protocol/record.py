"""All that a player must remember of a channel. Its size does not grow with the moves made."""

from enum import Enum

from msgspec import Struct

from channelkit.backend import ChannelState, ChannelTerms, GameState, MoveRecord, SignedState
from channelkit.backend.submissions import Slash
from channelkit.protocol.batch import Book
from channelkit.protocol.messages import Pass, Propose, Request


class Ending(Enum):
    COOPERATIVE = "cooperative"
    SLASH = "slash"
    TIMEOUT = "timeout"
    ONCHAIN = "onchain"
    UNFUNDED = "unfunded"


class Settlement(Struct, frozen=True):
    """How a channel ended, as read back from the chain."""

    payouts: tuple[int, int]
    ended: Ending
    transactions: int


class Playing(Struct):
    """A live game."""

    game: GameState
    """After our own moves, sent or not."""
    match: int
    confirmed: bool
    """Whether we could bring the game to the chain alone. Until then we say nothing in it."""
    secrets: dict[str, bytes] = {}
    resigned: bool = False

    def __repr__(self) -> str:
        return f"Playing({self.game!r})"


class MatchRecord(Struct):
    """A group that we proposed or accepted."""

    propose: Propose
    bot: str | None = None
    results: dict[int, GameState] = {}

    @property
    def finished(self) -> bool:
        return len(self.results) == len(self.propose.games)


class LatePass(Struct, frozen=True):
    """A valid pass that came after we had stopped. It counts only if the chain adopts it."""

    message: Pass
    signed: SignedState


class ChannelRecord(Struct, kw_only=True, omit_defaults=True):
    terms: ChannelTerms
    me: int
    secret: bytes
    our_endorsement: bytes = b""
    their_endorsement: bytes | None = None
    funded: bool = False

    epoch: int = 0
    top: ChannelState
    """The newest state, whoever signed it. Its sequence number says who holds the potato."""
    digest: bytes
    """What was signed for `top`; the next pass links to it."""
    held: SignedState
    """The newest state that we could open a dispute with."""
    last_pass: bytes = b""
    book: Book = Book()
    next_number: int = 0
    programs: dict[bytes, bytes] = {}
    """The id of the program behind each commitment."""

    games: dict[int, Playing] = {}
    matches: dict[int, MatchRecord] = {}
    requests: list[Request] = []
    unsent: list[MoveRecord] = []
    unacknowledged: list[MoveRecord] = []
    """Moves that the opponent has seen but not signed. On chain they are replayed unchanged."""
    awaits_confirmation: bool = False

    closing: bool = False
    our_close: bytes = b""
    their_close: bytes = b""

    stopped: bool = False
    """We sign no further state in this epoch."""
    no_resume: bool = False
    violated: bool = False
    behind: bool = False
    """This record was restored from an old copy."""
    insists: bool = False
    """The player knows that, and would rather have an old state than wait for the opponent."""
    late: LatePass | None = None
    accusation: Slash | None = None
    resuming: ChannelState | None = None
    our_resume: bytes = b""
    their_resume: bytes = b""
    resumes: int = 0
    opponent_moved: bool = False
    """Since the last resume."""
    refereed: bool = False
    """A disputed state stands for good."""
    settlement: Settlement | None = None

    @property
    def newest_held(self) -> SignedState:
        return self.late.signed if self.late else self.held

    @property
    def newest(self) -> ChannelState:
        return self.late.signed.state if self.late else self.top

    def __repr__(self) -> str:
        return f"ChannelRecord({self.terms.id.hex()}, seat {'ab'[self.me]})"


def new_record(terms: ChannelTerms, me: int, secret: bytes, endorsement: bytes) -> ChannelRecord:
    return ChannelRecord(
        terms=terms,
        me=me,
        secret=secret,
        our_endorsement=endorsement,
        top=terms.first_state,
        digest=terms.id,
        held=SignedState(terms.first_state, None),
        next_number=me,
    )
