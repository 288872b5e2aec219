"""BLS signatures, in the augmented scheme that the chain's AGG_SIG conditions check."""

from chia_rs import AugSchemeMPL, G1Element, G2Element

from channelkit.backend import Signer, Verifier


class _BlsSigner:
    def __init__(self, secret: bytes) -> None:
        self._key = AugSchemeMPL.key_gen(secret)
        self._point = self._key.get_g1()
        self.public = bytes(self._point)

    def sign(self, digest: bytes, /) -> bytes:
        return bytes(AugSchemeMPL.sign(self._key, digest, self._point))


class Bls:
    """48-byte keys and 96-byte signatures, each a subgroup point with one encoding."""

    def signer(self, secret: bytes, /) -> Signer:
        return _BlsSigner(secret)

    def verifier(self, public: bytes, /) -> Verifier:
        key = G1Element.from_bytes(public)
        if key == G1Element():
            raise ValueError("the point at infinity is not a key")

        def verify(digest: bytes, signature: bytes) -> bool:
            try:
                # `verify` makes the subgroup check, which decoding would only repeat.
                return AugSchemeMPL.verify(key, digest, G2Element.from_bytes_unchecked(signature))
            except ValueError:
                return False

        return verify
