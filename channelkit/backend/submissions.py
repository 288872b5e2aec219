"""Everything that a player can ask of a chain.

Where a player has a choice (`Close`, `Open`, `Answer`, `Resume`, `Move`, `Slash`), the backend adds
the submitter's own signature over the kind, channel, epoch and full content. The rest only do what
the chain's state already dictates, so anyone may send them.
"""

from msgspec import Struct

from channelkit.backend.signed import (
    U32,
    Amount,
    Blob,
    ChannelState,
    GameState,
    Hash,
    MoveRecord,
    Seal,
    Signature,
    SignedState,
)


class _Submission(Struct, frozen=True, array_like=True, tag=True):
    pass


class Fund(_Submission, frozen=True):
    """Deposit our part, before the funding deadline."""

    endorsements: tuple[Blob, Blob]
    """What `Account.endorse` gave each seat."""


class Refund(_Submission, frozen=True):
    """Return the deposits of a channel that was not fully funded by its deadline."""


class Close(_Submission, frozen=True):
    """Pay out a live channel at balances that both players signed."""

    epoch: U32
    link: Hash
    balances: tuple[Amount, Amount]
    their_signature: Signature


class Open(_Submission, frozen=True):
    """Start a dispute with a state that the opponent signed, or with the epoch's first."""

    epoch: U32
    signed: SignedState


class Answer(_Submission, frozen=True):
    """End the opponent's dispute with a later state that they signed."""

    epoch: U32
    signed: SignedState


class Resume(_Submission, frozen=True):
    """Call off a dispute, and make `state` the first of the next epoch."""

    epoch: U32
    state: ChannelState
    their_signature: Signature


class Finalize(_Submission, frozen=True):
    """Let an unanswered state stand, once the dispute's deadline has passed."""


class Move(_Submission, frozen=True):
    """Have the referee run our move, if the game is still at `before`."""

    epoch: U32
    before: GameState
    move: Blob


class Timeout(_Submission, frozen=True):
    """End a game whose mover, or whose accused, let the deadline pass."""

    game: U32


class Slash(_Submission, frozen=True):
    """Publish a move that the opponent signed and that the rules do not bear out."""

    epoch: U32
    record: MoveRecord
    state_hash: Hash
    seal: Seal


class Defend(_Submission, frozen=True):
    """Run an accused move on chain. If it reaches the signed result, the accuser loses the pot."""

    record: MoveRecord


class Withdraw(_Submission, frozen=True):
    """Send what the channel owes us to our payout address."""


Submission = (
    Fund
    | Refund
    | Close
    | Open
    | Answer
    | Resume
    | Finalize
    | Move
    | Timeout
    | Slash
    | Defend
    | Withdraw
)
