"""Invitations: where the host is, which key it holds, and a ticket that works once."""

from base64 import b32decode, b32encode
from hashlib import sha256
from struct import Struct as Layout
from typing import Final

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from channelkit.errors import UsageError

FINGERPRINT_BYTES: Final = 16
TICKET_BYTES: Final = 8

_CODE: Final = Layout(f">{FINGERPRINT_BYTES}s{TICKET_BYTES}sI")
_CHECK_BYTES: Final = 2
# Base 32 has no 0, 1 or 8, so these can only be misread letters.
_LOOKALIKES: Final = str.maketrans("018", "oib")


class Invitation(BaseModel):
    """Written `HOST:PORT/CODE`. Letter case and spaces do not matter."""

    model_config = ConfigDict(frozen=True)

    host: str = Field(pattern=r"^[a-z0-9._:-]{1,253}$")
    port: int = Field(ge=1, le=65535)
    fingerprint: bytes
    ticket: bytes = Field(repr=False)
    expires: int
    """In minutes since 1970."""

    def __str__(self) -> str:
        address = f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
        code = _CODE.pack(self.fingerprint, self.ticket, self.expires)
        return f"{address}/{b32encode(code + _check(address, code)).decode().lower()}"

    @classmethod
    def parse(cls, text: str) -> "Invitation":
        address, _, typed = "".join(text.split()).strip("\ufeff'\"").lower().rpartition("/")
        host, _, port = address.rpartition(":")
        try:
            data = b32decode(typed.translate(_LOOKALIKES), casefold=True)
            code, check = data[:-_CHECK_BYTES], data[-_CHECK_BYTES:]
            if len(code) != _CODE.size or check != _check(address, code):
                raise ValueError
            fingerprint, ticket, expires = _CODE.unpack(code)
            fields = {"fingerprint": fingerprint, "ticket": ticket, "expires": expires}
            return cls(host=host.strip("[]"), port=int(port), **fields)
        except (ValueError, ValidationError):
            raise UsageError("this invitation is mistyped or incomplete; copy it again") from None


def _check(address: str, code: bytes) -> bytes:
    return sha256(address.encode() + code).digest()[:_CHECK_BYTES]
