"""The circuits against cheats who set any wire they like, and the shipped keys against them."""

from random import Random

import pytest

from channelkit import zk
from channelkit.errors import IllegalMove
from channelkit_games.battleship import Battleship, Ship
from channelkit_games.battleship.circuits import board, commitment_to, shot
from channelkit_games.battleship.fleet import LENGTHS, fleet_mask
from channelkit_games.battleship.placement import random_fleet
from channelkit_games.battleship.rules import KEYS
from channelkit_games.battleship.seat import mask_of

CONTEXT, SALT, MINUS_ONE = 2**152 - 1, 3**150, zk.MODULUS - 1
ROWS = [(0, 2 * row, 0) for row in range(5)]
MASK = mask_of([Ship(*ship) for ship in ROWS])


class Forger(zk.Builder):
    """Builds the wires without checking them, and overrules the hints that it is told to."""

    def __init__(self, inputs, hints):
        super().__init__(inputs)
        self.hints, self.wires = hints, [1]

    def hint(self, value):
        signal = super().hint(self.hints.get(len(self.wires), value))
        self.wires.append(signal.value)
        return signal

    def constrain(self, *_):
        pass


def wires_of(circuit, inputs, hints=None):
    forger = Forger(inputs, hints or {})
    circuit.define(forger)
    return forger.wires


def holds(circuit, wires):
    try:
        circuit.r1cs.witness(wires)
    except zk.Unsatisfied:
        return False
    return True


def committed(mask):
    tiles = [mask >> tile & 1 for tile in range(99)] + [mask >> 99]
    commitment = commitment_to(mask, CONTEXT, SALT)
    return {"commitment": commitment, "context": CONTEXT, "tiles": tiles, "salt": SALT}


def placed(ships, mask):
    return committed(mask) | dict(zip(("xs", "ys", "zs"), zip(*ships, strict=True), strict=True))


def unchecked_masks(ships):
    """Each ship's tiles, as a circuit with no range checks would work them out."""
    return [
        sum(1 << (10 * y + x + step * (1 + 9 * z)) % zk.MODULUS % 100 for step in range(length))
        for (x, y, z), length in zip(ships, LENGTHS, strict=True)
    ]


HONEST = [
    (board, placed(ROWS, MASK)),
    (shot, committed(MASK) | {"x": 4, "y": 0, "hit": 1}),
    (shot, committed(MASK) | {"x": 9, "y": 9, "hit": 0}),
]


@pytest.mark.parametrize(("circuit", "inputs"), HONEST)
def test_no_wire_can_change_alone(circuit, inputs):
    witness = circuit.witness(**inputs)
    assert wires_of(circuit, inputs) == witness.wires
    assert circuit.r1cs.loose_wires(witness) == []
    for wire, value in enumerate(witness.wires):
        mutated = [*witness.wires[:wire], value ^ 1, *witness.wires[wire + 1 :]]
        assert not holds(circuit, mutated), wire


def test_no_single_hint_rescues_a_false_answer():
    lie = committed(MASK) | {"x": 4, "y": 0, "hit": 0}
    wires = wires_of(shot, lie)
    assert not holds(shot, wires)
    for wire in range(len(wires) - 50, len(wires)):  # all that follow the hash
        for value in (0, 1, MINUS_ONE):
            assert not holds(shot, wires_of(shot, lie, {wire: value}))


def test_only_the_true_answer_has_a_witness():
    mask = mask_of(random_fleet(Random(1)))
    for tile in range(100):
        inputs, hit = committed(mask) | {"x": tile % 10, "y": tile // 10}, mask >> tile & 1
        assert shot.witness(**inputs, hit=hit).public[2:] == (tile % 10, tile // 10, hit)
        with pytest.raises(zk.Unsatisfied, match="the answer is false"):
            shot.witness(**inputs, hit=1 - hit)


@pytest.mark.parametrize(("x", "y"), [(10, 1), (16, 0), (0, 10), (MINUS_ONE, 1), (0, MINUS_ONE)])
def test_no_answer_off_the_board(x, y):
    for hit in (0, 1):
        assert not holds(shot, wires_of(shot, committed(MASK) | {"x": x, "y": y, "hit": hit}))


def test_a_hit_cannot_hide_in_a_tile_that_is_not_a_bit():
    inputs = committed(MASK) | {"x": 0, "y": 2, "hit": 0}
    inputs["tiles"][19:21] = [2, 0]  # the same sum, so the same commitment
    assert not holds(shot, wires_of(shot, inputs))


@pytest.mark.parametrize(
    "ships",
    [
        [(0, 0, 0)] * 5,
        [*ROWS[:4], (4, 0, 1)],
        [*ROWS[:4], (16, 8, 0)],
        [*ROWS[:4], (MINUS_ONE, 9, 0)],
        [*ROWS[:4], (8, MINUS_ONE, 1)],
        [*ROWS[:4], (9, 8, 0)],
        [*ROWS[:4], (9, 9, 1)],
        [*ROWS[:4], (7, 7, 2)],
        [*ROWS[:4], (7, 7, MINUS_ONE)],
        [(6, 0, 0), *ROWS[1:]],
    ],
)
def test_illegal_boards_have_no_witness(ships):
    masks = unchecked_masks(ships)
    union = masks[0] | masks[1] | masks[2] | masks[3] | masks[4]
    for mask in (union, sum(masks), MASK):
        assert not holds(board, wires_of(board, placed(ships, mask)))


def test_the_circuit_and_the_rules_agree_on_which_boards_are_legal():
    random, legal = Random(2), 0
    for _ in range(300):
        ships = [(random.randrange(10), random.randrange(10), random.randrange(2)) for _ in LENGTHS]
        try:
            mask = fleet_mask([Ship(*ship) for ship in ships])
        except IllegalMove:
            assert not holds(board, wires_of(board, placed(ships, sum(unchecked_masks(ships)))))
        else:
            legal += holds(board, board.witness(**placed(ships, mask)).wires)
    assert 20 < legal < 100


@pytest.mark.parametrize(("name", "circuit"), [("board", board), ("shot", shot)])
def test_the_shipped_keys_follow_from_the_circuits(name, circuit):
    setup = zk.Setup.load(KEYS / name)
    setup.check(circuit.r1cs)
    assert setup.key.verifying_key.to_bytes() == getattr(Battleship, f"{name}_key")
