"""The interface that a room implements."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from inspect import getmembers
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

import msgspec

from channelkit.errors import UnknownName
from channelkit.rooms.table import Table
from channelkit.rules import Codec, codec_of

if TYPE_CHECKING:
    from channelkit.hub import Hub

Input = TypeVar("Input")


class Member(msgspec.Struct, frozen=True):
    """One signed-in key in one room. A connection may hold several, or none."""

    id: int  # from 1, and never used twice in a room
    key: str  # the public key, in hex
    name: str


class Notice(msgspec.Struct, frozen=True):
    to: Member | None
    data: Any
    refusal: bool = False


class Backstage(Protocol):
    """What a room's background work holds."""

    @property
    def hub(self) -> "Hub": ...

    @property
    def options(self) -> Mapping[str, str]: ...

    @property
    def code(self) -> str: ...

    def signal(self, signal: Any) -> Any:
        """Calls the room's `signal` now, between two ticks, and returns its answer."""

    async def next_job(self) -> Any:
        """The oldest job that the room gave to `later`."""

    def before_publishing(self, save: Callable[[], object]) -> None:
        """From now on `save` runs after each tick, before anybody is told what happened in it."""


class Room(ABC, Generic[Input]):
    """A place where many play at once, on the server's clock.

    The handlers from `init` to `terminate` do no I/O, and take chance from `random` and time from
    `ticks` alone, so that a log replays. `prepare` and `background` may do anything.
    """

    name: ClassVar[str]
    title: ClassVar[str] = ""
    page: ClassVar[Path | None] = None
    """A folder of public files, with an `index.html`."""

    inputs: ClassVar[Any]
    """What a member may send: a Record, or a union of them."""
    setups: ClassVar[Any] = None
    """The type that `prepare` returns. Like `signals`, it is any type that msgspec reads."""
    signals: ClassVar[Any] = None

    tick_rate: ClassVar[float] = 30
    max_members: ClassVar[int] = 8
    max_watchers: ClassVar[int] = 64
    inputs_per_tick: ClassVar[int] = 1
    """How many of one member's inputs a tick gets. The others wait their turn."""
    input_backlog: ClassVar[int] = 4
    """How many may wait. Past that the oldest two are merged."""
    reconnect_seconds: ClassVar[float] = 30
    standing: ClassVar[bool] = False
    """A standing room is the only one of its kind, and stays open with nobody in it."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.name = vars(cls).get("name", cls.__name__.lower())

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.ticks = 0
        self.members: dict[int, Member] = {}
        self.closing = False
        self.notices: list[Notice] = []
        self.jobs: deque[Any] = deque()
        self.tables = empty_tables(type(self))
        vars(self).update(self.tables)

    @classmethod
    async def prepare(cls, options: Mapping[str, str]) -> Any:
        """Reads the operator's options and files into what `init` gets. May raise UsageError."""
        for name in options:
            raise UnknownName(f"{cls.name} option", name, ())
        return None

    def init(self, setup: Any) -> None:
        """Sets up the first state."""

    def join_attempt(self, member: Member) -> None:
        """Raise Declined to keep `member` out. It must change nothing."""

    def join(self, member: Member) -> None:
        """`member` is in. Reconnecting in time is neither a `leave` nor a `join`."""

    def leave(self, member: Member) -> None:
        """`member` has left, or has been away for `reconnect_seconds`."""

    @abstractmethod
    def tick(self, inputs: Sequence[tuple[Member, Input]]) -> None:
        """Advances one tick. The inputs are well formed, and in the order they arrived."""

    @staticmethod
    def merge(older: Input, newer: Input) -> Input:
        """What stands for two inputs when the backlog is full, as it is after a stall."""
        return newer

    def signal(self, signal: Any) -> Any:
        """News from `background`."""

    def terminate(self) -> None:
        """The room is closing. A crash skips this."""

    async def background(self, backstage: Backstage) -> None:
        """Runs beside the ticks until the room closes. An error here crashes the room."""

    def tell(self, data: Any, to: Member | None = None) -> None:
        """Sends JSON data to one member or to everybody, after this tick's changes."""
        self.notices.append(Notice(to, data))

    def refuse(self, member: Member, reason: object) -> None:
        """Tells `member` why an input did nothing."""
        self.notices.append(Notice(member, str(reason), refusal=True))

    def later(self, job: Any) -> None:
        """Hands a job to `background`. Jobs live in memory, and a replay drops them."""
        self.jobs.append(job)

    def close(self) -> None:
        """Ends the room after this tick."""
        self.closing = True


RoomClass = type[Room[Any]]


def empty_tables(kind: RoomClass) -> dict[str, Table[Any]]:
    """In the order of their names, which numbers them on the wire."""
    declared = getmembers(kind, lambda each: isinstance(each, Table))
    return {name: Table(table.row, table.simulation) for name, table in declared}


@cache
def input_codec(kind: RoomClass) -> Codec[Any]:
    return Codec(codec_of(kind.inputs).schema, "input", trimmed=True)
