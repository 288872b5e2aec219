"""Rank-1 constraint systems: what a circuit is, however it was written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from channelkit.zk.curve import MODULUS
from channelkit.zk.errors import Malformed, Unsatisfied

MAX_SIZE = 1 << 20
"""The most constraints, and the most wires, that a circuit may have."""

Terms = dict[int, int]
"""A linear combination: each wire's coefficient."""


class Constraint(NamedTuple):
    """a * b = c"""

    a: Terms
    b: Terms
    c: Terms


@dataclass(frozen=True)
class Witness:
    """Values that satisfy a circuit. All but `public` are secret."""

    public: tuple[int, ...]
    wires: Sequence[int] = field(repr=False)
    left: Sequence[int] = field(repr=False)
    """The value of each constraint's `a`."""
    right: Sequence[int] = field(repr=False)
    """The value of each constraint's `b`."""


@dataclass(frozen=True)
class R1CS:
    """Wire 0 is the constant 1, the public inputs follow, and the rest are private."""

    wire_count: int
    public_count: int
    constraints: Sequence[Constraint] = field(repr=False)

    def __post_init__(self) -> None:
        if max(self.wire_count, len(self.constraints)) > MAX_SIZE:
            raise Malformed(f"a circuit may have at most {MAX_SIZE:,} constraints and wires")

    @property
    def rows(self) -> list[Constraint]:
        """The constraints, and `input * 0 = 0` for each public wire.

        Those tie a proof to every public input, even one that no constraint mentions.
        """
        ties = (Constraint({wire: 1}, {}, {}) for wire in range(self.public_count + 1))
        return [*self.constraints, *ties]

    @property
    def domain_size(self) -> int:
        return max(2, 1 << (len(self.constraints) + self.public_count).bit_length())

    def witness(self, wires: Sequence[int]) -> Witness:
        """Check a value for every wire, such as those of a `.wtns` file."""
        if len(wires) != self.wire_count:
            raise Unsatisfied(f"the circuit has {self.wire_count} wires, not {len(wires)}")
        if wires[0] != 1 or not all(0 <= value < MODULUS for value in wires):
            raise Unsatisfied("a witness starts with 1, and all its values are below the modulus")
        left, right = [], []
        for number, constraint in enumerate(self.constraints):
            a, b, c = (evaluate(terms, wires) for terms in constraint)
            if a * b % MODULUS != c:
                raise Unsatisfied(f"constraint {number} does not hold")
            left.append(a)
            right.append(b)
        return Witness(tuple(wires[1 : self.public_count + 1]), tuple(wires), left, right)

    def loose_wires(self, witness: Witness) -> list[int]:
        """The wires that could take another value, alone, with every constraint still holding.

        A sound circuit has none, unless it leaves a choice on purpose. This cannot find wires
        that are only loose together.
        """
        # Adding t to a wire keeps a constraint true if t * (linear + quadratic * t) = 0.
        changes: list[list[tuple[int, int]]] = [[] for _ in range(self.wire_count)]
        for (a, b, c), left, right in zip(
            self.constraints, witness.left, witness.right, strict=True
        ):
            for wire in a.keys() | b.keys() | c.keys():
                in_a, in_b = a.get(wire, 0), b.get(wire, 0)
                linear = (in_a * right + in_b * left - c.get(wire, 0)) % MODULUS
                if linear or in_a * in_b:
                    changes[wire].append((linear, in_a * in_b))
        return [wire for wire in range(1, self.wire_count) if _share_a_root(changes[wire])]


def evaluate(terms: Terms, wires: Sequence[int]) -> int:
    return sum(wires[wire] * factor for wire, factor in terms.items()) % MODULUS


def _share_a_root(lines: list[tuple[int, int]]) -> bool:
    """Whether one t other than 0 makes every `offset + slope * t` zero."""
    return all(
        offset and slope and (offset * lines[0][1] - slope * lines[0][0]) % MODULUS == 0
        for offset, slope in lines
    )
