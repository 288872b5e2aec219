"""A player's account: its funds, and each submission as a transaction."""

from typing import Final

import anyio
from starknet_py.constants import FIELD_PRIME
from starknet_py.net.client_models import Call

from channelkit.backend import Account, ChannelTerms, GameState, MoveRecord, Submission, Submitter
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError, Rejected
from channelkit_backends.starknet import calldata, felts
from channelkit_backends.starknet.connection import Connection
from channelkit_backends.starknet.costs import FEE_UNIT, FRI_PER_FEE_UNIT, LIMITS
from channelkit_backends.starknet.felts import byte_array
from channelkit_backends.starknet.node import Reverted
from channelkit_backends.starknet.settings import STRK
from channelkit_backends.starknet.wallet import Wallet

_UNREGISTERED: Final = "the program is not registered"


class StarknetAccount(Account):
    """With a `program`, and a peer who names the same, a channel counts in the record of wins."""

    def __init__(
        self, connection: Connection, wallet: Wallet, play_money: bool, program: bytes = b""
    ) -> None:
        self.program = program
        self.connection = connection
        self.wallet = wallet
        self.play_money = play_money
        self.payout = wallet.address.to_bytes(32)

    async def balance(self) -> int:
        connection = self.connection
        return await connection.balance(connection.token, self.wallet.address) // connection.unit

    async def check_funds(self, deposit: int, fees: int) -> None:
        connection, address = self.connection, self.wallet.address
        needs = {STRK: fees * FRI_PER_FEE_UNIT}
        needs[connection.token] = needs.get(connection.token, 0) + deposit * connection.unit
        for token, needed in needs.items():
            shortfall = needed - await connection.balance(token, address)
            if shortfall > 0 and connection.faucet and self.play_money:
                await connection.faucet.mint(token, address, 2 * shortfall)
                shortfall = needed - await connection.balance(token, address)
            if shortfall > 0:
                lacking = (
                    f"{-(-shortfall // FRI_PER_FEE_UNIT):,} {FEE_UNIT}"
                    if token == STRK
                    else f"{-(-shortfall // connection.unit):,} units of token {token:#x}"
                )
                raise BackendError(
                    f"account {address:#x} is {lacking} short of a deposit of {deposit:,}"
                    f" and a reserve of {fees:,} {FEE_UNIT} for fees"
                )

    def playing(self, program: bytes) -> "StarknetAccount":
        """This account, naming a program's commitment in the channels that it opens."""
        return StarknetAccount(self.connection, self.wallet, self.play_money, program)

    async def prepare(self, deposit: int) -> bytes:
        return self.program

    async def endorse(self, terms: ChannelTerms, me: int) -> bytes:
        note = terms.parties[1 - me].note
        if note and not (len(note) == 32 and any(note)):
            raise BackendError("the other player's note does not name a program")
        return b""

    async def submit(self, by: Submitter, submission: Submission, attempt: int = 0) -> None:
        match submission:
            case ask.Fund(endorsements):
                await self._fund(by, endorsements, attempt)
            case ask.Close():
                await self._close(by, submission, attempt)
            case ask.Move(before=game) | ask.Defend(record=MoveRecord(before=game)):
                await self._run(by, await self._call(by, submission), game, attempt)
            case _:
                await self.wallet.send([await self._call(by, submission)], attempt)

    async def _fund(self, by: Submitter, endorsements: tuple[bytes, bytes], attempt: int) -> None:
        """An endorsement is an offer's id and its key's signature. The taker funds both seats."""
        if endorsements[by.me]:
            return
        call = self._on_channel(by, "fund", by.me)
        if theirs := endorsements[1 - by.me]:
            if len(theirs) <= 32 or int.from_bytes(theirs[:32]) >= FIELD_PRIME:
                raise Rejected("the other player's endorsement names no offer")
            offer, signature = int.from_bytes(theirs[:32]), felts.signature(theirs[32:])
            call = self._on_channel(by, "take_offer", by.me, offer, *signature)
        approval = self.connection.approval(by.terms.deposits[by.me])
        await self.wallet.send([approval, call], attempt)

    async def _close(self, by: Submitter, close: ask.Close, attempt: int) -> None:
        """Withdraw in the same transaction, unless that is what makes it fail."""
        call = await self._call(by, close)
        if attempt == 0 and close.balances[by.me]:
            try:
                await self.wallet.send([call, await self._call(by, ask.Withdraw())])
                return
            except Reverted:
                pass
        await self.wallet.send([call], attempt)

    async def _run(self, by: Submitter, call: Call, game: GameState, attempt: int) -> None:
        """The first move that a program ever runs on chain has to store it first."""
        try:
            await self.wallet.send([call], attempt)
        except Reverted as refusal:
            if refusal.reason != _UNREGISTERED:
                raise
            program = by.programs[game.setup.program]
            if registration := await self.connection.register(self.wallet, program, attempt):
                with anyio.move_on_after(LIMITS.retry_seconds):
                    await self.wallet.wait(registration)
            await self.wallet.send([call], attempt)

    async def _call(self, by: Submitter, submission: Submission) -> Call:
        """The contract keeps only fingerprints, so some calls repeat what its events said."""
        match submission:
            case ask.Refund():
                return self._on_channel(by, "refund")
            case ask.Withdraw():
                return self._on_channel(by, "withdraw", by.me)
            case ask.Defend(record):
                return self._on_channel(by, "defend", *byte_array(record.encode()))
            case ask.Finalize():
                state = (await self.connection.observe(by.terms)).latest.state
                if state is None:
                    raise Rejected("there is no dispute")
                return self._on_channel(by, "finalize", *byte_array(state.encode()))
            case ask.Timeout(number):
                for each in (await self.connection.observe(by.terms)).latest.games:
                    if each.game.setup.number == number:
                        return self._on_channel(by, "timeout", *byte_array(each.game.encode()))
                raise Rejected("no such game")
            case _:
                assert not isinstance(submission, ask.Fund)
                function, arguments = calldata.of_choice(by, submission)
                return self._on_channel(by, function, *arguments)

    def _on_channel(self, by: Submitter, function: str, *arguments: int) -> Call:
        return self.connection.call(function, *calldata.of_terms(by.terms), *arguments)
