"""The maker's side of an offer."""

from os import urandom
from typing import Final

import msgspec

from channelkit.backend import ChannelTerms, Kind, Secp256k1
from channelkit.errors import Declined, UsageError
from channelkit_backends.starknet import felts
from channelkit_backends.starknet.account import StarknetAccount
from channelkit_backends.starknet.calldata import sign_submission
from channelkit_backends.starknet.lobby import Details, Lobby, Offer, Status

_MAX_DETAILS_BYTES: Final = 8_000  # an event holds 300 felts


class Maker(StarknetAccount):
    """An account whose next channel is funded from an offer. The offer's key lives only here."""

    def __init__(self, account: StarknetAccount, program: bytes, stake: int, expires: int) -> None:
        connection, wallet = account.connection, account.wallet
        super().__init__(connection, wallet, account.play_money, program)
        self._key = Secp256k1().signer(urandom(32))
        asset = (connection.token, connection.unit)
        self.offer = Offer(wallet.address, program, *asset, stake, self._key.public, expires)

    async def post(self, details: Details) -> None:
        """Moves the stake into the contract, until the offer is taken or withdrawn."""
        published = msgspec.json.encode(details)
        if len(published) > _MAX_DETAILS_BYTES:
            raise UsageError("the game's terms and the invitation are too long for an offer")
        call = self.connection.call("post_offer", *self.offer.felts(), *felts.byte_array(published))
        await self.wallet.execute([self.connection.approval(self.offer.stake), call])

    async def is_open(self) -> bool:
        return (await Lobby(self.connection).status(self.offer.id))[0] is Status.OPEN

    async def check_funds(self, deposit: int, fees: int) -> None:
        await super().check_funds(0 if await self.is_open() else deposit, fees)

    async def endorse(self, terms: ChannelTerms, me: int) -> bytes:
        if not await self.is_open():  # a rematch, which is funded like any channel
            return await super().endorse(terms, me)
        if terms.parties[1 - me].note != self.program:
            raise Declined("the other player has not come for this offer's game")
        signature = sign_submission(self._key, Kind.FUND, terms.id, 0, [self.offer.id, me])
        return self.offer.id.to_bytes(32) + signature
