"""Offers, wins and trophies (`offers.cairo`, `wins.cairo`)."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import count
from typing import TYPE_CHECKING, Annotated, Final, NamedTuple

import msgspec

from channelkit_backends.starknet import felts
from channelkit_backends.starknet.felts import Felts

if TYPE_CHECKING:
    from channelkit_backends.starknet.account import StarknetAccount
    from channelkit_backends.starknet.connection import Connection

MAX_OFFER_SECONDS: Final = 3_600
_LOOK_BACK_BLOCKS: Final = 10_000  # more than that time holds


class Status(IntEnum):
    UNKNOWN = 0
    OPEN = 1
    TAKEN = 2
    WITHDRAWN = 3


class Details(msgspec.Struct, frozen=True):
    """What the contract publishes with an offer, and does not look at."""

    game: Annotated[str, msgspec.Meta(pattern=r"\A[!-~]{1,64}\Z")]
    terms: bytes
    stake: int
    """The match's. A game may ask its two seats for different deposits."""
    invitation: Annotated[str, msgspec.Meta(pattern=r"\A[!-~]+\Z")]


class Offer(msgspec.Struct, frozen=True):
    maker: int
    program: bytes
    token: int
    unit: int
    stake: int
    key: bytes
    expires: int

    def felts(self) -> list[int]:
        program, key = felts.u256(self.program), felts.key(self.key)
        return [self.maker, *program, self.token, self.unit, self.stake, *key, self.expires]

    @property
    def id(self) -> int:
        return int.from_bytes(felts.poseidon(self.felts()))


class Listing(NamedTuple):
    offer: Offer
    details: Details


class Standing(NamedTuple):
    wins: int
    trophy: int
    """Its number, or 0 if none has been claimed."""


class Lobby:
    def __init__(self, connection: "Connection") -> None:
        self._connection = connection

    async def listings(self) -> list[Listing]:
        """The offers in our asset that can be taken now, oldest first."""
        connection = self._connection
        now = (await connection.head()).now
        ended = {keys[1] for keys, _ in await self._recent("OfferEnded")}
        listings = []
        for keys, data in await self._recent("OfferPosted"):
            maker, program, asset = data.one(), data.u256(), (data.one(), data.one())
            offer = Offer(maker, program, *asset, data.one(), data.key(), data.one())
            ours = asset == (connection.token, connection.unit)
            if ours and keys[1] not in ended and now < offer.expires:
                try:
                    details = msgspec.json.decode(data.byte_array(), type=Details)
                except (ValueError, RecursionError):
                    continue  # anyone can post anything
                listings.append(Listing(offer, details))
        return listings

    async def status(self, offer: int) -> tuple[Status, bytes | None]:
        """With the id of the channel that took it, if one has."""
        data = await self._read("offer_status", offer)
        status = Status(data.one(2))
        return status, data.u256() if status is Status.TAKEN else None

    async def open_offers(self, maker: "StarknetAccount") -> list[int]:
        """Every offer that still holds a stake of this account, expired or not."""
        found = []
        for index in count():
            offer = (await self._read("offer_of", maker.wallet.address, index)).one()
            if not offer:
                break
            if (await self.status(offer))[0] is Status.OPEN:
                found.append(offer)
        return found

    async def withdraw(self, maker: "StarknetAccount", offer: int) -> None:
        await maker.wallet.execute([self._connection.call("withdraw_offer", offer)])

    async def standing(self, account: int, program: bytes) -> Standing:
        data = await self._read("standing", account, *felts.u256(program))
        return Standing(data.one(), data.one())

    async def claim_trophy(self, winner: "StarknetAccount", program: bytes) -> int:
        await winner.wallet.execute([self._connection.call("claim_trophy", *felts.u256(program))])
        return (await self.standing(winner.wallet.address, program)).trophy

    async def _read(self, function: str, *calldata: int) -> Felts:
        return Felts(await self._connection.node.read(self._connection.call(function, *calldata)))

    async def _recent(self, event: str) -> list[tuple[Sequence[int], Felts]]:
        node = self._connection.node
        since = max((await node.latest_block()).block_number - _LOOK_BACK_BLOCKS, 0)
        found = await node.events(self._connection.contract, event, [], since)
        return [(Felts(each.keys).many(2), Felts(each.data)) for each in found]
