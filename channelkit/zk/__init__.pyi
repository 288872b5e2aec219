from .ceremony import Receipt, Setup
from .circom import read_r1cs, read_wtns, write_r1cs, write_wtns
from .circuit import Builder, Circuit, Signal
from .curve import MODULUS
from .errors import Malformed, Unsatisfied
from .gadgets import (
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
from .hashing import poseidon
from .keygen import Trapdoor
from .prover import Prover
from .proving_key import ProvingKey
from .r1cs import R1CS, Witness
from .snarkjs import (
    inputs_from_json,
    inputs_to_json,
    key_from_json,
    key_to_json,
    proof_from_json,
    proof_to_json,
)
from .verifier import Proof, VerifyingKey, verify_bytes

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
