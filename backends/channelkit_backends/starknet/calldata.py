"""The contract's arguments, and the submitter's signature on them (`signatures.cairo`)."""

from collections.abc import Sequence

from channelkit.backend import (
    ChannelTerms,
    Kind,
    Party,
    Seal,
    Signer,
    Submitter,
    close_body,
    digest,
)
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit_backends.starknet import felts
from channelkit_backends.starknet.felts import byte_array, u256

Choice = ask.Close | ask.Resume | ask.Open | ask.Answer | ask.Move | ask.Slash


def of_terms(terms: ChannelTerms) -> list[int]:
    asset = terms.domain.asset
    parties = [felt for party in terms.parties for felt in _party(party)]
    token, unit = int.from_bytes(asset[:32]), int.from_bytes(asset[32:])
    return [*u256(terms.id), token, unit, *parties, terms.dispute_timeout, terms.funding_deadline]


def of_choice(by: Submitter, choice: Choice) -> tuple[str, list[int]]:
    """The entry point for a submission that its sender must sign, and what follows the terms."""
    match choice:
        case ask.Close(epoch, link, balances, theirs):
            message = digest(Kind.CLOSE, by.terms.id, epoch, close_body(link, balances))
            return "close", [*u256(link), *balances, *_both(by, message, theirs)]
        case ask.Resume(epoch, state, theirs):
            message = digest(Kind.RESUME, by.terms.id, epoch, state.hash())
            return "resume", [*byte_array(state.encode()), *_both(by, message, theirs)]
        case ask.Open(epoch, signed):
            option = [0, *_seal(signed.seal)] if signed.seal else [1]
            return "open", _own(by, Kind.OPEN, epoch, byte_array(signed.state.encode()) + option)
        case ask.Answer(epoch, signed):
            if signed.seal is None:
                raise Rejected("an answer must be signed")
            content = byte_array(signed.state.encode()) + _seal(signed.seal)
            return "answer", _own(by, Kind.ANSWER, epoch, content)
        case ask.Move(epoch, before, move):
            content = byte_array(before.encode()) + byte_array(move)
            return "move", _own(by, Kind.MOVE, epoch, content)
        case ask.Slash(epoch, record, state_hash, seal):
            content = byte_array(record.encode()) + u256(state_hash) + _seal(seal)
            return "slash", _own(by, Kind.SLASH, epoch, content)


def sign_submission(
    signer: Signer, kind: Kind, channel: bytes, epoch: int, content: Sequence[int]
) -> bytes:
    return signer.sign(felts.poseidon([kind, *u256(channel), epoch, *content]))


def _party(party: Party) -> list[int]:
    return [*felts.key(party.key), int.from_bytes(party.payout), party.deposit, *u256(party.note)]


def _seal(seal: Seal) -> list[int]:
    joined = seal.record_hashes
    hashes = [felt for at in range(0, len(joined), 32) for felt in u256(joined[at : at + 32])]
    return [*u256(seal.link), len(hashes) // 2, *hashes, *felts.signature(seal.signature)]


def _both(by: Submitter, message: bytes, theirs: bytes) -> list[int]:
    ours = by.signer.sign(message)
    by_a, by_b = (theirs, ours) if by.me else (ours, theirs)
    return felts.signature(by_a) + felts.signature(by_b)


def _own(by: Submitter, kind: Kind, epoch: int, content: list[int]) -> list[int]:
    signature = sign_submission(by.signer, kind, by.terms.id, epoch, content)
    return [by.me, *content, *felts.signature(signature)]
