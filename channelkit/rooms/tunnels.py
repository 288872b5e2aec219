"""Carries a connection over the bus, from the process that took it to the one with its room."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count

import msgspec

from channelkit.errors import Violation
from channelkit.hub import Hub
from channelkit.rooms import frames, messages
from channelkit.rooms.seats import Visitor
from channelkit.rooms.venue import Venue


class _Parcel(msgspec.Struct, array_like=True, tag=True):
    process: str  # the one that took the connection
    number: int


class _Attach(_Parcel):
    kind: str
    code: str
    watching: bool


class _Enter(_Parcel):
    key: str
    name: str


class _Inward(_Parcel):
    data: bytes


class _Detach(_Parcel):
    pass


class _Outward(_Parcel):
    data: bytes | None  # None hangs up


_PARCELS = msgspec.msgpack.Decoder(_Attach | _Enter | _Inward | _Detach | _Outward)


def _read(message: bytes) -> _Parcel:
    try:
        parcel: _Parcel = _PARCELS.decode(message)
        if isinstance(parcel, _Inward) and parcel.data[:1] != bytes([frames.INPUT]):
            messages.FROM_CLIENT.decode(parcel.data)  # a room would crash on a malformed one
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise Violation("malformed message for a room") from None
    return parcel


def topic_of(process: str) -> str:
    return f"rooms:{process}"


class Tunnels:
    """The bus may lose messages. A client then finds a tick missing, or silence, and reconnects."""

    def __init__(self, hub: Hub, find: Callable[[str, str], Venue | None]) -> None:
        self.hub = hub
        self.outgoing: dict[int, Visitor] = {}
        self._find = find
        self._numbers = count()
        self._incoming: dict[tuple[str, int], tuple[Venue, Visitor]] = {}

    def to(self, process: str, kind: str, code: str) -> "Tunnel":
        return Tunnel(self, process, kind, code, next(self._numbers))

    def post(self, process: str, parcel: _Parcel) -> None:
        self.hub.bus.publish(topic_of(process), msgspec.msgpack.encode(parcel))

    def deliver(self, message: bytes) -> None:
        parcel = _read(message)
        name = parcel.process, parcel.number
        match parcel, self._incoming.get(name):
            case _Outward(data=data), _:
                if own := self.outgoing.get(parcel.number):
                    own.hang_up() if data is None else own.send(data)
            case _Attach(kind=kind, code=code, watching=watching), _:
                visitor = Visitor(partial(self._answer, name), partial(self._end, name), watching)
                if venue := self._find(kind, code):
                    self._incoming[name] = venue, visitor
                    venue.attach(visitor)
                else:
                    visitor.dismiss("the room has closed", retry=True)
            case _Enter(key=key, name=member_name), (venue, visitor):
                venue.enter(visitor, key, member_name)
            case _Inward(data=data), (venue, visitor):
                venue.receive(visitor, data)
            case _Detach(), (venue, visitor):
                del self._incoming[name]
                venue.detach(visitor)

    def _answer(self, name: tuple[str, int], data: bytes | None) -> None:
        self.post(name[0], _Outward(*name, data))

    def _end(self, name: tuple[str, int]) -> None:
        self._incoming.pop(name, None)
        self._answer(name, None)


@dataclass
class Tunnel:
    """Stands for a Venue in another process, to one connection."""

    tunnels: Tunnels
    process: str
    kind: str
    code: str
    number: int

    def attach(self, visitor: Visitor) -> None:
        self.tunnels.outgoing[self.number] = visitor
        self._post(_Attach, self.kind, self.code, visitor.watching)

    def enter(self, visitor: Visitor, key: str, name: str) -> None:
        self._post(_Enter, key, name)

    def receive(self, visitor: Visitor, data: bytes) -> None:
        self._post(_Inward, data)

    def detach(self, visitor: Visitor) -> None:
        del self.tunnels.outgoing[self.number]
        self._post(_Detach)

    def _post(self, parcel: Callable[..., _Parcel], *fields: object) -> None:
        self.tunnels.post(self.process, parcel(self.tunnels.hub.process, self.number, *fields))
