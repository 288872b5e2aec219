"""The compiled Move package, which scripts/build_sui.py writes from contracts/sui."""

from functools import cache
from importlib.resources import files
from typing import Final

from msgspec import Struct, json

from channelkit_backends.sui.bcs import ADDRESS_BYTES, Cursor

_HEADER_BYTES: Final = 8
_MODULE_HANDLES: Final = 1
_IDENTIFIERS: Final = 7
_ADDRESSES: Final = 8


class Bytecode(Struct, frozen=True):
    package: dict[str, bytes]
    """What is published, by module name, in the order of their dependencies."""
    aborts: dict[str, dict[int, str]]
    harness: bytes
    stand_ins: dict[str, bytes]
    """The framework modules that the embedded VM replaces."""


@cache
def shipped() -> Bytecode:
    return json.decode(files(__package__).joinpath("bytecode.json").read_bytes(), type=Bytecode)


def abort_reason(module: str, code: int) -> str:
    return shipped().aborts.get(module, {}).get(code, f"abort {code} in {module}")


def published_at(address: bytes) -> dict[str, bytes]:
    """The modules as a network stores them."""
    return {name: relocate(module, address) for name, module in shipped().package.items()}


def relocate(module: bytes, address: bytes) -> bytes:
    """Give a module its own address, as publishing does."""
    index, _ = _own_handle(module)
    at = _tables(module)[_ADDRESSES] + index * ADDRESS_BYTES
    return module[:at] + address + module[at + ADDRESS_BYTES :]


def module_name(module: bytes) -> str:
    _, index = _own_handle(module)
    names = Cursor(module, _tables(module)[_IDENTIFIERS])
    return [names.blob() for _ in range(index + 1)][-1].decode()


def _own_handle(module: bytes) -> tuple[int, int]:
    """The indexes of a module's address and name. The compiler puts its own handle first."""
    handles = Cursor(module, _tables(module)[_MODULE_HANDLES])
    return handles.length(), handles.length()


def _tables(module: bytes) -> dict[int, int]:
    """Where each table starts, by kind."""
    header = Cursor(module, _HEADER_BYTES)
    tables = header.vector(lambda: (header.number(1), header.length(), header.length()))
    return {kind: header.at + offset for kind, offset, _ in tables}
