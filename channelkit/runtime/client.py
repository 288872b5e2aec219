"""A player's connection to one chain, with the channels on it."""

from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing
from os import urandom
from pathlib import Path
from typing import Any, Final

import anyio
from anyio.abc import TaskGroup

from channelkit.backend import PROTOCOL_VERSION, Account, Backend, Party, Settings
from channelkit.errors import BackendError, Declined, UsageError, Violation
from channelkit.home import configured_settings, data_folder
from channelkit.play.dealing import NO_CHANNEL, Deal, WorstCase
from channelkit.play.participant import Options
from channelkit.plugins import Catalog, GameClass, load_backend
from channelkit.protocol import handshake
from channelkit.protocol.messages import Join, Offer
from channelkit.protocol.record import new_record
from channelkit.rules import Player
from channelkit.runtime.channel import Channel
from channelkit.runtime.driver import ChannelDriver, log
from channelkit.runtime.opening import ChannelOffer, Line
from channelkit.runtime.store import (
    STORE_FILE,
    MemoryStore,
    Setting,
    SqliteStore,
    Store,
    StoredChannel,
    load_all,
)
from channelkit.runtime.watcher import Watcher
from channelkit.tasks import background_tasks
from channelkit.transport import Transport

Notes = Mapping[str, Any]

MAX_UNFUNDED: Final = 256


class Client:
    """Made by `open_client`. Its channels are defended for as long as it is open."""

    def __init__(
        self,
        backend: Backend,
        store: Store,
        tasks: TaskGroup,
        catalog: Catalog,
        entropy: Callable[[int], bytes] = urandom,
    ) -> None:
        self.backend = backend
        self.store = store
        self.tasks = tasks
        self.catalog = catalog
        self.entropy = entropy
        self.watcher = Watcher(backend, tasks)
        self._submitting: dict[str, anyio.Lock] = defaultdict(anyio.Lock)
        self._unfunded: set[Line] = set()
        tasks.start_soon(self.watcher.run)

    def turn_to_submit(self, account: str) -> anyio.Lock:
        """An account's transactions go one at a time, since they share nonces and coins."""
        return self._submitting[account]

    def deal(
        self,
        game: GameClass | str | Path,
        *,
        stake: int,
        terms: Any = None,
        move_timeout: int | None = None,
    ) -> Deal:
        """Check a match against the rules and the chain, to name it when hosting."""
        return Deal(type(self.backend), self.catalog.add(game), stake, terms, move_timeout)

    async def host(
        self,
        transport: Transport,
        *,
        deposits: tuple[int, int] | None = None,
        deal: Deal | None = None,
        seat: Player = Player.A,
        dispute_timeout: int | None = None,
        account: str = "default",
        wallet: Account | None = None,
        options: Options | None = None,
        notes: Notes | None = None,
    ) -> Channel:
        """Offer a channel to whoever the transport connects, and wait until it is funded.

        With a `deal`, the guest sees the match beforehand, and the deposits default to its stakes.
        A `wallet` stands in for the named account until the channel is next resumed.
        """
        deposits = deposits or (deal.stakes if deal else None)
        if deposits is None:
            raise UsageError("hosting needs deposits or a deal")
        handshake.check_deposits(deposits)
        backend = self.backend
        timeout = backend.limits.dispute_timeout.check("the dispute timeout", dispute_timeout)
        worst = deal.worst_case(timeout) if deal else None
        wallet, secret = wallet or await self._account(account, deal), urandom(32)
        party = await self._party(wallet, secret, deposits[seat], worst)
        intent = deal.intent if deal else None
        offer = Offer(
            PROTOCOL_VERSION, backend.domain, int(seat), party, deposits[1 - seat], timeout, intent
        )
        async with self._opening(transport, offer) as line:
            join = await line.expect(Join)
            handshake.check_join(join, offer, backend, (await backend.head()).now)
            setting = self._setting(transport, account, options, notes)
            driver = await self._store_channel(offer, join, seat, secret, wallet, setting)
            line.hand_over(driver)
        return await self._funded(driver, line)

    async def join(
        self,
        transport: Transport,
        *,
        approve: Callable[[ChannelOffer], Awaitable[bool]],
        account: str = "default",
        wallet: Account | None = None,
        options: Options | None = None,
        notes: Notes | None = None,
    ) -> Channel:
        """Take a host's offer if `approve` agrees to it, and wait until the channel is funded."""
        backend = self.backend
        async with self._opening(transport, None) as line:
            offer = await line.expect(Offer)
            handshake.check_offer(offer, backend)
            shown = await self._show(offer)
            if not await approve(shown):
                raise Declined("the terms were declined")
            wallet, secret = wallet or await self._account(account, shown.deal), urandom(32)
            party = await self._party(wallet, secret, offer.guest_deposit, shown.worst_case)
            join = Join(party, (await backend.head()).now + backend.limits.funding_timeout.default)
            setting = self._setting(transport, account, options, notes)
            driver = await self._store_channel(offer, join, shown.seat, secret, wallet, setting)
            line.hand_over(driver, offer)
        return await self._funded(driver, line)

    def unfinished(self) -> list[StoredChannel]:
        """The stored channels on this chain that have not settled. A damaged one is logged."""
        stored, damaged = load_all(self.store)
        for error in damaged:
            log.error("%s", error)
        here = (each for each in stored if not each.record.settlement)
        return [each for each in here if each.record.terms.domain == self.backend.domain]

    async def account_of(self, stored: StoredChannel) -> Account:
        """The account that pays for a stored channel, which must live on this client's chain."""
        if stored.record.terms.domain != self.backend.domain:
            raise BackendError("this channel lives on another chain, contract or ledger")
        return await self.backend.account(stored.setting.account)

    async def resume(self, stored: StoredChannel, transport: Transport | None = None) -> Channel:
        """Carry on a stored channel. With no transport it is only defended."""
        driver = self._start(stored.key, await self.account_of(stored))
        if transport and not driver.record.settlement:
            line = Line()
            line.hand_over(driver)
            self.tasks.start_soon(line.run, transport)
            self.tasks.start_soon(_hang_up_at_end, driver, line)
        return Channel(driver)

    @asynccontextmanager
    async def _opening(self, transport: Transport, greeting: Offer | None) -> AsyncIterator[Line]:
        if len(self._unfunded) >= MAX_UNFUNDED:
            raise UsageError(f"at most {MAX_UNFUNDED} channels may be waiting to open at once")
        line = Line(greeting)
        self._unfunded.add(line)
        self.tasks.start_soon(line.run, transport)
        try:
            yield line
        except BaseException as error:
            self._unfunded.remove(line)
            # Other errors may name our balance or our files, which are not the peer's business.
            told = isinstance(error, Declined | Violation)
            await line.refuse(str(error) if told else "the channel could not be opened")
            raise

    async def _show(self, offer: Offer) -> ChannelOffer:
        deposits = (offer.party.deposit, offer.guest_deposit)
        deal = worst = None
        if offer.intent:
            deal = Deal.read(type(self.backend), self.catalog, offer.intent, NO_CHANNEL)
            worst = deal.worst_case(offer.dispute_timeout)
        return ChannelOffer(
            Player(offer.seat).other,
            (deposits[offer.seat], deposits[1 - offer.seat]),
            offer.dispute_timeout,
            deal,
            worst,
            await self.backend.fee(worst.work if worst else 0),
        )

    async def _account(self, name: str, deal: Deal | None) -> Account:
        account = await self.backend.account(name)
        return account.playing(deal.commitment) if deal else account

    async def _party(
        self, wallet: Account, secret: bytes, deposit: int, worst: WorstCase | None
    ) -> Party:
        await wallet.check_funds(deposit, await self.backend.fee(worst.work if worst else 0))
        key = self.backend.scheme.signer(secret).public
        return Party(key, wallet.payout, deposit, await wallet.prepare(deposit))

    def _setting(
        self, transport: Transport, account: str, options: Options | None, notes: Notes | None
    ) -> Setting:
        return Setting(
            backend=self.backend.name,
            settings=dict(self.backend.settings or {}),
            account=account,
            route=dict(transport.route),
            options=options or Options(),
            notes=dict(notes or {}),
        )

    async def _store_channel(
        self, offer: Offer, join: Join, me: int, secret: bytes, wallet: Account, setting: Setting
    ) -> ChannelDriver:
        terms = handshake.agreed_terms(offer, join)
        record = new_record(terms, int(me), secret, await wallet.endorse(terms, int(me)))
        return self._start(self.store.add(setting, record).key, wallet)

    def _start(self, key: int, wallet: Account) -> ChannelDriver:
        with ExitStack() as claim:
            claim.enter_context(self.store.claim(key))
            # Read only once the claim is ours, or the last writer's final pass could be missed.
            driver = ChannelDriver(self, self.store.load(key), wallet)
            self.tasks.start_soon(self._defend, driver, claim.pop_all())
        return driver

    async def _defend(self, driver: ChannelDriver, claim: ExitStack) -> None:
        with claim:
            self.watcher.add(driver)
            try:
                await driver.finished.wait()
            finally:
                self.watcher.remove(driver)
                if not driver.record.settlement:
                    driver.halt(UsageError("the client has been closed"))

    async def _funded(self, driver: ChannelDriver, line: Line) -> Channel:
        self.tasks.start_soon(_hang_up_at_end, driver, line)
        record = driver.record
        try:
            await driver.until(lambda: record.funded or record.settlement is not None)
        except anyio.get_cancelled_exc_class():
            # Nobody will hold this channel, so any deposit must find its own way back.
            driver.session.close()
            driver.step()
            raise
        finally:
            self._unfunded.remove(line)
        if not record.funded:
            raise Declined("the channel was not funded; any deposit of ours has come back")
        return Channel(driver)


async def _hang_up_at_end(driver: ChannelDriver, line: Line) -> None:
    await driver.finished.wait()
    line.scope.cancel()


@asynccontextmanager
async def open_client(
    backend: str | Backend = "local",
    *,
    settings: Settings | None = None,
    durable: bool = True,
    home: Path | None = None,
    games: Sequence[GameClass] = (),
    entropy: Callable[[int], bytes] = urandom,
) -> AsyncIterator[Client]:
    """Connect to a chain, by default the one in `config.toml`.

    Channels are stored in the data folder, unless `durable` is false or the chain is a sandbox that
    ends with this process. `games` are playable beside the installed ones. `entropy` feeds the
    Seats, for tests that need the same cards twice; it never makes keys.
    """
    home = home or data_folder()
    async with AsyncExitStack() as stack:
        if isinstance(backend, str):
            kind = load_backend(backend)
            if settings is None:
                settings = choose_settings(kind, home, durable=durable, private=False)
            backend = await stack.enter_async_context(kind.open(settings, home))
        store: Store = MemoryStore()
        if durable and backend.settings is not None:
            store = stack.enter_context(closing(SqliteStore(home / STORE_FILE)))
        tasks = await stack.enter_async_context(background_tasks())
        yield Client(backend, store, tasks, Catalog(*games), entropy)


def choose_settings(kind: type[Backend], home: Path, *, durable: bool, private: bool) -> Settings:
    configured = configured_settings(home, kind.name)
    return configured or (kind.default_settings(private) if durable else {})
