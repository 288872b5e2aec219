"""circom's binary files: `.r1cs` for a circuit and `.wtns` for the values of its wires."""

import struct
from collections.abc import Sequence
from io import BytesIO

from channelkit.zk.curve import MODULUS, SCALAR_BYTES
from channelkit.zk.errors import Malformed
from channelkit.zk.r1cs import MAX_SIZE, R1CS, Constraint, Terms

_HEADER, _BODY = 1, 2
_CUSTOM_GATES = {4, 5}
_R1CS_VERSION, _WTNS_VERSION = 1, 2
_FIELD = struct.pack("<I", SCALAR_BYTES) + MODULUS.to_bytes(SCALAR_BYTES, "little")
_COUNTS = "<IIIIQI"
"""Wires, public outputs, public inputs, private inputs, labels and constraints."""


def write_r1cs(r1cs: R1CS) -> bytes:
    wires, public = r1cs.wire_count, r1cs.public_count
    counts = struct.pack(
        _COUNTS, wires, 0, public, wires - public - 1, wires, len(r1cs.constraints)
    )
    body = b"".join(_pack_terms(terms) for row in r1cs.constraints for terms in row)
    labels = struct.pack(f"<{wires}Q", *range(wires))
    return _pack_file("r1cs", _R1CS_VERSION, [_FIELD + counts, body, labels])


def read_r1cs(data: bytes) -> R1CS:
    """circom's outputs and public inputs both become public inputs, in that order."""
    header, body = _open_file(data, "r1cs", _R1CS_VERSION)
    wires, outputs, inputs, _, _, count = header.unpack(_COUNTS)
    if max(wires, count) > MAX_SIZE:
        raise Malformed(f"a circuit may have at most {MAX_SIZE:,} constraints and wires")
    if outputs + inputs >= wires:
        raise Malformed("the .r1cs file has more public inputs than wires")
    constraints = [Constraint(*(body.terms(wires) for _ in "abc")) for _ in range(count)]
    body.finish()
    return R1CS(wires, outputs + inputs, constraints)


def write_wtns(wires: Sequence[int]) -> bytes:
    body = b"".join(value.to_bytes(SCALAR_BYTES, "little") for value in wires)
    return _pack_file("wtns", _WTNS_VERSION, [_FIELD + struct.pack("<I", len(wires)), body])


def read_wtns(data: bytes) -> list[int]:
    header, body = _open_file(data, "wtns", _WTNS_VERSION)
    (count,) = header.unpack("<I")
    wires = [body.element() for _ in range(count)]
    body.finish()
    return wires


class _Reader:
    def __init__(self, data: bytes, kind: str) -> None:
        self._stream, self._size, self._kind = BytesIO(data), len(data), kind

    def take(self, size: int) -> bytes:
        if size > self._size - self._stream.tell():
            raise Malformed(f"the .{self._kind} file is cut short")
        return self._stream.read(size)

    def unpack(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def element(self) -> int:
        value = int.from_bytes(self.take(SCALAR_BYTES), "little")
        if value >= MODULUS:
            raise Malformed(f"the .{self._kind} file holds a value at or above the modulus")
        return value

    def terms(self, wire_count: int) -> Terms:
        terms: Terms = {}
        for _ in range(*self.unpack("<I")):
            (wire,) = self.unpack("<I")
            if wire >= wire_count or wire in terms:
                raise Malformed("a constraint names a wire twice, or one that does not exist")
            terms[wire] = self.element()
        return terms

    def finish(self) -> None:
        if self._stream.read(1):
            raise Malformed(f"the .{self._kind} file holds more than its header says")


def _open_file(data: bytes, kind: str, version: int) -> tuple[_Reader, _Reader]:
    """Readers for the header, after its field, and for the body."""
    file = _Reader(data, kind)
    if not data.startswith(kind.encode()):
        raise Malformed(f"this is not a .{kind} file")
    _, found, count = file.unpack("<III")
    if found != version:
        raise Malformed(f"only version {version} of .{kind} files is supported, not {found}")
    sections = {}
    for _ in range(count):
        number, size = file.unpack("<IQ")
        if number in sections:
            raise Malformed(f"the .{kind} file has two sections numbered {number}")
        sections[number] = file.take(size)
    file.finish()
    if sections.keys() & _CUSTOM_GATES:
        raise Malformed("the circuit uses custom gates, which Groth16 cannot prove")
    if not sections.keys() >= {_HEADER, _BODY}:
        raise Malformed(f"the .{kind} file lacks a section")
    if not sections[_HEADER].startswith(_FIELD):
        raise Malformed(f"the .{kind} file is for another curve: run circom with --prime bls12381")
    return _Reader(sections[_HEADER].removeprefix(_FIELD), kind), _Reader(sections[_BODY], kind)


def _pack_terms(terms: Terms) -> bytes:
    packed = (
        wire.to_bytes(4, "little") + factor.to_bytes(SCALAR_BYTES, "little")
        for wire, factor in sorted(terms.items())
    )
    return len(terms).to_bytes(4, "little") + b"".join(packed)


def _pack_file(kind: str, version: int, sections: Sequence[bytes]) -> bytes:
    parts = [kind.encode(), struct.pack("<II", version, len(sections))]
    for number, section in enumerate(sections, _HEADER):
        parts += [struct.pack("<IQ", number, len(section)), section]
    return b"".join(parts)
