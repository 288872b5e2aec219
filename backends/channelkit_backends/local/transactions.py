"""The ledger's transactions, and the submitter's signature on each."""

from typing import Annotated

from msgspec import Meta, Struct

from channelkit.backend import (
    ChannelTerms,
    Kind,
    MoveRecord,
    SignedState,
    Signer,
    Submission,
    Submitter,
    close_body,
    digest,
    sized,
)
from channelkit.backend import submissions as ask


class Transaction(Struct, frozen=True, array_like=True):
    terms: ChannelTerms
    seat: Annotated[int, Meta(ge=0, le=1)]
    submission: Submission
    signature: bytes = b""
    payer: bytes = b""
    """The account that a deposit comes from."""
    code: bytes = b""
    """The program, for a submission that runs one."""


def authorised_digest(channel: bytes, seat: int, submission: Submission) -> bytes | None:
    """What the submitter must sign, or None if anyone may send this."""
    match submission:
        case ask.Fund():
            return digest(Kind.FUND, channel, 0, bytes([seat]))
        case ask.Close(epoch, link, balances):
            return digest(Kind.CLOSE, channel, epoch, close_body(link, balances))
        case ask.Resume(epoch, state):
            return digest(Kind.RESUME, channel, epoch, state.hash())
        case ask.Open(epoch, signed):
            return digest(Kind.OPEN, channel, epoch, _content(signed))
        case ask.Answer(epoch, signed):
            return digest(Kind.ANSWER, channel, epoch, _content(signed))
        case ask.Move(epoch, before, move):
            return digest(Kind.MOVE, channel, epoch, before.encode() + sized(move))
        case ask.Slash(epoch, record, state_hash, seal):
            return digest(Kind.SLASH, channel, epoch, record.encode() + seal.body(state_hash))
        case _:
            return None


def _content(signed: SignedState) -> bytes:
    state_hash = signed.state.hash()
    return signed.seal.body(state_hash) if signed.seal else state_hash


def make_transaction(by: Submitter, submission: Submission, account: Signer) -> Transaction:
    """A deposit is signed by the paying account, and all else by the channel key."""
    message = authorised_digest(by.terms.id, by.me, submission)
    signer = account if isinstance(submission, ask.Fund) else by.signer
    signature = signer.sign(message) if message else b""
    match submission:
        case ask.Move(before=game) | ask.Defend(record=MoveRecord(before=game)):
            code = by.programs[game.setup.program].code
        case _:
            code = b""
    return Transaction(by.terms, by.me, submission, signature, account.public, code)
