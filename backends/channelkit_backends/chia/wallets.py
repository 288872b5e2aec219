"""Where a player's money is: under a key of our own, or in their Chia wallet."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple, Protocol

from chia_rs import AugSchemeMPL, Coin, PrivateKey, SpendBundle, tree_hash
from msgspec import Struct

from channelkit.errors import BackendError, UsageError
from channelkit_backends.chia import addresses, clvm
from channelkit_backends.chia.clvm import Condition
from channelkit_backends.chia.coins import Locked
from channelkit_backends.chia.node import CoinRecord, Network, Node
from channelkit_backends.chia.rpc import Rpc

_ADDRESSES: Final = 100
_WALLET_PATH: Final = (12381, 8444, 2)
_XCH_WALLET: Final = 1


class Output(NamedTuple):
    puzzle_hash: bytes
    amount: int


class Wallet(Protocol):
    puzzle_hash: bytes
    """Where it receives money. Known once `coins` has answered."""

    async def coins(self) -> list[Coin]:
        """Confirmed and unspent."""

    async def spend(self, coin: Coin, outputs: Sequence[Output], alongside: Coin) -> SpendBundle:
        """Sign, without sending, a spend that is valid only in a block that spends `alongside`.

        What the outputs leave of the coin must go to the farmer.
        """


class KeyWallet:
    """Standard coins at a key's first unhardened addresses, as any Chia wallet derives them."""

    def __init__(
        self, node: Node, signing_data: bytes, seed: bytes, count: int = _ADDRESSES
    ) -> None:
        from chia_wallet_sdk import Constants, SecretKey

        self._node = node
        self._signing_data = signing_data
        self._keys: dict[bytes, tuple[PrivateKey, bytes]] = {}
        parent = SecretKey.from_seed(seed).derive_unhardened_path(list(_WALLET_PATH))
        standard = Constants.p2_delegated_puzzle_or_hidden_puzzle()
        for index in range(count):
            synthetic = parent.derive_unhardened(index).derive_synthetic()
            key = PrivateKey.from_bytes(synthetic.to_bytes())
            puzzle = clvm.curry(standard, bytes(key.get_g1()))
            self._keys[bytes(tree_hash(puzzle))] = key, puzzle
        self.puzzle_hash = next(iter(self._keys))

    async def coins(self) -> list[Coin]:
        return await self._node.unspent(self._keys)

    async def spend(self, coin: Coin, outputs: Sequence[Output], alongside: Coin) -> SpendBundle:
        key, puzzle = self._keys[coin.puzzle_hash]
        conditions = clvm.listed(
            *(clvm.atoms(Condition.CREATE_COIN, *output) for output in outputs),
            clvm.atoms(Condition.RESERVE_FEE, _fee(coin, outputs)),
            clvm.atoms(Condition.ASSERT_CONCURRENT_SPEND, alongside.name()),
        )
        delegated = clvm.quoted(conditions)
        signature = AugSchemeMPL.sign(key, tree_hash(delegated) + coin.name() + self._signing_data)
        solution = clvm.listed(clvm.NIL, delegated, clvm.NIL)
        return SpendBundle([Locked(coin, puzzle).spend(solution)], signature)


def read_seed(path: Path) -> bytes:
    """The words are never shown, in an error or anywhere else."""
    from chia_wallet_sdk import Mnemonic

    try:
        words = " ".join(path.read_text("utf-8-sig").lower().split())
    except OSError as error:
        raise UsageError(f"cannot read the key file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"the key file {path} is not UTF-8 text") from None
    if not Mnemonic.verify(words):
        raise UsageError(f"the key file {path} must hold the 24 words of a Chia key")
    return bytes(Mnemonic(words).to_seed(""))


class _FingerprintReply(Struct):
    fingerprint: int | None


class _AddressReply(Struct):
    address: str


class _CoinsReply(Struct):
    confirmed_records: list[CoinRecord]


class _Transaction(Struct):
    spend_bundle: SpendBundle


class _SignedReply(Struct):
    signed_tx: _Transaction


class RpcWallet:
    """The player's own wallet signs each spend, so its key never reaches us."""

    def __init__(self, rpc: Rpc, network: Network, fingerprint: int | None) -> None:
        self._rpc = rpc
        self._network = network
        self._fingerprint = fingerprint
        self.puzzle_hash = b""

    async def check(self) -> None:
        """At each use, since its owner may close it or log in to another key at any time."""
        rpc, network, wanted = self._rpc, self._network, self._fingerprint
        theirs = (await rpc.call("get_network_info", Network)).network_name
        if theirs != network.network_name:
            raise BackendError(f"{rpc.name} is on {theirs!r}, not {network.network_name!r}")
        logged_in = (await rpc.call("get_logged_in_fingerprint", _FingerprintReply)).fingerprint
        if logged_in != wanted:
            raise BackendError(f"{rpc.name} is logged in to key {logged_in}, not {wanted}")
        if not self.puzzle_hash:
            method = "get_next_address"
            reply = await rpc.call(method, _AddressReply, wallet_id=_XCH_WALLET, new_address=False)
            try:
                self.puzzle_hash = addresses.decode(reply.address, network.network_prefix)
            except ValueError:
                raise BackendError(f"{rpc.name} gave a malformed address") from None

    async def coins(self) -> list[Coin]:
        await self.check()
        reply = await self._rpc.call("get_spendable_coins", _CoinsReply, wallet_id=_XCH_WALLET)
        return [record.coin for record in reply.confirmed_records]

    async def spend(self, coin: Coin, outputs: Sequence[Output], alongside: Coin) -> SpendBundle:
        together = {
            "opcode": Condition.ASSERT_CONCURRENT_SPEND,
            "args": {"coin_id": alongside.name().hex()},
        }
        reply = await self._rpc.call(
            "create_signed_transaction",
            _SignedReply,
            wallet_id=_XCH_WALLET,
            coins=[coin.to_json_dict()],
            additions=[{"puzzle_hash": to.hex(), "amount": amount} for to, amount in outputs],
            fee=_fee(coin, outputs),
            extra_conditions=[together],
            sign=True,
            push=False,
        )
        bundle = reply.signed_tx.spend_bundle
        self._check_tied(bundle, alongside)
        return bundle

    def _check_tied(self, bundle: SpendBundle, alongside: Coin) -> None:
        """An old wallet ignores `extra_conditions`, and anyone could take such a deposit."""
        tie = [bytes([Condition.ASSERT_CONCURRENT_SPEND]), alongside.name()]
        for spend in bundle.coin_spends:
            try:
                _, conditions = clvm.run(bytes(spend.puzzle_reveal), bytes(spend.solution))
            except ValueError:
                raise BackendError(f"{self._rpc.name} signed a spend that fails") from None
            if tie not in conditions:
                raise BackendError(f"{self._rpc.name} left out a condition; upgrade the wallet")


def _fee(coin: Coin, outputs: Sequence[Output]) -> int:
    return int(coin.amount) - sum(output.amount for output in outputs)
