"""Signature schemes: the interface, and the one that most chains share."""

from collections.abc import Callable
from typing import Protocol

import coincurve

Verifier = Callable[[bytes, bytes], bool]
"""Takes a 32-byte digest and a signature. False for anything that the chain would refuse."""


class Signer(Protocol):
    @property
    def public(self) -> bytes: ...

    def sign(self, digest: bytes, /) -> bytes: ...


class Scheme(Protocol):
    def signer(self, secret: bytes, /) -> Signer:
        """The key that 32 random bytes stand for."""

    def verifier(self, public: bytes, /) -> Verifier:
        """Raises ValueError for a key that the chain would refuse."""


class _EcdsaSigner:
    def __init__(self, secret: bytes) -> None:
        self._key = coincurve.PrivateKey(secret)
        self.public = self._key.public_key.format()

    def sign(self, digest: bytes, /) -> bytes:
        return self._key.sign(digest, None)


class Secp256k1:
    """ECDSA with 33-byte keys. Signatures are strict DER with low S, so each has one form."""

    def signer(self, secret: bytes, /) -> Signer:
        return _EcdsaSigner(secret)

    def verifier(self, public: bytes, /) -> Verifier:
        if len(public) != 33:
            raise ValueError("a secp256k1 key is 33 bytes")
        check = coincurve.PublicKey(public).verify

        def verify(digest: bytes, signature: bytes) -> bool:
            try:
                return check(signature, digest, None)
            except ValueError:
                return False

        return verify
