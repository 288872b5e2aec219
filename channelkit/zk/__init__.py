"""Zero-knowledge proofs for games: circuits in Python, and Groth16 over BLS12-381."""

from channelkit.zk.curve import MODULUS
from channelkit.zk.errors import Malformed, Unsatisfied
from channelkit.zk.verifier import Proof, VerifyingKey, verify_bytes

__all__ = ["MODULUS", "Malformed", "Proof", "Unsatisfied", "VerifyingKey", "verify_bytes"]
