import hashlib
from typing import Annotated

import pytest

from channelkit.errors import IllegalMove, RulesError, UsageError
from channelkit.hidden import (
    UNSEALED,
    ArrayVault,
    MerkleSet,
    Opening,
    Vault,
    is_member,
    opened,
    opened_at,
    sealed_by,
)
from channelkit.rules import Array, MaxSize, Player, Record, Uint8, replace
from tests.hidden.keeper import keeper


def test_a_sealed_value_opens_as_itself_and_nothing_else():
    seat = keeper()
    sealed = sealed_by(seat.game, seat.me, seat.numbers.seal(7))
    opening = seat.numbers.open(sealed)
    assert opened(seat.game, sealed, opening) == 7
    for false in replace(opening, value=8), replace(opening, salt=bytes(16)):
        with pytest.raises(IllegalMove, match="does not match"):
            opened(seat.game, sealed, false)


def test_the_digest_is_one_block_in_the_documented_layout():
    seat = keeper(Player.B, number=3, move_number=9)
    digest = seat.numbers.seal(7)
    salt = seat.numbers.open(sealed_by(seat.game, seat.me, digest)).salt
    data = b"c" * 16 + (3).to_bytes(8) + b"\1" + (9).to_bytes(4) + salt + (7).to_bytes(8)
    assert len(data) <= 55
    assert digest == hashlib.sha256(data).digest()


@pytest.mark.parametrize(
    "place", [{"me": Player.B}, {"channel": b"d" * 32}, {"number": 1}, {"move_number": 2}]
)
def test_a_copied_commitment_cannot_be_opened_by_copying_the_reveal(place):
    seat, copier = keeper(), keeper(**place)
    digest = seat.numbers.seal(7)
    opening = seat.numbers.open(sealed_by(seat.game, seat.me, digest))
    with pytest.raises(IllegalMove, match="does not match"):
        opened(copier.game, sealed_by(copier.game, copier.me, digest), opening)


def test_sealing_a_value_twice_gives_two_digests_and_both_open_after_a_restart():
    seat = keeper()
    seals = [sealed_by(seat.game, seat.me, seat.numbers.seal(7)) for _ in range(2)]
    assert seals[0] != seals[1]
    again = keeper(secrets=dict(seat.secrets))
    assert [opened(again.game, sealed, again.numbers.open(sealed)) for sealed in seals] == [7, 7]


def test_keep_only_forgets_this_vaults_other_values_alone():
    seat = keeper()
    flag = sealed_by(seat.game, seat.me, seat.flags.seal(True))
    old, new = (sealed_by(seat.game, seat.me, seat.numbers.seal(value)) for value in (1, 2))
    seat.numbers.keep_only(new)
    again = keeper(secrets=seat.secrets)
    assert len(seat.secrets) == 2
    assert again.numbers.get(old) is None
    assert (again.numbers.open(new).value, again.flags.open(flag).value) == (2, True)


def test_a_value_is_sealed_as_the_rules_will_decode_it():
    seat = keeper()
    sealed = sealed_by(seat.game, seat.me, seat.flags.seal(1))
    assert opened(seat.game, sealed, Opening(seat.flags.open(sealed).salt, True)) is True


def test_a_value_that_could_never_be_revealed_is_not_sealed():
    seat = keeper()
    with pytest.raises(IllegalMove, match="0 to 255"):
        seat.numbers.seal(256)
    assert seat.secrets == {}


class Rock(Record):
    pass


class Paper(Record):
    pass


@pytest.mark.parametrize(
    "kind", [Rock | Paper, Uint8 | None, tuple[Uint8, Annotated[Array[Uint8], MaxSize(3)]]]
)
def test_a_type_that_could_open_two_ways_is_refused(kind):
    with pytest.raises(RulesError, match="put it in a Record"):
        Vault(kind)
    with pytest.raises(RulesError, match="put it in a Record"):
        ArrayVault(kind, 2)


def test_nothing_opens_unsealed():
    with pytest.raises(IllegalMove):
        opened(keeper().game, UNSEALED, Opening(bytes(16), 0))


def test_a_sealed_array_opens_one_item_at_a_time():
    seat, values = keeper(), [5, 5, 9, 1, 5]
    sealed = sealed_by(seat.game, seat.me, seat.row.seal(values))
    seat = keeper(secrets=seat.secrets, move_number=4)
    assert seat.row.values(sealed) == values
    assert len({seat.row.open(sealed, index)[0].salt for index in range(5)}) == 5
    for index, value in enumerate(values):
        opening, path = seat.row.open(sealed, index)
        assert opened_at(seat.game, sealed, index, opening, path) == value
        for at, false in (index ^ 1, opening), (index + 8, opening), (index, Opening(b"", 0)):
            with pytest.raises(IllegalMove):
                opened_at(seat.game, sealed, at, false, path)


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8])
def test_a_merkle_set_proves_its_items_only(count):
    items = [b"item %d" % number for number in range(count)]
    members = MerkleSet(items, 3)
    assert members.root == MerkleSet(items[::-1] * 2, 3).root
    for item in items:
        index, path = members.prove(item)
        assert [at for at in range(-8, 16) if is_member(members.root, item, at, path)] == [index]
        assert not is_member(members.root, b"other!", index, path)
    with pytest.raises(IllegalMove):
        members.prove(b"other!")


@pytest.mark.parametrize("count", [0, 9])
def test_a_merkle_set_states_its_limits(count):
    with pytest.raises(UsageError, match="1 to 8 items"):
        MerkleSet(range(count), 3)
