"""A seeded taste of `python -m tests.fuzz`, which needs no atheris."""

from random import Random

import pytest

from tests.fuzz.table import TARGETS, decoders

MUTATIONS = 40


@pytest.mark.parametrize("target", TARGETS)
def test_damage_gives_a_value_or_a_refusal(target):
    for decoder in decoders(target):
        random, seeds = Random(1), [*enumerate(decoder.seeds)]
        assert all(decoder.accepts(seed, scene) for scene, seed in seeds), decoder.name
        for scene, seed in random.choices(seeds, k=MUTATIONS):
            decoder.accepts(decoder.damage(seed, random), scene)
