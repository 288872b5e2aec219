"""The limits and signature checks that the contract and the referee share."""

from typing import Final

from channelkit.backend import ChannelTerms, Kind, Limits, Seal, Seconds, Secp256k1, digest
from channelkit.errors import Rejected

SCHEME: Final = Secp256k1()
LIMITS: Final = Limits(
    dispute_timeout=Seconds(least=15, default=30, most=86_400),
    move_timeout=Seconds(least=15, default=120, most=86_400),
    funding_timeout=Seconds(least=15, default=120, most=3_600),
    finality_seconds=3,
    retry_seconds=1,
    max_games=256,
    max_moves_per_pass=256,
    max_state_bytes=256 * 1024,
    max_move_bytes=16 * 1024,
)


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def check_signature(key: bytes, message: bytes, signature: bytes) -> None:
    try:
        verify = SCHEME.verifier(key)
    except ValueError:
        raise Rejected("bad key") from None
    require(verify(message, signature), "bad signature")


def check_seal(terms: ChannelTerms, epoch: int, signer: int, seal: Seal, state_hash: bytes) -> None:
    message = digest(Kind.STATE, terms.id, epoch, seal.body(state_hash))
    check_signature(terms.parties[signer].key, message, seal.signature)
