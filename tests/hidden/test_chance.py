from collections import Counter
from fractions import Fraction
from math import ceil
from random import Random

import pytest

from channelkit.errors import IllegalMove
from channelkit.hidden import Chain, joint_seed, linked_seed, next_link, roll, sealed_by, shuffled
from channelkit.hidden.chance import DRAWS_PER_HASH
from channelkit.rules import Player, sha256
from tests.hidden.keeper import keeper


def seed_between(seat, answer):
    sealed = sealed_by(seat.game, seat.me, seat.seeds.commit())
    return joint_seed(seat.game, sealed, seat.seeds.reveal(sealed), answer)


def test_a_joint_seed_depends_on_both_players_entropy_and_nothing_else():
    def seed(entropy, answer, **place):
        return seed_between(keeper(entropy=Random(entropy).randbytes, **place), answer * 16)

    assert seed(1, b"x") == seed(1, b"x", channel=b"d" * 32, number=5, move_number=3)
    assert len({seed(1, b"x"), seed(2, b"x"), seed(1, b"y")}) == 3


def test_a_seed_cannot_be_changed_or_copied():
    seat = keeper()
    digest = seat.seeds.commit()
    sealed = sealed_by(seat.game, Player.A, digest)
    with pytest.raises(IllegalMove, match="does not match"):
        joint_seed(seat.game, sealed, bytes(16), bytes(16))
    with pytest.raises(IllegalMove, match="does not match"):
        copied = sealed_by(seat.game, Player.B, digest)
        joint_seed(seat.game, copied, seat.seeds.reveal(sealed), bytes(16))


def test_links_open_in_order_only_and_survive_a_restart():
    seat = keeper()
    chain = Chain(seat.links.commit(), 0)
    for shown in range(4):
        seat = keeper(secrets=seat.secrets)
        for other in {0, 1, 2, 3} - {shown}:
            with pytest.raises(IllegalMove, match="not the next link"):
                next_link(seat.game, seat.me, chain, seat.links[other])
        chain = next_link(seat.game, seat.me, chain, seat.links[shown])
    assert chain.shown == 4


@pytest.mark.parametrize("place", [{"me": Player.B}, {"channel": b"d" * 32}, {"number": 1}])
def test_a_copied_chain_does_not_open(place):
    seat, copier = keeper(), keeper(**place)
    with pytest.raises(IllegalMove):
        next_link(copier.game, copier.me, Chain(seat.links.commit(), 0), seat.links[0])


def chi_squared(counts):
    expected = sum(counts.values()) / len(counts)
    return sum((count - expected) ** 2 / expected for count in counts.values())


def test_dice_are_even_whatever_one_player_does():
    counts = Counter(roll(linked_seed(bytes(32), sha256(number)), 6) for number in range(6_000))
    assert sorted(counts) == [0, 1, 2, 3, 4, 5]
    assert chi_squared(counts) < 20.5  # p = 0.001


def test_every_order_is_as_likely():
    counts = Counter(shuffled(sha256(number), (1, 2, 3, 4), 4) for number in range(4_800))
    assert len(counts) == 24
    assert chi_squared(counts) < 49.7  # p = 0.001


def test_late_draws_are_even_too():
    decks = [shuffled(sha256(number), tuple(range(20)), 16) for number in range(2_000)]
    assert all(sorted(deck) == list(range(20)) for deck in decks)
    for place in 6, 7, 15:
        assert chi_squared(Counter(deck[place] for deck in decks)) < 43.8  # p = 0.001


def test_the_longest_shuffle_is_within_the_stated_bias():
    assert ceil(256 / DRAWS_PER_HASH) * Fraction(256**DRAWS_PER_HASH, 2**128) < Fraction(1, 2**64)
    with pytest.raises(IllegalMove, match="at most 256"):
        shuffled(bytes(32), tuple(range(257)), 1)
    with pytest.raises(IllegalMove, match="sides"):
        roll(bytes(32), 2**64 + 1)


def test_a_chain_is_stored_even_if_the_first_try_at_committing_was_rolled_back():
    seat = keeper()
    seat.links.commit()
    seat.secrets.clear()
    digest = seat.links.commit()
    assert keeper(secrets=seat.secrets).links.commit() == digest
