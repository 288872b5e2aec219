"""`channelkit play`: a whole match on this machine."""

from collections.abc import Sequence
from typing import Annotated

import anyio
from typer import Option

from channelkit.cli import flags
from channelkit.cli.attending import Console, attend, mark_reported
from channelkit.cli.hub_flags import Name, Spectators, refuse_flags, visit
from channelkit.home import data_folder
from channelkit.play.cheater import cheat_kinds
from channelkit.play.dealing import Deal
from channelkit.play.participant import Options
from channelkit.plugins import load_backend, load_game
from channelkit.rules import Player
from channelkit.runtime.channel import Channel
from channelkit.runtime.client import choose_settings, open_client
from channelkit.runtime.pair import connect_pair, skip_waits
from channelkit.runtime.plan import Plan
from channelkit.runtime.sitting import Sitting
from channelkit.seat import seat_of


def play(
    game: flags.Game,
    backend: flags.BackendName = "local",
    me: flags.Me = None,
    vs: Annotated[str | None, Option(help="The opposing bot.")] = None,
    seat: flags.Seat = "a",
    stake: flags.Stake = 100,
    term: flags.Terms = None,
    preset: flags.Preset = None,
    ui: flags.Ui = "terminal",
    seed: flags.Seed = None,
    record: flags.Record = None,
    cheat: Annotated[str | None, Option(metavar="KIND", help="The opponent misbehaves.")] = None,
    on_chain: flags.OnChain = False,
    move_timeout: flags.MoveTimeout = None,
    dispute_timeout: flags.DisputeTimeout = None,
    hub: flags.Hub = None,
    name: Name = None,
    spectators: Spectators = False,
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Fund a channel, play a match against a bot or whoever a hub finds, and settle."""
    rules, ui, my_seat = load_game(game), flags.read_ui(ui), flags.read_seat(seat)
    mine, path = flags.read_player(rules, me, ui), flags.read_record(record)
    ours = Options(seed=seed, on_chain=on_chain, record=path is not None)
    if hub is not None:
        refuse_flags("is not for matchmaking", cheat=cheat, seat=my_seat != Player.A)
        deal = flags.read_deal(load_backend(backend), rules, stake, preset, term, move_timeout)
        timeout = deal.backend.limits.dispute_timeout.check("the dispute timeout", dispute_timeout)
        how = {"bot": mine, "options": ours, "spectators": spectators, "record": path}
        there = visit(hub, name, ui, Console(as_json), game_file=game, **how)
        anyio.run(there.find, deal, timeout, vs)
        return
    refuse_flags("needs --hub", name=name, spectators=spectators)
    theirs = flags.read_bot(rules, vs)
    if cheat is not None:
        cheat = flags.one_of(f"{rules.name} cheat", cheat, cheat_kinds(rules))
        rules = seat_of(rules).cheats.get(cheat, seat_of(rules)).game_to_play(rules)
    deal = flags.read_deal(load_backend(backend), rules, stake, preset, term, move_timeout)
    opponent = f"{theirs} (bot)"
    plans = [
        Plan.of(deal, game, proposer=my_seat == Player.A, bot=mine, opponent=opponent, record=path),
        Plan.of(deal, game, proposer=my_seat == Player.B, bot=theirs, is_opponent=True),
    ]
    options = [ours, Options(seed=seed, on_chain=on_chain, cheat=cheat)]
    anyio.run(_play, deal, my_seat, plans, options, dispute_timeout, ui, Console(as_json))


async def _play(
    deal: Deal,
    seat: Player,
    plans: Sequence[Plan],
    options: Sequence[Options],
    dispute_timeout: int | None,
    ui: str,
    console: Console,
) -> None:
    """`plans` and `options` are ours and then the opponent's."""
    settings = choose_settings(deal.backend, data_folder(), durable=True, private=True)
    a, b = seat, seat.other
    opened: list[Channel] = []
    async with open_client(deal.backend.name, settings=settings, games=[deal.rules.game]) as client:

        async def open_channel() -> Channel:
            pair = await connect_pair(
                client,
                deal.stakes,
                deal=deal,
                dispute_timeout=dispute_timeout,
                accounts=("bot", "default") if seat else ("default", "bot"),
                options=(options[a], options[b]),
                notes=(plans[a].notes, plans[b].notes),
            )
            opened.extend(
                (plans[a].start(client, pair[0], deal), plans[b].start(client, pair[1], deal))
            )
            client.tasks.start_soon(skip_waits, pair)
            return pair[seat]

        sitting = Sitting(await open_channel(), deal, plans[0].opponent, open_channel)
        await attend(client, sitting, plans[0], ui, console, alone=True)
        for channel in opened:
            await channel.settled()  # the opponent may still have to withdraw
        mark_reported(client, opened)
