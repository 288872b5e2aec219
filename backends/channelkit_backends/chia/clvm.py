"""Serialised CLVM: building it, running it, and loading the compiled puzzles."""

from collections.abc import Iterator
from enum import IntEnum
from importlib.resources import files
from typing import Final

from chia_rs import LazyNode, Program, run_chia_program

NIL: Final = b"\x80"
BYTE_COST: Final = 12_000
BLOCK_COST: Final = 11_000_000_000
TRANSACTION_COST: Final = BLOCK_COST // 2
"""The most that a mempool takes."""


class Condition(IntEnum):
    REMARK = 1
    AGG_SIG_UNSAFE = 49
    AGG_SIG_ME = 50
    CREATE_COIN = 51
    RESERVE_FEE = 52
    ASSERT_CONCURRENT_SPEND = 64


def compiled(name: str) -> bytes:
    return bytes.fromhex((files("channelkit_backends.chia") / f"compiled/{name}.hex").read_text())


def atom(value: int | bytes) -> bytes:
    return bytes(Program.to(value))


def cons(first: bytes, rest: bytes) -> bytes:
    return b"\xff" + first + rest


def listed(*items: bytes) -> bytes:
    return b"".join(b"\xff" + item for item in items) + NIL


def atoms(*values: int | bytes) -> bytes:
    return listed(*map(atom, values))


def quoted(tree: bytes) -> bytes:
    return cons(b"\x01", tree)


def curry(module: bytes, *arguments: int | bytes) -> bytes:
    environment = b"\x01"
    for argument in reversed(arguments):
        environment = listed(b"\x04", quoted(atom(argument)), environment)
    return listed(b"\x02", quoted(module), environment)


def run(puzzle: bytes, solution: bytes) -> tuple[int, list[list[bytes]]]:
    """The cost of running one of our puzzles, and its conditions. Raises ValueError if it fails.

    It runs under the rules of blocks, which allow more than those of mempools.
    """
    cost, conditions = run_chia_program(puzzle, solution, BLOCK_COST, 0)
    return cost, [[item.atom or b"" for item in _items(each)] for each in _items(conditions)]


def _items(node: LazyNode) -> Iterator[LazyNode]:
    while pair := node.pair:
        item, node = pair
        yield item
