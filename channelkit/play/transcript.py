"""The transcript format: JSON lines, from the channel's terms to the recorder's signature."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Final

from msgspec import Struct, json, msgpack

from channelkit.backend import (
    ChannelTerms,
    GameState,
    Kind,
    MoveRecord,
    Signer,
    Verdict,
    digest,
)
from channelkit.backend.signed import U32
from channelkit.protocol.messages import Pass
from channelkit.protocol.record import ChannelRecord, Settlement
from channelkit.rules import Player

TRANSCRIPT_VERSION: Final = 1


class _Line(Struct, frozen=True, tag=str.lower, tag_field="line", forbid_unknown_fields=True):
    pass


class Opened(_Line, frozen=True):
    version: int
    recorder: Player
    terms: ChannelTerms


class Passed(_Line, frozen=True):
    message: Pass


class Refereed(_Line, frozen=True):
    """A move made on chain. Here it rests on the rules and on the recorder's word."""

    record: MoveRecord


class Ruled(_Line, frozen=True):
    game: GameState
    verdict: Verdict | None


class Ended(_Line, frozen=True):
    settlement: Settlement | None
    epoch: U32
    their_close: bytes


class Signed(_Line, frozen=True):
    """Over every line above, so that nothing can be cut from the end."""

    signature: str


Entry = Passed | Refereed | Ruled
Line = Opened | Entry | Ended | Signed

encode_line: Final = json.Encoder().encode
_decode_line: Final = json.Decoder(Line).decode


def decode_line(row: bytes) -> Line:
    """Raises DecodeError or ValueError."""
    line: Line = _decode_line(row)
    try:
        msgpack.encode(line)  # amounts rely on its limit of 64 bits, which JSON lacks
    except OverflowError:
        raise ValueError("a number is too large") from None
    return line


def transcript_digest(channel: bytes, lines: Iterable[bytes]) -> bytes:
    return digest(Kind.TRANSCRIPT, channel, 0, sha256(b"\n".join(lines)).digest())


def write_transcript(record: ChannelRecord, entries: Iterable[bytes], signer: Signer) -> bytes:
    lines = [
        encode_line(Opened(TRANSCRIPT_VERSION, Player(record.me), record.terms)),
        *entries,
        encode_line(Ended(record.settlement, record.epoch, record.their_close)),
    ]
    signature = signer.sign(transcript_digest(record.terms.id, lines))
    return b"\n".join([*lines, encode_line(Signed(signature.hex())), b""])
