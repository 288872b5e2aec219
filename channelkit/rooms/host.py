"""One open room and its visitors. It is told when to tick, and does no I/O of its own."""

from collections import defaultdict, deque
from collections.abc import Callable
from itertools import count
from time import monotonic
from typing import Any, Final

from channelkit.errors import Declined, IllegalMove, printable
from channelkit.rooms import frames, messages
from channelkit.rooms.messages import Chat, Leave, Message, Ping, Refusal, Say
from channelkit.rooms.room import Member, Room, input_codec
from channelkit.rooms.runner import Runner
from channelkit.rooms.script import edition_of
from channelkit.rooms.seats import Seat, Visitor

SILENCE_SECONDS: Final = 30
HOLD_SECONDS: Final = 5  # a place is kept this long for a newcomer who has yet to sign in
EMPTY_SECONDS: Final = 10
TOO_MANY_WATCHERS: Final = "this room has too many watchers"


class Host:
    """An error from a room's handler passes through. Whoever called must then `end` the room."""

    def __init__(self, runner: Runner[Any], code: str) -> None:
        self.runner, self.code = runner, code
        self.room: Room[Any] = runner.room
        self.visitors: set[Visitor] = set()
        self.saves: list[Callable[[], object]] = []
        self._occupied = monotonic()
        self._seats: dict[str, Seat] = {}  # by key
        self._busy: dict[Seat, None] = {}  # those with inputs waiting
        self._arrivals = count()
        self._chat: deque[Chat] = deque(maxlen=messages.CHAT_HISTORY)
        self._decode = input_codec(runner.kind).decode
        self._snapshot: bytes | None = None
        self.publish({})  # so that the first visitor sees what `init` made

    def free_places(self) -> int:
        recently = monotonic() - HOLD_SECONDS
        held = sum(not (it.seats or it.watching) and it.arrived > recently for it in self.visitors)
        return self.room.max_members - len(self._seats) - held

    def attach(self, visitor: Visitor) -> None:
        """A would-be member always gets to the door, so that watchers cannot lock players out."""
        room = self.room
        if visitor.watching and len(self._unseated()) >= room.max_watchers:
            visitor.dismiss(TOO_MANY_WATCHERS)
            return
        visitor.arrived = visitor.heard = monotonic()
        self.visitors.add(visitor)
        terms = {name: table.encoded_terms.hex() for name, table in room.tables.items()}
        members = [seat.presence() for seat in self._seats.values()]
        about = (self.code, edition_of(self.runner.kind), room.tick_rate, room.ticks)
        visitor.send(messages.Welcome(*about, terms, members, list(self._chat)).encode())
        if self._snapshot is None:
            rows = frames.encode_changes(table.snapshot() for table in room.tables.values())
            self._snapshot = frames.encode_header(frames.SNAPSHOT, room.ticks) + rows
        visitor.send(self._snapshot)

    def detach(self, visitor: Visitor) -> None:
        """Its members keep their seats for a while."""
        self.visitors.discard(visitor)
        while visitor.seats:
            _, seat = visitor.seats.popitem()
            seat.visitor, seat.away_since = None, monotonic()
            self._broadcast(seat.presence())

    def enter(self, visitor: Visitor, key: str, name: str) -> None:
        """`visitor` has proved that it holds `key`. A key that is here already keeps its seat."""
        if visitor not in self.visitors:
            return
        seat = self._seats.get(key)
        try:
            if not seat:
                member = self.runner.join(key, _name(name))
                seat = self._seats[key] = Seat(member)
            elif seat.visitor is visitor:
                raise Declined("this key has signed in already")
        except Declined as refusal:
            full = not seat and len(self._seats) >= self.room.max_members
            visitor.send(messages.Denied(key, str(refusal), full).encode())
            return
        if seat.visitor:
            del seat.visitor.seats[seat.member.id]
            seat.visitor.send(messages.Unseated(seat.member.id).encode())
        # Inputs that still wait are kept, but their numbers mean nothing to the new connection.
        seat.waiting = deque((at, 0, it) for at, _, it in seat.waiting)
        seat.visitor, visitor.seats[seat.member.id] = visitor, seat
        self._broadcast(seat.presence())
        visitor.send(messages.Admitted(seat.member).encode())

    def receive(self, visitor: Visitor, data: bytes) -> None:
        """An input, or a JSON message that is known to be well formed."""
        if data[0] == frames.INPUT:
            self._queue_input(visitor, data)
            return
        match messages.FROM_CLIENT.decode(data):
            case Ping() as ping:
                visitor.heard = monotonic()
                visitor.send(ping.encode())
            case Say(member, text) if member in visitor.seats:
                self._say(visitor, visitor.seats[member], text)
            case Leave(member) if member in visitor.seats:
                self._remove(visitor.seats.pop(member))
            case _:
                visitor.send(Refusal(None, "this connection does not hold that member").encode())

    def tick(self) -> None:
        inputs, acknowledged = self._take_inputs()
        self.runner.tick(inputs)
        self.publish(acknowledged)

    def publish(self, acknowledged: dict[Visitor | None, list[tuple[int, int]]]) -> None:
        room = self.room
        for save in self.saves:
            save()
        self._snapshot = None
        changes = frames.encode_changes([table.publish() for table in room.tables.values()])
        plain = frames.encode_header(frames.DELTA, room.ticks) + changes
        for visitor in tuple(self.visitors):
            if own := acknowledged.get(visitor):
                visitor.send(frames.encode_header(frames.DELTA, room.ticks, own) + changes)
            else:
                visitor.send(plain)
        self.send_notices()

    def send_notices(self) -> None:
        notices, self.room.notices = self.room.notices, []
        for notice in notices:
            if not notice.to:
                self._broadcast(messages.News(None, notice.data))
            elif (seat := self._seats.get(notice.to.key)) and seat.visitor:
                kind = Refusal if notice.refusal else messages.News
                seat.visitor.send(kind(notice.to.id, notice.data).encode())

    def tidy(self) -> None:
        """Drops silent visitors, frees abandoned seats, and closes a room that stays empty."""
        now, room = monotonic(), self.room
        patience = SILENCE_SECONDS + 2 / room.tick_rate
        for visitor in [each for each in self.visitors if now - each.heard > patience]:
            self.detach(visitor)
            visitor.dismiss("nothing has come from you for too long", retry=True)
        for visitor in self._unseated()[room.max_watchers :]:
            if now - visitor.arrived > HOLD_SECONDS:
                self.detach(visitor)
                visitor.dismiss(TOO_MANY_WATCHERS)
        for seat in [each for each in self._seats.values() if not each.visitor]:
            if now - seat.away_since >= room.reconnect_seconds:
                self._remove(seat)
        if self.visitors or self._seats or room.standing:
            self._occupied = now
        elif now - self._occupied >= EMPTY_SECONDS:
            room.close()

    def end(self, reason: str, *, retry: bool) -> None:
        while self.visitors:
            visitor = self.visitors.pop()
            visitor.seats.clear()
            visitor.dismiss(reason, retry=retry)

    def _unseated(self) -> list[Visitor]:
        return sorted((it for it in self.visitors if not it.seats), key=lambda it: it.arrived)

    def _queue_input(self, visitor: Visitor, data: bytes) -> None:
        try:
            member, sequence, payload = frames.decode_input(data)
            if not (seat := visitor.seats.get(member)):
                raise IllegalMove("this connection does not hold that member")
            given = self._decode(payload)
        except (ValueError, IllegalMove) as refusal:
            visitor.send(Refusal(None, str(refusal)).encode())
            return
        seat.waiting.append((next(self._arrivals), sequence, given))
        self._busy[seat] = None
        if len(seat.waiting) > self.room.input_backlog:
            *_, oldest = seat.waiting.popleft()
            arrival, sequence, following = seat.waiting[0]
            seat.waiting[0] = arrival, sequence, self.room.merge(oldest, following)
            if seat.warnings.allow():
                visitor.send(Refusal(member, "inputs came too fast; some were dropped").encode())

    def _take_inputs(
        self,
    ) -> tuple[list[tuple[Member, Any]], dict[Visitor | None, list[tuple[int, int]]]]:
        taken, acknowledged = [], defaultdict(list)
        for seat in self._busy:
            for _ in range(min(self.room.inputs_per_tick, len(seat.waiting))):
                arrival, sequence, given = seat.waiting.popleft()
                taken.append((arrival, seat.member, given))
            acknowledged[seat.visitor].append((seat.member.id, sequence))
        self._busy = {seat: None for seat in self._busy if seat.waiting}
        return [(member, given) for _, member, given in sorted(taken)], acknowledged

    def _say(self, visitor: Visitor, seat: Seat, typed: str) -> None:
        text = " ".join(printable(typed).split())
        if len(text) > messages.MAX_CHAT_LENGTH:
            reason = f"a line of chat has at most {messages.MAX_CHAT_LENGTH} characters"
            visitor.send(Refusal(seat.member.id, reason).encode())
        elif not (seat.chat.allow() and visitor.chat.allow()):
            visitor.send(Refusal(seat.member.id, "you are chatting too fast").encode())
        elif text:
            self._chat.append(Chat(seat.member, text))
            self._broadcast(self._chat[-1])

    def _remove(self, seat: Seat) -> None:
        del self._seats[seat.member.key]
        self._busy.pop(seat, None)
        self.runner.leave(seat.member)
        self._broadcast(messages.Gone(seat.member.id))

    def _broadcast(self, message: Message) -> None:
        data = message.encode()
        for visitor in tuple(self.visitors):
            visitor.send(data)


def _name(typed: str) -> str:
    name = " ".join(printable(typed).split()) or "Guest"
    if len(name) > messages.MAX_NAME_LENGTH:
        raise Declined(f"a name has at most {messages.MAX_NAME_LENGTH} characters")
    return name
