"""A client's copy of a room, kept up to date from the hub's messages."""

from collections import deque
from typing import Any, Final

from channelkit.errors import IllegalMove, UsageError, printable
from channelkit.rooms import frames, messages
from channelkit.rooms.messages import Chat, Gone, Message, News, Presence, Refusal, Welcome
from channelkit.rooms.room import Member, RoomClass, empty_tables
from channelkit.rooms.script import edition_of

MAX_KEPT: Final = 1000


class Replica:
    """`notices`, `refusals` and `chat` keep their latest thousand entries."""

    def __init__(self, kind: RoomClass) -> None:
        self.kind = kind
        self.code = ""
        self.tick = 0
        self.tables = empty_tables(kind)
        self.members: dict[int, Member] = {}
        self.away: set[int] = set()
        self.acknowledged: dict[int, int] = {}
        """For each of our members, the number of the last input that a tick has taken."""
        self.chat: deque[Chat] = deque(maxlen=MAX_KEPT)
        self.notices: deque[Any] = deque(maxlen=MAX_KEPT)
        self.refusals: deque[str] = deque(maxlen=MAX_KEPT)

    def absorb(self, data: bytes) -> Message | None:
        """Returns a JSON message for further use. ConnectionError: start afresh."""
        try:
            if data[0] != frames.JSON:
                self._absorb_frame(frames.Reader(data))
                return None
            message: Message = messages.FROM_HUB.decode(data)
            self._absorb_message(message)
        except (ValueError, LookupError, IllegalMove, RecursionError) as error:
            raise ConnectionError(f"the hub sent something unreadable ({error})") from error
        return message

    def _absorb_frame(self, reader: frames.Reader) -> None:
        header = frames.read_header(reader)
        tick = self.tick + (header.kind == frames.DELTA)
        if header.tick != tick % 256:
            raise ConnectionError("a tick was lost")
        if header.kind == frames.SNAPSHOT:
            for table in self.tables.values():
                for key in list(table):
                    table.apply(key, lambda _: None)
        frames.apply_changes(reader, list(self.tables.values()))
        self.tick = tick
        self.acknowledged.update(header.acknowledged)

    def _absorb_message(self, message: Message) -> None:
        match message:
            case Welcome():
                self._start(message)
            case Presence(member, away):
                self.members[member.id] = member
                (self.away.add if away else self.away.discard)(member.id)
            case Gone(number):
                self.members.pop(number, None)
                self.away.discard(number)
            case Chat():
                self.chat.append(message)
            case News(_, data):
                self.notices.append(data)
            case Refusal(_, reason):
                self.refusals.append(printable(reason))

    def _start(self, welcome: Welcome) -> None:
        if welcome.edition != edition_of(self.kind):
            raise UsageError(f"this hub runs another version of {self.kind.name}")
        self.code, self.tick = welcome.code, welcome.tick
        for name, table in self.tables.items():
            if table.simulation:
                table.terms = table.rules.terms.decode(bytes.fromhex(welcome.terms[name]))
        for kept in (self.members, self.away, self.acknowledged, self.chat):
            kept.clear()
        for message in (*welcome.members, *welcome.chat):
            self._absorb_message(message)
