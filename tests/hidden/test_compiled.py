"""The helpers that no bundled game uses, held to their compiled form."""

from typing import Annotated

import pytest

from channelkit import IllegalMove, Seat
from channelkit.hidden import UNSEALED, ArrayVault, Node, Opening, Sealed, opened_at, sealed_by
from channelkit.rules import Array, Bytes32, Game, Player, Record, Size, Uint8, replace, turn_of
from tests.hidden.table import Table


class State(Record):
    sealed: Sealed = UNSEALED
    total: Uint8 = 0


class Hide(Record):
    digest: Bytes32


class Dig(Record):
    index: Uint8
    item: Opening[Uint8]
    path: Annotated[Array[Node], Size(2)]


class Treasure(Game[State, Hide | Dig]):
    max_moves = 9

    def start(self):
        return turn_of(Player.A, State())

    def play(self, state, move, player):
        if isinstance(move, Hide):
            return turn_of(player, State(sealed_by(self, player, move.digest)))
        found = opened_at(self, state.sealed, move.index, move.item, move.path)
        return turn_of(player, replace(state, total=state.total + found))


class TreasureSeat(Seat):
    game: Treasure
    field = ArrayVault(Uint8, 2)


def test_a_sealed_array_opens_in_a_program():
    table = Table(Treasure)
    field = table.mover.field
    table.apply(Hide(field.seal([1, 20, 100])))
    for index in 2, 0:
        table.apply(Dig(index, *field.open(table.state.sealed, index)))
    assert table.state.total == 101
    for index in 0, 3, 5:
        with pytest.raises(IllegalMove):
            table.run(Dig(index, *field.open(table.state.sealed, 1)))
