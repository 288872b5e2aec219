"""Inputs with which fuzzing once found a fault. Each must now be refused."""

import pytest
from msgspec import json, msgpack

from tests.fuzz.table import decoders


def replacing(old, new):
    return lambda seed: seed.replace(old, new, 1)


def with_json(**fields):
    return lambda seed: json.encode(json.decode(seed) | fields)


def with_final_view(**fields):
    def change(seed):
        refusal, seen = msgpack.decode(seed)
        return msgpack.encode([refusal, seen | {"final": seen["final"] | fields}])

    return change


FINDINGS = {
    "payouts past 64 bits": ("ledger", "reply", with_final_view(paid=[0, 1], owed=[0, 2**64 - 1])),
    "a negative payout": ("ledger", "reply", with_final_view(paid=[-1, 0])),
    "deep brackets": ("text", "configuration", lambda seed: b"a = " + b"[" * 3_000),
    "a place that is not a number": ("maps", "json_map", replacing(b'0, "x": 0', b'0, "x": NaN')),
    "a width that is an object": ("maps", "json_map", with_json(width={})),
    "a tile's width in words": ("maps", "json_map", with_json(tilewidth="x")),
}


@pytest.mark.parametrize("finding", FINDINGS)
def test_it_is_refused(finding):
    target, name, change = FINDINGS[finding]
    [decoder] = [each for each in decoders(target) if each.name == name]
    for scene, seed in enumerate(decoder.seeds):
        assert not decoder.accepts(change(seed), scene)
