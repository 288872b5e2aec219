"""The lobby's socket: signing in, and answering a player's requests."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import lru_cache

import anyio
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from channelkit.errors import ChannelkitError, Declined, StorageError, Violation
from channelkit.hub import messages as ask
from channelkit.hub.core import Hub
from channelkit.hub.directory import CHANGED, CHAT, Directory
from channelkit.hub.limits import RateLimit, origin_of
from channelkit.hub.messages import Reply
from channelkit.hub.offers import Offers
from channelkit.hub.peer import Peer, public_reason
from channelkit.hub.records import ChatLine, Person
from channelkit.hub.results import Results
from channelkit.tasks import background_tasks


class _Visit:
    def __init__(
        self, hub: Hub, results: Results, peer: Peer, player: Person, chat: RateLimit
    ) -> None:
        limits = hub.limits
        self._hub = hub
        self._results = results
        self._peer = peer
        self._player = player
        self._offers = Offers(hub, player, origin_of(peer.socket.scope))
        self._requests = RateLimit(limits.requests_per_second, 5 * limits.requests_per_second)
        self._chat = chat

    async def run(self) -> None:
        try:
            while True:
                request = ask.read(ask.REQUESTS, await _receive(self._hub, self._peer))
                if not self._requests.allow():
                    raise Violation("too many requests")
                if isinstance(request, ask.Sit | ask.Finish):  # these wait for others
                    self._peer.tasks.start_soon(self._answer, request)
                else:
                    await self._answer(request)
        finally:
            with anyio.move_on_after(1, shield=True), suppress(StorageError):
                await self._offers.withdraw_all()

    async def _answer(self, request: ask.Request) -> None:
        try:
            reply = await self._perform(request)
        except ChannelkitError as error:
            reply = Reply(refusal=public_reason(error)[:300])
        self._peer.send(reply.model_copy(update={"number": request.number}).model_dump_json())

    async def _perform(self, request: ask.Request) -> Reply:
        match request:
            case ask.Post():
                await self._offers.post(request.offer)
            case ask.Seek():
                return Reply(offer=await self._offers.seek(request))
            case ask.Fetch():
                return Reply(offer=await self._offers.fetch(request.id))
            case ask.Withdraw():
                await self._offers.withdraw(request.id)
            case ask.Sit():
                if request.claim.player != self._player:
                    raise Declined("this claim is somebody else's")
                terms = ask.unpack_terms(request.terms)
                return Reply(opponent=await self._results.sit(terms, request.claim))
            case ask.Finish():
                await self._results.finish(request.id, self._player.key)
            case ask.Say():
                if not self._chat.allow():
                    raise Declined("you are chatting too quickly")
                line = ChatLine(sender=self._player, text=request.text, time=time.time())
                self._hub.bus.publish(CHAT, line.model_dump_json().encode())
        return Reply()


async def _receive(hub: Hub, peer: Peer) -> bytes | str:
    message = await peer.receive()
    if len(message) > hub.limits.request_bytes:
        raise Violation(f"a request may be at most {hub.limits.request_bytes} bytes")
    return message


async def _sign_in(hub: Hub, peer: Peer) -> Person:
    gate = hub.sign_in(peer.socket)
    peer.send(ask.Challenge(version=ask.VERSION, challenge=gate.challenge).model_dump_json())
    with peer.within(hub.limits.greeting_seconds):
        hello = ask.read(ask.HELLO, await _receive(hub, peer))
    return Person(key=gate.admit(hello.proof), name=hello.name)


@asynccontextmanager
async def lobby_service(hub: Hub) -> AsyncIterator[Sequence[BaseRoute]]:
    directory, results = Directory(hub), Results(hub)
    hub.gauge("players", "Players signed in at this process", lambda: len(directory.visitors))
    hub.gauge("offers", "Offers shown in the lobby", lambda: len(directory.offers))
    hub.gauge("matches", "Matches shown in the lobby", lambda: len(directory.matches))

    @lru_cache(hub.limits.connections)
    def chat_limit(speaker: str) -> RateLimit:
        """Kept by address, since a new connection or a new key costs nothing."""
        return RateLimit(hub.limits.chat_lines_per_minute / 60, 5)

    async def serve(socket: WebSocket) -> None:
        async with hub.accept(socket) as peer:
            player = await _sign_in(hub, peer)
            chat = chat_limit(origin_of(socket.scope) or player.key)
            directory.admit(peer)
            try:
                await _Visit(hub, results, peer, player, chat).run()
            finally:
                directory.visitors.remove(peer)

    async def leaderboard(request: Request) -> Response:
        return JSONResponse([row.model_dump() for row in directory.leaderboard])

    async with (
        hub.bus.subscribe(CHANGED, directory.bell.ring),
        hub.bus.subscribe(CHAT, directory.hear_chat),
        background_tasks() as tasks,
    ):
        await directory.refresh()
        tasks.start_soon(directory.run)
        tasks.start_soon(results.run)
        yield [WebSocketRoute("/lobby", serve), Route("/leaderboard", leaderboard)]
