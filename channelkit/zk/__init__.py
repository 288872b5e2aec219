"""Zero-knowledge proofs for games: circuits in Python, and Groth16 over BLS12-381."""

from importlib import import_module
from typing import TYPE_CHECKING

from channelkit.zk.curve import MODULUS
from channelkit.zk.errors import Malformed, Unsatisfied
from channelkit.zk.verifier import Proof, VerifyingKey, verify_bytes

if TYPE_CHECKING:
    from channelkit.zk.ceremony import Receipt, Setup
    from channelkit.zk.circom import read_r1cs, read_wtns, write_r1cs, write_wtns
    from channelkit.zk.circuit import Builder, Circuit, Signal
    from channelkit.zk.gadgets import (
        assert_below,
        assert_bit,
        choose,
        from_bits,
        is_zero,
        less_than,
        one_hot,
        select,
        to_bits,
    )
    from channelkit.zk.hashing import poseidon
    from channelkit.zk.keygen import Trapdoor
    from channelkit.zk.prover import Prover
    from channelkit.zk.proving_key import ProvingKey
    from channelkit.zk.r1cs import R1CS, Witness
    from channelkit.zk.snarkjs import (
        inputs_from_json,
        inputs_to_json,
        key_from_json,
        key_to_json,
        proof_from_json,
        proof_to_json,
    )
else:
    # A referee only verifies, so the rest is loaded when it is first named.
    _LAZY = "circuit gadgets hashing r1cs proving_key prover keygen circom snarkjs ceremony"

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"{__name__}.{module}") for module in _LAZY.split())
        globals()[name] = next(vars(module)[name] for module in modules if name in vars(module))
        return globals()[name]


__all__ = [
    "MODULUS",
    "R1CS",
    "Builder",
    "Circuit",
    "Malformed",
    "Proof",
    "Prover",
    "ProvingKey",
    "Receipt",
    "Setup",
    "Signal",
    "Trapdoor",
    "Unsatisfied",
    "VerifyingKey",
    "Witness",
    "assert_below",
    "assert_bit",
    "choose",
    "from_bits",
    "inputs_from_json",
    "inputs_to_json",
    "is_zero",
    "key_from_json",
    "key_to_json",
    "less_than",
    "one_hot",
    "poseidon",
    "proof_from_json",
    "proof_to_json",
    "read_r1cs",
    "read_wtns",
    "select",
    "to_bits",
    "verify_bytes",
    "write_r1cs",
    "write_wtns",
]
