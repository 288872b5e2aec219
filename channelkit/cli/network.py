"""`channelkit host` and `join`: a match between two machines."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Any

import anyio
from typer import Argument, Option

from channelkit.cli import flags
from channelkit.cli.attending import Console, attend, mark_reported
from channelkit.cli.hub_flags import Name, Spectators, refuse_flags, visit
from channelkit.cli.terms import describe_offer
from channelkit.errors import Declined, UsageError
from channelkit.play.dealing import Deal
from channelkit.play.participant import Options
from channelkit.plugins import load_backend, load_game
from channelkit.rules import Player
from channelkit.runtime.channel import Channel
from channelkit.runtime.client import Client, open_client
from channelkit.runtime.opening import ChannelOffer
from channelkit.runtime.plan import Plan
from channelkit.runtime.sitting import Sitting
from channelkit.transport import TcpGuest, TcpHost, Transport

PARTING_SECONDS = 30


def host(
    game: flags.Game,
    backend: flags.BackendName = "local",
    me: flags.Me = None,
    seat: flags.Seat = "a",
    stake: flags.Stake = 100,
    term: flags.Terms = None,
    preset: flags.Preset = None,
    ui: flags.Ui = "terminal",
    seed: flags.Seed = None,
    record: flags.Record = None,
    on_chain: flags.OnChain = False,
    move_timeout: flags.MoveTimeout = None,
    dispute_timeout: flags.DisputeTimeout = None,
    listen: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="By default, any free one.")] = 0,
    advertise: Annotated[str | None, Option(help="The address that the guest dials.")] = None,
    hub: flags.Hub = None,
    listed: Annotated[bool, Option("--listed", help="Show the offer in the hub's lobby.")] = False,
    name: Name = None,
    spectators: Spectators = False,
    account: flags.Account = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Print an invitation, and play whoever joins with it."""
    rules, ui, my_seat = load_game(game), flags.read_ui(ui), flags.read_seat(seat)
    deal = flags.read_deal(load_backend(backend), rules, stake, preset, term, move_timeout)
    timeout = deal.backend.limits.dispute_timeout.check("the dispute timeout", dispute_timeout)
    bot, path = flags.read_player(rules, me, ui), flags.read_record(record)
    plan = Plan.of(deal, game, proposer=True, bot=bot, record=path)
    options, console = Options(seed=seed, on_chain=on_chain, record=bool(path)), Console(as_json)
    if hub is not None:
        refuse_flags(
            "is not for a hub", listen=listen != "127.0.0.1", port=port, advertise=advertise
        )
        how = {"bot": bot, "options": options, "account": account, "spectators": spectators}
        there = visit(hub, name, ui, console, game_file=game, record=path, **how)
        anyio.run(there.host, deal, my_seat, timeout, listed)
        return
    refuse_flags("needs --hub", listed=listed, name=name, spectators=spectators)

    async def run() -> None:
        async with open_client(deal.backend.name, games=[rules]) as client:
            if client.backend.settings is None:
                raise UsageError(_no_network(deal.backend.name))
            listening = TcpHost.open(client.backend, listen=listen, port=port, advertise=advertise)
            async with listening as transport:
                print(transport.invitation, flush=True)
                console.say("Give the line above to your opponent, for `channelkit join`.")
                hosting = Hosting(client, deal, plan, options, my_seat, timeout, account)
                await hosting.play(transport, ui, console)

    anyio.run(run)


class Hosting:
    def __init__(
        self,
        client: Client,
        deal: Deal,
        plan: Plan,
        options: Options,
        seat: Player,
        dispute_timeout: int,
        account: str | None,
    ) -> None:
        self._client = client
        self._deal = deal
        self._plan = plan
        self._seat = seat
        self._timeout = dispute_timeout
        self._how: dict[str, Any] = {"account": account or "default", "options": options}

    async def play(self, transport: Transport, ui: str, console: Console, **more: Any) -> None:
        """`more` goes to `Client.host`."""
        client, deal, plan = self._client, self._deal, self._plan
        worst = deal.worst_case(self._timeout)
        fees = await client.backend.fee(worst.work)
        offer = ChannelOffer(self._seat, deal.stakes, self._timeout, deal, worst, fees)
        console.say(describe_offer(offer, client.backend))

        async def open_channel() -> Channel:
            channel = await client.host(
                transport,
                deal=deal,
                seat=self._seat,
                dispute_timeout=self._timeout,
                notes=plan.notes,
                **self._how,
                **more,
            )
            return plan.start(client, channel, deal)

        await _sit(client, transport, open_channel, lambda: (deal, plan), ui, console)


def join(
    invitation: Annotated[
        str, Argument(help="The first line that `channelkit host` printed, or a hub's code.")
    ],
    game: flags.GameFile = None,
    backend: Annotated[str | None, Option(help="Refuse any other backend.")] = None,
    me: flags.Me = None,
    ui: flags.Ui = "terminal",
    seed: flags.Seed = None,
    record: flags.Record = None,
    on_chain: flags.OnChain = False,
    hub: flags.Hub = None,
    name: Name = None,
    spectators: Spectators = False,
    account: flags.Account = None,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """See a host's terms, and play if you agree."""
    path, ui = flags.read_record(record), flags.read_ui(ui)
    options = Options(seed=seed, on_chain=on_chain, record=bool(path))
    if hub is not None or "://" in invitation:
        url, _, code = "".join(invitation.split()).rstrip("/").rpartition("/")
        how = {"options": options, "account": account, "spectators": spectators, "record": path}
        there = visit(hub or url, name, ui, Console(as_json), game_file=game, **how)
        _check_can_ask(yes)
        anyio.run(there.join, code, backend, me, partial(_agree, yes))
        return
    refuse_flags("needs a hub", name=name, spectators=spectators)
    transport, games = TcpGuest(invitation), [load_game(game)] if game else []
    _check_can_ask(yes)

    async def run() -> None:
        welcome = await transport.look()
        if backend and load_backend(backend).name != welcome.backend:
            raise Declined(f"the host plays on {welcome.backend}, not {backend}")
        settings = {"remote": dict(transport.route)} if welcome.shares_ledger else None
        async with open_client(welcome.backend, settings=settings, games=games) as client:
            if client.backend.settings is None:
                raise UsageError(_no_network(welcome.backend))
            wallet = account or ("guest" if welcome.shares_ledger else "default")
            joining = Joining(client, game, me, path, options, wallet, yes)
            await joining.play(transport, ui, Console(as_json))

    anyio.run(run)


class Joining:
    def __init__(
        self,
        client: Client,
        game: str | None,
        me: str | None,
        record: str | None,
        options: Options,
        account: str,
        yes: bool,
    ) -> None:
        self._client = client
        self._game = game
        self._me = me
        self._record = record
        self._yes = yes
        self._how: dict[str, Any] = {"account": account, "options": options}
        self._agreed: tuple[ChannelOffer, Deal, Plan] | None = None

    def vet(self, deal: Deal) -> None:
        """Raise Declined unless this is the match that was advertised, if one was."""

    async def play(self, transport: Transport, ui: str, console: Console, **more: Any) -> None:
        """`more` goes to `Client.join`."""
        client = self._client
        notes: dict[str, Any] = {}

        async def approve(offer: ChannelOffer) -> bool:
            deal = offer.deal
            if deal is None or offer.deposits != deal.stakes:
                raise Declined("this host offers a bare channel, which only the SDK can join")
            self.vet(deal)
            if self._agreed:  # a rematch needs no asking, and must be on the same terms
                return _essence(offer) == _essence(self._agreed[0])
            bot = flags.read_player(deal.rules.game, self._me, ui)
            plan = Plan.of(deal, self._game, proposer=False, bot=bot, record=self._record)
            console.say(describe_offer(offer, client.backend))
            self._agreed = (offer, deal, plan)
            notes.update(plan.notes)
            return await _agree(self._yes)

        def agreed() -> tuple[Deal, Plan]:
            assert self._agreed
            return self._agreed[1:]

        async def open_channel() -> Channel:
            channel = await client.join(
                transport, approve=approve, notes=notes, **self._how, **more
            )
            deal, plan = agreed()
            return plan.start(client, channel, deal)

        await _sit(client, transport, open_channel, agreed, ui, console)


async def _sit(
    client: Client,
    transport: Transport,
    open_channel: Callable[[], Awaitable[Channel]],
    agreed: Callable[[], tuple[Deal, Plan]],
    ui: str,
    console: Console,
) -> None:
    before = len(client.unfinished())
    with warning_of_deposit(lambda: len(client.unfinished()) > before):
        channel = await open_channel()
    deal, plan = agreed()
    console.say("The channel is funded.")
    sitting = Sitting(channel, deal, plan.opponent, open_channel)
    await attend(client, sitting, plan, ui, console)
    with anyio.move_on_after(PARTING_SECONDS):
        await transport.part()
        mark_reported(client, sitting.channels)


@contextmanager
def warning_of_deposit(may_have_paid: Callable[[], bool]) -> Iterator[None]:
    try:
        yield
    except anyio.get_cancelled_exc_class():
        if may_have_paid():
            print("A deposit may have been made; run `channelkit resume`.", file=sys.stderr)
        raise


def _essence(offer: ChannelOffer) -> object:
    return offer.seat, offer.deposits, offer.dispute_timeout, offer.deal and offer.deal.intent


def _check_can_ask(yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise UsageError("there is no terminal to show the terms on; --yes accepts them unasked")


async def _agree(unasked: bool) -> bool:
    if unasked:
        return True
    print("Play? [y/N] ", end="", file=sys.stderr, flush=True)
    await anyio.wait_readable(sys.stdin)  # the link must keep beating while the person reads
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _no_network(backend: str) -> str:
    return (
        f"two machines need the same {backend} network, and none is configured: "
        f"add a [{backend}] table to config.toml in the data folder"
    )
