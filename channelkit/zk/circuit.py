"""Circuits as Python functions.

The function runs once with every input zero, to record the constraints, and then once for each
witness, computing values only. So what it constrains must not depend on the values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from channelkit.errors import UnknownName, UsageError
from channelkit.zk.curve import MODULUS
from channelkit.zk.errors import Unsatisfied
from channelkit.zk.r1cs import R1CS, Constraint, Terms, Witness


class Signal:
    """A value in a circuit. Sums and constant multiples are free; a product costs a constraint."""

    __slots__ = ("builder", "terms", "value")

    def __init__(self, builder: Builder, value: int, terms: Terms) -> None:
        self.builder = builder
        self.value = value
        """For working out hints. Nothing computed from it is constrained."""
        self.terms = terms

    def __add__(self, other: Signal | int) -> Signal:
        return self.builder.combine((self, other), (1, 1))

    def __sub__(self, other: Signal | int) -> Signal:
        return self.builder.combine((self, other), (1, -1))

    def __rsub__(self, other: int) -> Signal:
        return self.builder.combine((self, other), (-1, 1))

    def __neg__(self) -> Signal:
        return self * -1

    def __mul__(self, other: Signal | int) -> Signal:
        if isinstance(other, Signal):
            return self.builder.multiply(self, other)
        return self.builder.combine((self,), (other,))

    __radd__ = __add__
    __rmul__ = __mul__

    def __bool__(self) -> bool:
        raise UsageError("a circuit cannot branch on a signal: use choose() or select()")

    def __eq__(self, other: object) -> bool:
        raise UsageError("== constrains nothing: use the builder's equal(), or is_zero()")


_UNRECORDED: Terms = {}


class Builder:
    """What a circuit's function declares its inputs and constraints with."""

    def __init__(self, inputs: Mapping[str, int | Sequence[int]]) -> None:
        self._inputs = inputs
        self._names: list[str] = []
        self._public_count = 0
        self._wires = [1]
        self._left: list[int] = []
        self._right: list[int] = []

    def public(self, name: str) -> Signal:
        """An input that the verifier supplies. Verifiers take them in this order."""
        return self._publish(self._read(name, None))[0]

    def public_list(self, name: str, length: int) -> list[Signal]:
        return self._publish(self._read(name, length))

    def private(self, name: str) -> Signal:
        """An input that only the prover knows."""
        return self.hint(self._read(name, None)[0])

    def private_list(self, name: str, length: int) -> list[Signal]:
        return [self.hint(value) for value in self._read(name, length)]

    def hint(self, value: int) -> Signal:
        """A new private wire. A cheat can give it any value, until it is constrained."""
        value %= MODULUS
        self._wires.append(value)
        return Signal(self, value, _UNRECORDED)

    def constrain(self, a: Signal | int, b: Signal | int, c: Signal | int, why: str = "") -> None:
        """Require a * b = c. `why` is the error for values that break it."""
        left = a.value if isinstance(a, Signal) else a % MODULUS
        right = b.value if isinstance(b, Signal) else b % MODULUS
        if (left * right - (c.value if isinstance(c, Signal) else c)) % MODULUS:
            raise Unsatisfied(why or f"constraint {len(self._left)} does not hold")
        self._left.append(left)
        self._right.append(right)

    def equal(self, a: Signal | int, b: Signal | int, why: str = "") -> None:
        self.constrain(0, 0, self.combine((a, b), (1, -1)), why)

    def multiply(self, a: Signal, b: Signal) -> Signal:
        self._left.append(a.value)
        self._right.append(b.value)
        return self.hint(a.value * b.value)

    def combine(self, parts: Sequence[Signal | int], factors: Iterable[int]) -> Signal:
        """The sum of each part times its factor. For long sums it is much quicker than `+`."""
        total = 0
        for part, factor in zip(parts, factors, strict=True):
            total += (part.value if isinstance(part, Signal) else part) * factor
        return Signal(self, total % MODULUS, _UNRECORDED)

    def _publish(self, values: Sequence[int]) -> list[Signal]:
        if len(self._wires) != self._public_count + 1:
            raise UsageError("declare public inputs first, before any other signal")
        self._public_count += len(values)
        return [self.hint(value) for value in values]

    def _read(self, name: str, length: int | None) -> Sequence[int]:
        if name in self._names:
            raise UsageError(f"the circuit declares the input {name!r} twice")
        self._names.append(name)
        return self._values_of(name, length)

    def _values_of(self, name: str, length: int | None) -> Sequence[int]:
        if name not in self._inputs:
            raise UsageError(f"the circuit's input {name!r} is missing")
        given = self._inputs[name]
        values = given if isinstance(given, Sequence) else [given]
        if (len(given) if isinstance(given, Sequence) else None) != length:
            shape = "one integer" if length is None else f"a list of {length} integers"
            raise UsageError(f"the input {name!r} must be {shape}")
        if not all(isinstance(value, int) and 0 <= value < MODULUS for value in values):
            raise UsageError(f"the input {name!r} takes integers from 0 to the modulus minus 1")
        return values

    def _witness(self) -> Witness:
        for name in self._inputs.keys() - self._names:
            raise UnknownName("input", name, self._names)
        public = tuple(self._wires[1 : self._public_count + 1])
        return Witness(public, self._wires, self._left, self._right)


class _Recorder(Builder):
    """Writes the constraints down instead of checking them."""

    def __init__(self) -> None:
        super().__init__({})
        self._constraints: list[Constraint] = []

    def hint(self, value: int) -> Signal:
        signal = super().hint(value)
        signal.terms = {len(self._wires) - 1: 1}
        return signal

    def constrain(self, a: Signal | int, b: Signal | int, c: Signal | int, why: str = "") -> None:
        self._constraints.append(Constraint(_terms_of(a), _terms_of(b), _terms_of(c)))

    def multiply(self, a: Signal, b: Signal) -> Signal:
        product = self.hint(a.value * b.value)
        self.constrain(a, b, product)
        return product

    def combine(self, parts: Sequence[Signal | int], factors: Iterable[int]) -> Signal:
        factors = list(factors)
        sums: Terms = {}
        for part, factor in zip(parts, factors, strict=True):
            for wire, coefficient in _terms_of(part).items():
                sums[wire] = (sums.get(wire, 0) + coefficient * factor) % MODULUS
        signal = super().combine(parts, factors)
        signal.terms = {wire: coefficient for wire, coefficient in sums.items() if coefficient}
        return signal

    def _values_of(self, name: str, length: int | None) -> Sequence[int]:
        return [0] * (1 if length is None else length)

    def _r1cs(self) -> R1CS:
        return R1CS(len(self._wires), self._public_count, self._constraints)


def _terms_of(part: Signal | int) -> Terms:
    if isinstance(part, Signal):
        return part.terms
    return {0: part % MODULUS} if part % MODULUS else {}


class Circuit:
    """Decorates a function of a `Builder`."""

    def __init__(self, define: Callable[[Builder], None]) -> None:
        self.define = define

    @cached_property
    def r1cs(self) -> R1CS:
        recorder = _Recorder()
        self.define(recorder)
        return recorder._r1cs()

    def witness(self, /, **inputs: int | Sequence[int]) -> Witness:
        """Work out every wire from the inputs, public and private, or raise `Unsatisfied`."""
        builder = Builder(inputs)
        self.define(builder)
        return builder._witness()
