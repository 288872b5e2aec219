"""One client's socket: its limits and its sign-ins, which are dealt with where it landed."""

from collections.abc import Callable
from typing import Final

import msgspec
from pydantic import ValidationError

from channelkit.hub import Peer, Proof, RateLimit, SignIn, SignInError
from channelkit.hub.splice import EXTENSION
from channelkit.rooms import frames, messages
from channelkit.rooms.room import RoomClass
from channelkit.rooms.seats import Visitor
from channelkit.rooms.tunnels import Tunnel
from channelkit.rooms.venue import Venue

REQUESTS_PER_SECOND: Final = 10
REQUEST_BURST: Final = 200
STALL_SECONDS: Final = 10  # this much of a client's inputs may arrive at once


class Connection:
    def __init__(self, peer: Peer, gate: SignIn, kind: RoomClass, *, watching: bool) -> None:
        self._peer, self._gate = peer, gate
        self._most_members = kind.max_members
        self._place: Venue | Tunnel | None = None
        self._requests = RateLimit(REQUESTS_PER_SECOND, REQUEST_BURST)
        rate = kind.tick_rate * kind.inputs_per_tick
        self._inputs = RateLimit(2 * rate, rate * STALL_SECONDS + kind.input_backlog)
        send: Callable[[bytes], None] = peer.send
        if protocol := peer.socket.scope.get("extensions", {}).get(EXTENSION):
            protocol.splice(self._receive, peer.max_backlog)
            send = protocol.write
        self.visitor = Visitor(send, self._hang_up, watching)

    async def visit(self, place: Venue | Tunnel) -> None:
        self._place = place
        self.visitor.send(messages.Challenge(self._gate.challenge).encode())
        place.attach(self.visitor)
        try:
            while True:
                data = await self._peer.receive()
                self._receive(data.encode() if isinstance(data, str) else data)
        finally:
            self._place = None
            place.detach(self.visitor)

    def _hang_up(self) -> None:
        self._place = None
        self._peer.close()

    def _receive(self, data: bytes) -> None:
        if not (place := self._place):
            return
        is_input = bool(data) and data[0] == frames.INPUT
        keys = min(len(self._gate.keys), self._most_members) or 1
        if len(data) > messages.MAX_MESSAGE_BYTES:
            self.visitor.dismiss(f"a message has at most {messages.MAX_MESSAGE_BYTES} bytes")
        elif not (self._inputs.allow(1 / keys) if is_input else self._requests.allow()):
            self.visitor.dismiss("you sent too many messages")
        elif is_input:
            place.receive(self.visitor, data)
        else:
            self._request(place, data)

    def _request(self, place: Venue | Tunnel, data: bytes) -> None:
        try:
            request = messages.FROM_CLIENT.decode(data)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            self.visitor.send(messages.Refusal(None, "this message is malformed").encode())
            return
        if not isinstance(request, messages.SignIn):
            place.receive(self.visitor, request.encode())
            return
        try:
            key = self._gate.admit(Proof.model_validate(request.proof))
        except (SignInError, ValidationError) as error:
            reason = str(error) if isinstance(error, SignInError) else "this proof is malformed"
            self.visitor.send(messages.Denied(request.proof.get("key", ""), reason).encode())
        else:
            place.enter(self.visitor, key, request.name)
