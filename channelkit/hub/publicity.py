"""What a player tells the hub of a match: who sits where, its passes, and that it has ended.

None of it is needed for the match itself, so a hub that fails here is ignored.
"""

from contextlib import suppress
from typing import Final

import anyio
from msgspec import msgpack
from websockets.exceptions import ConnectionClosed

from channelkit.errors import ChannelkitError
from channelkit.hub.link import hang_up
from channelkit.hub.messages import CLAIM_SECONDS, Finish, Sit, pack_terms
from channelkit.hub.records import Claim, Seating
from channelkit.hub.session import Session
from channelkit.runtime.channel import Channel

_GATHER_SECONDS: Final = 0.05
_BATCH: Final = 16
_REFUSED: Final = 1008


async def take_seat(hub: Session, channel: Channel, game: str, spectators: bool) -> Claim | None:
    """Claim our seat, and give the opponent's claim if it came in time and is truly theirs."""
    seating = Seating(
        channel=channel.id.hex(), seat=channel.me, player=hub.me, game=game, spectators=spectators
    )
    text = seating.canonical(Seating)
    claim = Claim(**dict(seating), voucher=channel.vouch(text).hex(), signature=hub.key.sign(text))
    with anyio.move_on_after(CLAIM_SECONDS + 2), suppress(ChannelkitError):
        if opponent := (await hub.ask(Sit(terms=pack_terms(channel.terms), claim=claim))).opponent:
            opponent.check(channel.terms, channel.me.other)
            return opponent
    return None


async def publicise(hub: Session, channel: Channel, broadcast: bool, done: anyio.Event) -> None:
    with suppress(ChannelkitError):
        while broadcast and not await _broadcast(hub, channel):
            await anyio.sleep(1)
        await channel.settled()
        await hub.ask(Finish(id=channel.id.hex()))
    done.set()


async def _broadcast(hub: Session, channel: Channel) -> bool:
    """False if it is worth another try."""
    try:
        socket = await hub.address.dial(f"/watch/{channel.id.hex()}/feed")
    except ConnectionError:
        return False
    cursor = 0
    try:
        while True:
            settled = channel.settlement
            passes, cursor = channel.passes(cursor)
            for start in range(0, len(passes), _BATCH):
                await socket.send(msgpack.encode(passes[start : start + _BATCH]))
            if settled:
                await socket.send(b"")
                await socket.recv()  # the hub hangs up once it has stored them all
            await anyio.sleep(_GATHER_SECONDS)
    except ConnectionClosed as closed:
        return closed.rcvd is not None and closed.rcvd.code in (1000, _REFUSED)
    finally:
        await hang_up(socket)
