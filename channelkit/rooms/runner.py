"""Calls a room's handlers and logs what went in. It has no clock and no network."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, Generic, TypeVar

import msgspec

from channelkit.errors import ChannelkitError, Declined, StorageError
from channelkit.rooms.room import Member, Room, RoomClass, input_codec

R = TypeVar("R", bound=Room[Any])

CHECK_EVERY_TICKS: Final = 300


class _Entry(msgspec.Struct, array_like=True, tag=str.lower):
    """One line of a log."""


class Opened(_Entry):
    room: str
    seed: int
    setup: Any


class Joined(_Entry):
    member: Member


class Left(_Entry):
    member: int


class Ticked(_Entry):
    inputs: list[tuple[int, bytes]]


class Signalled(_Entry):
    signal: Any


class Checked(_Entry):
    digest: str


class Terminated(_Entry):
    pass


_ENTRIES = msgspec.json.Decoder(Joined | Left | Ticked | Signalled | Checked | Terminated)


class Runner(Generic[R]):
    """`log` is given each line of the input log, before the handler that it leads to."""

    def __init__(
        self,
        kind: type[R],
        setup: Any = None,
        *,
        seed: int = 0,
        log: Callable[[bytes], object] | None = None,
    ) -> None:
        self.kind: RoomClass = kind
        self.room = kind(seed)
        self._log = log
        self._joins = 0
        self._write(Opened(kind.name, seed, setup))
        self.room.init(setup)

    def join(self, key: str, name: str) -> Member:
        """Raises Declined."""
        room, member = self.room, Member(self._joins + 1, key, name)
        if len(room.members) >= room.max_members:
            raise Declined("this room is full")
        room.join_attempt(member)
        self._write(Joined(member))
        self._joins += 1
        room.members[member.id] = member
        room.join(member)
        return member

    def leave(self, member: Member) -> None:
        self._write(Left(member.id))
        del self.room.members[member.id]
        self.room.leave(member)

    def tick(self, inputs: Sequence[tuple[Member, Any]] = ()) -> None:
        room = self.room
        if self._log:
            encode = input_codec(self.kind).encode
            self._write(Ticked([(member.id, encode(each)) for member, each in inputs]))
        room.ticks += 1
        room.tick(inputs)
        if self._log and room.ticks % CHECK_EVERY_TICKS == 0:
            self._write(Checked(self.digest()))

    def signal(self, signal: Any) -> Any:
        self._write(Signalled(signal))
        return self.room.signal(signal)

    def terminate(self) -> None:
        self._write(Terminated())
        self.room.terminate()
        self._write(Checked(self.digest()))

    def digest(self) -> str:
        """Of the tick's number and every table."""
        tables = [table.encoded() for table in self.room.tables.values()]
        return hashlib.sha256(msgspec.msgpack.encode([self.room.ticks, tables])).hexdigest()

    def _write(self, entry: _Entry) -> None:
        if self._log:
            self._log(msgspec.json.encode(entry) + b"\n")


def replay(kind: type[R], log: Iterable[bytes]) -> Runner[R]:
    """Runs a log's lines again. Raises StorageError unless they lead to the recorded results."""
    runner, number = None, 0
    try:
        for number, saved in enumerate(log, 1):  # noqa: B007
            if not (line := saved.decode("utf-8-sig").strip()):
                continue
            if runner:
                _repeat(runner, _ENTRIES.decode(line))
                continue
            opened = msgspec.json.decode(line, type=Opened)
            if opened.room != kind.name:
                raise StorageError(f"it is a log of {opened.room!r}, not of {kind.name}")
            runner = Runner(kind, _typed(opened.setup, kind.setups), seed=opened.seed)
    except Exception as error:  # a log may record a crash, or hold what no hub would let in
        reason = error if isinstance(error, ChannelkitError | msgspec.DecodeError) else repr(error)
        raise StorageError(f"line {number} of the log does not replay: {reason}") from error
    if not runner:
        raise StorageError("the log is empty")
    return runner


def _typed(data: Any, kind: Any) -> Any:
    return msgspec.convert(data, kind, str_keys=True)


def _repeat(runner: Runner[Any], entry: _Entry) -> None:
    room = runner.room

    def present(member: int) -> Member:
        found: Member | None = room.members.get(member)
        if not found:
            raise StorageError(f"there is no member {member}")
        return found

    match entry:
        case Joined(member):
            runner.join(member.key, member.name)
        case Left(number):
            runner.leave(present(number))
        case Ticked(inputs):
            decode = input_codec(runner.kind).decode
            runner.tick([(present(number), decode(data)) for number, data in inputs])
        case Signalled(signal):
            runner.signal(_typed(signal, room.signals))
        case Terminated():
            runner.terminate()
        case Checked(digest) if digest != runner.digest():
            raise StorageError(f"the state after tick {room.ticks} is not the recorded one")
    room.notices.clear()
    room.jobs.clear()
