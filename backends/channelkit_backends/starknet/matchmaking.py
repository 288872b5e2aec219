"""`channelkit starknet offer` and `take`: `host` and `join`, meeting on the chain."""

import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Annotated, Final

import anyio
from typer import Option

from channelkit import (
    BackendError,
    Client,
    Deal,
    Declined,
    LinkError,
    Options,
    UsageError,
    data_folder,
    load_game,
    open_client,
)
from channelkit.backend import Settings
from channelkit.commands import Console, Hosting, Joining, Plan, flags
from channelkit.errors import Violation
from channelkit.home import configured_settings
from channelkit.transport import TcpGuest, TcpHost
from channelkit_backends.starknet.backend import StarknetBackend
from channelkit_backends.starknet.lobby import MAX_OFFER_SECONDS, Details, Listing, Lobby

if TYPE_CHECKING:
    from channelkit_backends.starknet.maker import Maker

_LOOK_SECONDS: Final = 10


def network_settings() -> Settings:
    if settings := configured_settings(data_folder(), StarknetBackend.name):
        return settings
    raise UsageError(
        f"no network is configured: add a [starknet] table to {data_folder() / 'config.toml'}."
        " `channelkit starknet devnet` starts one on this machine, and prints that table"
    )


def offer(
    game: flags.Game,
    me: flags.Me = None,
    seat: flags.Seat = "a",
    stake: flags.Stake = 100,
    term: flags.Terms = None,
    preset: flags.Preset = None,
    ui: flags.Ui = "terminal",
    seed: flags.Seed = None,
    record: flags.Record = None,
    move_timeout: flags.MoveTimeout = None,
    dispute_timeout: flags.DisputeTimeout = None,
    listen: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="By default, any free one.")] = 0,
    advertise: Annotated[str | None, Option(help="The address to publish on chain.")] = None,
    account: flags.Account = None,
    as_json: flags.Json = False,
) -> None:
    """Post an offer with your stake, and play whoever takes it."""
    from channelkit_backends.starknet.maker import Maker

    rules, ui, my_seat = load_game(game), flags.read_ui(ui), flags.read_seat(seat)
    deal = flags.read_deal(StarknetBackend, rules, stake, preset, term, move_timeout)
    timeout = deal.backend.limits.dispute_timeout.check("the dispute timeout", dispute_timeout)
    bot, path = flags.read_player(rules, me, ui), flags.read_record(record)
    plan = Plan.of(deal, game, proposer=True, bot=bot, record=path)
    options, console = Options(seed=seed, record=bool(path)), Console(as_json)

    async def run() -> None:
        async with _connect(deal) as (backend, client), AsyncExitStack() as door:
            opening = TcpHost.open(backend, listen=listen, port=port, advertise=advertise)
            transport = await door.enter_async_context(opening)
            unused = transport.route
            expires = (await backend.head()).now + MAX_OFFER_SECONDS
            owner = await backend.account(account or "default")
            maker = Maker(owner, deal.commitment, deal.stakes[my_seat], expires)
            fees = await backend.fee(deal.worst_case(timeout).work)
            await maker.check_funds(maker.offer.stake, fees)
            console.say("If this program dies, `channelkit starknet withdraw` returns your stake.")
            try:
                await maker.post(_details(deal, str(transport.invitation)))
                console.say(f"Offer {maker.offer.id:#x} is posted. Ctrl-C withdraws it.")
                hosting = Hosting(client, deal, plan, options, my_seat, timeout, account)
                # Anyone can read the invitation, so a visitor who leaves must not use it up.
                while not await _receive(hosting, transport, maker, ui, console):
                    await door.aclose()
                    transport = await door.enter_async_context(TcpHost.restore(unused, backend))
            finally:
                with anyio.CancelScope(shield=True):
                    await _withdraw_if_open(maker, console)

    anyio.run(run)


async def _receive(
    hosting: Hosting, transport: TcpHost, maker: "Maker", ui: str, console: Console
) -> bool:
    """Play the next visitor. False if they left the offer untaken, and it is still good."""
    try:
        await hosting.play(transport, ui, console, wallet=maker)
    except (Declined, LinkError, Violation) as error:
        expired = time.time() > transport.invitation.expires * 60
        expired |= (await maker.connection.head()).now >= maker.offer.expires
        if expired or not await maker.is_open():
            raise
        console.say(f"A visitor left, and the offer stays open: {error}")
        return False
    return True


def take(
    game: flags.Game,
    me: flags.Me = None,
    stake: flags.Stake = 100,
    term: flags.Terms = None,
    preset: flags.Preset = None,
    ui: flags.Ui = "terminal",
    seed: flags.Seed = None,
    record: flags.Record = None,
    wait: Annotated[int, Option(min=0, help="Seconds to wait for such an offer.")] = 600,
    account: flags.Account = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Take the oldest offer of exactly this game, stake and terms, and play it."""
    rules, ui, path = load_game(game), flags.read_ui(ui), flags.read_record(record)
    wanted = flags.read_deal(StarknetBackend, rules, stake, preset, term, None)
    flags.read_player(rules, me, ui)
    if not yes and not sys.stdin.isatty():
        raise UsageError("there is no terminal to show the terms on; --yes accepts them unasked")
    options, console = Options(seed=seed, record=bool(path)), Console(as_json)
    name = account or "default"

    class Taking(Joining):
        def vet(self, deal: Deal) -> None:
            if (deal.commitment, _details(deal)) != (wanted.commitment, _details(wanted)):
                raise Declined("the offer's maker proposes another match than they posted")

    async def run() -> None:
        async with _connect(wanted) as (backend, client):
            taker = (await backend.account(name)).playing(wanted.commitment)
            transport = await _find(backend, wanted, taker.wallet.address, wait, console)
            taking = Taking(client, game, me, path, options, name, yes)
            await taking.play(transport, ui, console, wallet=taker)

    anyio.run(run)


@asynccontextmanager
async def _connect(deal: Deal) -> AsyncIterator[tuple[StarknetBackend, Client]]:
    async with (
        StarknetBackend.open(network_settings(), data_folder()) as backend,
        open_client(backend, games=[deal.rules.game]) as client,
    ):
        yield backend, client


def _details(deal: Deal, invitation: str = "") -> Details:
    return Details(deal.name, deal.rules.terms.encode(deal.terms), deal.stake, invitation)


async def _withdraw_if_open(maker: "Maker", console: Console) -> None:
    try:
        if await maker.is_open():
            await Lobby(maker.connection).withdraw(maker, maker.offer.id)
            console.say("The offer is withdrawn, and your stake is back.")
    except BackendError as error:
        console.say(f"If the offer is still open, `channelkit starknet withdraw` ends it: {error}")


async def _find(
    backend: StarknetBackend, wanted: Deal, taker: int, wait: int, console: Console
) -> TcpGuest:
    """A link to the first suitable maker who answers."""
    console.say(f"Looking for an offer of {wanted.name} with a stake of {wanted.stake}.")
    lobby, deadline = Lobby(backend.connection), anyio.current_time() + wait
    tried: set[int] = set()
    while True:
        for listing in await lobby.listings():
            offer = listing.offer
            if offer.id in tried or offer.maker == taker or not _suits(listing, wanted):
                continue
            tried.add(offer.id)
            try:
                transport = TcpGuest(listing.details.invitation)
                with anyio.fail_after(_LOOK_SECONDS):
                    await transport.look()
            except (Declined, LinkError, UsageError, TimeoutError):
                console.say(f"The maker of offer {offer.id:#x} does not answer.")
                continue
            console.say(f"Taking offer {offer.id:#x}, made by {offer.maker:#x}.")
            return transport
        if anyio.current_time() >= deadline:
            raise Declined("there is no such offer; `channelkit starknet offers` lists the rest")
        await anyio.sleep(5 * backend.poll_seconds)


def _suits(listing: Listing, wanted: Deal) -> bool:
    offer, details = listing
    same = offer.program == wanted.commitment and details == _details(wanted, details.invitation)
    return same and offer.stake in wanted.stakes
