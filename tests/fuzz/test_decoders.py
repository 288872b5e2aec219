"""A seeded taste of `python -m tests.fuzz`, which needs no atheris."""

from random import Random

import pytest

from tests.fuzz.table import NEED_TOOLCHAIN, TARGETS, decoders

MUTATIONS = 40
MARKED = [
    pytest.param(each, marks=pytest.mark.toolchain) if each in NEED_TOOLCHAIN else each
    for each in TARGETS
]


@pytest.mark.parametrize("target", MARKED)
def test_damage_gives_a_value_or_a_refusal(target):
    for decoder in decoders(target):
        random, seeds = Random(1), [*enumerate(decoder.seeds)]
        assert all(decoder.accepts(seed, scene) for scene, seed in seeds), decoder.name
        for scene, seed in random.choices(seeds, k=MUTATIONS):
            decoder.accepts(decoder.damage(seed, random), scene)
