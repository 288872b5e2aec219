"""Groth16 verification as the paper writes it, on py-ecc. It shares no code with the kit."""

from functools import cache

from py_ecc.bls.g2_primitives import pubkey_to_G1, signature_to_G2, subgroup_check
from py_ecc.optimized_bls12_381 import (
    FQ12,
    add,
    curve_order,
    final_exponentiate,
    is_inf,
    multiply,
    neg,
    pairing,
)


@cache
def read(data):
    point = pubkey_to_G1(data) if len(data) == 48 else signature_to_G2(data)
    if is_inf(point) or not subgroup_check(point):
        raise ValueError("not a finite point of the subgroup")
    return point


def verify(key, proof, inputs):
    count = len(inputs) + 1
    lengths = (len(proof), len(key), int.from_bytes(key[336:344], "little"))
    if lengths != (192, 344 + 48 * count, count) or count > 9:
        return False
    values = [int.from_bytes(data, "little") for data in inputs]
    if any(len(data) != 32 for data in inputs) or any(x >= curve_order for x in values):
        return False
    try:
        a, b, c = map(read, (proof[:48], proof[48:144], proof[144:]))
        alpha, beta, gamma, delta = map(read, (key[:48], key[48:144], key[144:240], key[240:336]))
        statement, *weights = (read(key[at : at + 48]) for at in range(344, len(key), 48))
    except ValueError:
        return False
    for weight, value in zip(weights, values, strict=True):
        statement = add(statement, multiply(weight, value))
    product = FQ12.one()
    for p, q in ((neg(a), b), (alpha, beta), (statement, gamma), (c, delta)):
        product *= pairing(q, p, final_exponentiate=False)
    return final_exponentiate(product) == FQ12.one()
