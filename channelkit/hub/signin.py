"""Signing in: a player's hub key signs a fresh challenge, together with the hub's own name."""

from collections.abc import Collection
from contextlib import closing
from hashlib import sha256
from os import urandom
from pathlib import Path
from typing import Annotated, Final, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import BaseModel, Field

from channelkit.backend import Secp256k1
from channelkit.errors import ChannelkitError
from channelkit.home import data_folder
from channelkit.sqlite import open_database, storage_errors

MAX_KEYS: Final = 64
"""On one connection."""

Key = Annotated[str, Field(pattern=r"^([0-9a-f]{2}){32,33}$")]
Signature = Annotated[str, Field(pattern=r"^([0-9a-f]{2}){0,128}$")]

_APPLICATION_ID: Final = 0x434B484B
_SCHEMA: Final = "CREATE TABLE hub_key (id INTEGER PRIMARY KEY, secret BLOB NOT NULL)"


class SignInError(ChannelkitError):
    """A proof was not accepted."""


class Proof(BaseModel):
    key: Key
    hub: str = Field(max_length=300)
    """The host and port that the player dialled."""
    signature: Signature


def sign_in_text(hub: str, challenge: str) -> bytes:
    return f"channelkit sign-in 1\n{hub}\n{challenge}".encode()


def is_signed(key: str, text: bytes, signature: str) -> bool:
    """A key of 33 bytes is secp256k1. One of 32 is Ed25519, which a browser can use unaided."""
    public, signed = bytes.fromhex(key), bytes.fromhex(signature)
    try:
        if len(public) == 33:
            return Secp256k1().verifier(public)(sha256(text).digest(), signed)
        Ed25519PublicKey.from_public_bytes(public).verify(signed, text)
    except (ValueError, InvalidSignature):
        return False
    return True


class HubKey:
    """Who a player is on a hub. It never holds money."""

    def __init__(self, secret: bytes | None = None) -> None:
        self._signer = Secp256k1().signer(secret or urandom(32))
        self.public = self._signer.public.hex()

    @classmethod
    def stored(cls, home: Path | None = None) -> Self:
        """The data folder's key, made on first use."""
        path = (home or data_folder()) / "hub-key.sqlite"
        db = open_database(path, "hub key", _APPLICATION_ID, 1, _SCHEMA)
        with storage_errors(f"the hub key {path}"), closing(db):
            db.execute("INSERT OR IGNORE INTO hub_key VALUES (0, ?)", (urandom(32),))
            return cls(db.execute("SELECT secret FROM hub_key").fetchone()[0])

    def sign(self, text: bytes) -> str:
        return self._signer.sign(sha256(text).digest()).hex()

    def prove(self, hub: str, challenge: str) -> Proof:
        return Proof(key=self.public, hub=hub, signature=self.sign(sign_in_text(hub, challenge)))


class SignIn:
    """The hub's side, for one connection.

    A proof is of no use on another connection, which has another challenge. Nor can a hostile hub
    pass our challenge on to its visitors, since they would sign that hub's name.
    """

    def __init__(self, names: Collection[str]) -> None:
        self.challenge = urandom(32).hex()
        self.keys: set[str] = set()
        self._names = names

    def admit(self, proof: Proof) -> str:
        if proof.hub not in self._names:
            raise SignInError("this hub does not go by that name; its operator must give --url")
        if len(self.keys) >= MAX_KEYS:
            raise SignInError(f"one connection may sign in with at most {MAX_KEYS} keys")
        if not is_signed(proof.key, sign_in_text(proof.hub, self.challenge), proof.signature):
            raise SignInError("the signature does not answer this connection's challenge")
        self.keys.add(proof.key)
        return proof.key
