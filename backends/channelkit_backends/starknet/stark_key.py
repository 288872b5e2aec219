"""Signing transactions on the STARK curve.

starknet-py's own signer takes a tenth of a second. This makes the same signatures, with the same
RFC 6979 nonces, on the precomputed tables of the `ecdsa` library that it already depends on.
"""

from typing import Final

from crypto_cpp_py.utils import cpp_generate_k_rfc6979  # type: ignore[import-untyped]
from ecdsa.ecdsa import Private_key, Public_key  # type: ignore[import-untyped]
from ecdsa.ellipticcurve import CurveFp, PointJacobi  # type: ignore[import-untyped]
from starknet_py.constants import EC_ORDER, FIELD_PRIME

_BETA: Final = 0x06F21413EFBE40DE150E596D72F7A8C5609AD26C15C915C1F4CDFCB99CEE9E89
_GENERATOR: Final = PointJacobi(
    CurveFp(FIELD_PRIME, 1, _BETA, 1),
    0x01EF15C18599971B7BECED415A40F0C7DEACFD9B0D1819E03D723D8BC943CFCA,
    0x005668060AA49730B7BE4801DF46EC62DE53ECD11ABE43A32873000C36E8DC1F,
    1,
    EC_ORDER,
    generator=True,
)
_NONCE_SEED: Final = 32


class StarkKey:
    def __init__(self, secret: int) -> None:
        point = _GENERATOR * secret
        self.public = int(point.x())
        self._key = Private_key(Public_key(_GENERATOR, point), secret)

    def sign(self, message: int) -> list[int]:
        nonce = cpp_generate_k_rfc6979(message, self._key.secret_multiplier, _NONCE_SEED)
        signature = self._key.sign(message, nonce)
        return [int(signature.r), int(signature.s)]
