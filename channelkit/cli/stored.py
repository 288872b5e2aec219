"""`channelkit resume`, `status` and `watch`: the channels in the data folder."""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from typing import Annotated, Any

import anyio
import typer
from msgspec.structs import replace

from channelkit.cli import flags
from channelkit.cli.attending import Console, attend, mark_reported, narrate, record_path
from channelkit.cli.network import PARTING_SECONDS
from channelkit.cli.tables import print_table
from channelkit.errors import ChannelkitError, LinkError, RulesError, UnknownName, UsageError
from channelkit.home import data_folder
from channelkit.runtime.channel import Channel, status_of
from channelkit.runtime.client import Client
from channelkit.runtime.pair import skip_waits
from channelkit.runtime.plan import Plan
from channelkit.runtime.reopening import open_client_for
from channelkit.runtime.sitting import Sitting
from channelkit.runtime.store import STORE_FILE, SqliteStore, StoredChannel, read_channels
from channelkit.runtime.watchtower import watch_channels
from channelkit.tasks import unwrapped_errors
from channelkit.transport import Transport, memory_transports, restore_transport


def resume(
    me: flags.Me = None,
    ui: flags.Ui = "terminal",
    abandon: Annotated[
        str | None,
        typer.Option(metavar="CHANNEL", help="Give up the play money of a host that is gone."),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Carry on every unfinished channel."""
    stored, damaged = read_channels(data_folder(), unreported=True)
    if abandon is not None:
        _abandon(abandon, stored, Console(as_json))
        return
    resuming = _Resuming(stored, me, flags.read_ui(ui), Console(as_json))
    for error in damaged:
        resuming.fail(error)
    # Both seats of a `play` are in the store, and go on together.
    groups: dict[object, list[StoredChannel]] = {}
    for each in stored:
        groups.setdefault(each.record.terms.id if _in_process(each) else each.key, []).append(each)
    if not stored and not damaged:
        resuming.console.say("There is nothing to resume.")
    with unwrapped_errors():
        anyio.run(resuming.run, list(groups.values()))
    raise typer.Exit(resuming.failed)


def _name(stored: StoredChannel) -> str:
    return stored.record.terms.id.hex()[:12]


def _in_process(stored: StoredChannel) -> bool:
    return bool(stored.setting.route["kind"] == "memory")


def _abandon(typed: str, stored: list[StoredChannel], console: Console) -> None:
    """Only on a borrowed ledger: anywhere else, a channel can be paid out alone."""
    borrowed = {_name(each): each for each in stored if "remote" in each.setting.settings}
    chosen = borrowed.get(typed.strip().lower()[:12])
    if chosen is None:
        raise UnknownName("channel on a host's ledger", typed, borrowed)
    with closing(SqliteStore(data_folder() / STORE_FILE)) as store, store.claim(chosen.key):
        store.mark_reported(chosen.record.terms.id, chosen.record.me)
    console.say(f"Channel {_name(chosen)} will no longer be resumed or watched.")


def _matches_before(stored: StoredChannel) -> int:
    """A rematch is a new channel in the very same setting."""
    everything, _ = read_channels(data_folder())
    return sum(each.key < stored.key and each.setting == stored.setting for each in everything)


class _Resuming:
    def __init__(
        self, stored: list[StoredChannel], me: str | None, ui: str, console: Console
    ) -> None:
        self._stored = stored
        self.console = console
        self.failed = False
        self._me = me
        self._ui = ui

    def fail(self, error: ChannelkitError | str) -> None:
        self.failed = True
        print(f"channelkit: {error}", file=sys.stderr)

    async def run(self, groups: list[list[StoredChannel]]) -> None:
        self._screen = anyio.Lock()
        async with anyio.create_task_group() as tasks:
            for seats in groups:
                tasks.start_soon(self._resume_or_report, seats)

    async def _resume_or_report(self, seats: list[StoredChannel]) -> None:
        """One channel's trouble must not stop the defence of the others."""
        try:
            async with open_client_for(seats, data_folder()) as client:
                await self._resume(client, seats)
        except ChannelkitError as error:
            self.fail(f"channel {_name(seats[0])}: {error}")

    async def _resume(self, client: Client, seats: list[StoredChannel]) -> None:
        plans = [self._plan(client, each) for each in seats]
        alone = _in_process(seats[0])
        async with self._transports(client, seats) as transports:
            channels = [await client.resume(*each) for each in zip(seats, transports, strict=True)]
            if alone and len(seats) == 1 and not seats[0].record.funded:
                channels[0].dispute()  # `play` stopped before it had stored the other seat
            if alone:
                client.tasks.start_soon(skip_waits, channels)
            for channel, plan in zip(channels, plans, strict=True):
                if plan:
                    plan.start(client, channel, plan.deal(client))
                else:
                    client.tasks.start_soon(channel.close)
            for channel, plan in zip(channels, plans, strict=True):
                await self._follow(client, channel, plan, alone)
            for channel in channels:
                await channel.settled()
            with anyio.move_on_after(PARTING_SECONDS):
                await transports[0].part() if transports[0] else None
            mark_reported(client, channels)

    def _plan(self, client: Client, stored: StoredChannel) -> Plan | None:
        plan = Plan.read(stored.setting.notes)
        if plan is None:
            return None
        try:
            game = plan.deal(client).rules.game
        except (RulesError, UsageError) as error:
            if _in_process(stored):
                raise
            self.fail(f"channel {_name(stored)} is defended, but cannot be played: {error}")
            return None
        if plan.record:
            plan = replace(plan, record=str(record_path(plan.record, _matches_before(stored))))
        if plan.is_opponent or stored.record.settlement:
            return replace(plan, bot=plan.bot or "random")
        if self._me is None and plan.bot is None and self._ui != "web" and not flags.at_terminal():
            raise UsageError("this seat is a human's: use a terminal, --ui web or --me BOT")
        return replace(plan, bot=flags.read_player(game, self._me or plan.bot, self._ui))

    @asynccontextmanager
    async def _transports(
        self, client: Client, seats: list[StoredChannel]
    ) -> AsyncIterator[list[Transport | None]]:
        route = seats[0].setting.route
        async with AsyncExitStack() as stack:
            if _in_process(seats[0]):
                yield [*memory_transports()] if len(seats) == 2 else [None]
                return
            if any(
                each.key > seats[0].key and each.setting.route == route for each in self._stored
            ):
                yield [None]  # the link has passed to a rematch
                return
            try:
                transport = await stack.enter_async_context(
                    restore_transport(route, client.backend)
                )
            except (LinkError, UsageError) as error:
                self.console.say(f"Going on without the opponent: {error}.")
                transport = None
            yield [transport]

    async def _follow(
        self, client: Client, channel: Channel, plan: Plan | None, alone: bool
    ) -> None:
        if plan is None:
            await narrate(channel, self.console)
        elif not plan.is_opponent:
            sitting = Sitting(channel, plan.deal(client), plan.opponent)
            async with AsyncExitStack() as stack:
                if plan.bot is None and self._ui == "terminal":
                    await stack.enter_async_context(self._screen)
                await attend(client, sitting, plan, self._ui, self.console, alone=alone)


def status(as_json: flags.Json = False) -> None:
    """List the stored channels and their balances."""
    stored, damaged = read_channels(data_folder())
    rows = [_summary(each) for each in stored]
    if as_json:
        print(json.dumps(rows))
    elif rows:
        print_table([{**row, "channel": row["channel"][:12]} for row in rows])
    else:
        print(f"There are no channels in {data_folder()}.")
    if damaged:
        raise damaged[0]


def _summary(stored: StoredChannel) -> dict[str, Any]:
    record, settlement = stored.record, stored.record.settlement
    return {
        "channel": record.terms.id.hex(),
        "backend": stored.setting.backend,
        "me": "ab"[record.me],
        "games": sorted({match.propose.name for match in record.matches.values()}),
        "status": settlement.ended.value if settlement else status_of(record).value,
        "deposits": list(record.terms.deposits),
        "balances": list(settlement.payouts if settlement else record.top.balances),
        "pots": 0 if settlement else record.top.total - sum(record.top.balances),
    }


def watch(
    until_settled: Annotated[
        bool, typer.Option("--until-settled", help="Stop once no channel is unfinished.")
    ] = False,
) -> None:
    """Defend the stored channels while no player is present."""
    console = Console(as_json=False)
    console.say(f"Watching the channels in {data_folder()}.")

    def add_game_files(client: Client, stored: StoredChannel) -> None:
        if plan := Plan.read(stored.setting.notes):
            client.catalog.add(plan.game)

    async def run() -> None:
        await watch_channels(console.say, prepare=add_game_files, until_settled=until_settled)

    anyio.run(run)
