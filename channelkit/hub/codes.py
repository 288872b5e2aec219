"""An offer's code. The hub files the offer under the code's hash, and need never see the code."""

import hmac
from base64 import b32encode
from os import urandom
from re import fullmatch
from typing import Final

from channelkit.errors import UsageError
from channelkit.transport.invitation import TICKET_BYTES

# Base 32 has no 0, 1 or 8, so these can only be misread letters.
_AS_MEANT: Final = str.maketrans("018", "oib", "-\ufeff'\"")


def new_code() -> str:
    return read_code(b32encode(urandom(10)).decode())


def read_code(typed: str) -> str:
    """Letter case, spaces and dashes do not matter."""
    letters = "".join(typed.split()).lower().translate(_AS_MEANT)
    if not fullmatch("[a-z2-7]{16}", letters):
        raise UsageError("a code is 16 letters and digits, as in abcd-efgh-2345-wxyz")
    return "-".join(letters[start : start + 4] for start in range(0, 16, 4))


def offer_id(code: str) -> str:
    return _derive(code, b"id")[:16].hex()


def ticket(code: str) -> bytes:
    """What a guest shows the host, inside the encrypted link."""
    return _derive(code, b"ticket")[:TICKET_BYTES]


def seal(code: str, offer: bytes) -> str:
    """Shows that an offer was made by somebody who knows its code."""
    return _derive(code, b"seal" + offer).hex()


def _derive(code: str, purpose: bytes) -> bytes:
    return hmac.digest(code.encode(), purpose, "sha256")
