"""What the fuzzer and the quick test share: a decoder, its seeds, and how to damage them."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec import msgpack

from channelkit.errors import ChannelkitError
from tests.protocol.fuzzing import damaged_bytes, damaged_value

ODD_TEXT = ("-1", "0", "1e999", "nan", "9" * 5_000, "[" * 3_000, "\0", "\x1b[2J", "İß²", "\ufeff")
HELPERS_CPU_SECONDS = {}
"""What each process that decodes for a target has used so far, by name."""


def cpu_seconds():
    return time.process_time() + sum(HELPERS_CPU_SECONDS.values())


def in_bytes(data, random):
    return damaged_bytes(data, random) if data else random.randbytes(4)


def in_text(data, random):
    at = random.randint(0, len(data))
    odd = data[:at] + random.choice(ODD_TEXT).encode() + data[at + random.randrange(4) :]
    return random.choice((odd, in_bytes(data, random)))


def in_msgpack(data, random):
    with suppress(ValueError, TypeError, OverflowError, RecursionError):
        if random.random() < 0.8:
            return msgpack.encode(damaged_value(msgpack.decode(data), random))
    return in_bytes(data, random)


def in_json(data, random):
    with suppress(ValueError, RecursionError):
        if random.random() < 0.7:
            return json.dumps(damaged_value(json.loads(data), random), default=bytes.hex).encode()
    return in_text(data, random)


def in_lines(damage):
    def in_one_line(data, random):
        lines = data.split(b"\n")
        at = random.randrange(len(lines))
        changed = [damage(lines[at], random)]
        lines[at : at + 1] = random.choice((changed, changed, changed, [], [random.choice(lines)]))
        return b"\n".join(lines)

    return in_one_line


class Decoder(NamedTuple):
    """`read` decodes and uses its input, and asserts what must hold of the result.

    With `scenes`, it also takes one of them first: the situation in which the input arrives.
    Seed n belongs to scene n.
    """

    name: str
    read: Callable[..., object]
    seeds: Sequence[bytes]
    damage: Callable = in_bytes
    scenes: Sequence[object] = ()

    def accepts(self, data, scene=0):
        """Any error but ours is a finding."""
        setting = [self.scenes[scene % len(self.scenes)]] if self.scenes else []
        try:
            self.read(*setting, data)
        except ChannelkitError:
            return False
        return True


@contextmanager
def no_refusal():
    """For steps at which even an error of ours is a finding."""
    try:
        yield
    except ChannelkitError as error:
        raise AssertionError(f"refused too late: {error!r}") from error


def at_once(coroutine):
    """The result of a coroutine that never waits."""
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return finished.value
    raise AssertionError("it waited")


@cache
def _scratch():
    return TemporaryDirectory(prefix="channelkit-fuzz-")


def scratch(name):
    return Path(_scratch().name, name)


def as_file(name, data):
    scratch(name).write_bytes(data)
    return scratch(name)
