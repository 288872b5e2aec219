"""Following a sitting to its end, on a screen or as lines of text, and reporting the result."""

import json
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio

from channelkit.errors import StorageError, UsageError
from channelkit.play import events
from channelkit.runtime.channel import Channel, ChannelStatus
from channelkit.runtime.client import Client
from channelkit.runtime.plan import Plan
from channelkit.runtime.sitting import Sitting


class Console:
    """With `--json`, words go to standard error and only results to standard output."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json

    def say(self, text: str) -> None:
        print(text, file=sys.stderr if self.as_json else sys.stdout, flush=True)

    def result(self, report: dict[str, Any], unit: str) -> None:
        print(json.dumps(report) if self.as_json else _in_words(report, unit), flush=True)


def _in_words(report: dict[str, Any], unit: str) -> str:
    me, winner = report["me"], report["winner"]
    stake, payout = (report[field]["ab".index(me)] for field in ("stakes", "payouts"))
    verdict = "Nobody wins" if winner is None else "You win" if winner == me else "You lose"
    return (
        f"{verdict} at move {report['moves']}. Seat {me} staked {stake} and was paid {payout} "
        f"{unit} on {report['backend']} ({report['ended']}, {report['transactions']} transactions)."
    )


async def narrate(channel: Channel, console: Console, *, stop_at_fault: bool = False) -> None:
    with channel.events(moves=False) as happenings:
        async for event in happenings:
            match event:
                case events.News(text) | events.Warned(text=text):
                    console.say(text)
                case events.Disconnected() if channel.status is ChannelStatus.OPEN:
                    console.say("The connection dropped; waiting for the opponent to come back.")
                case events.Faulted(error=error) if stop_at_fault:
                    raise error
                case events.Faulted(error=error):
                    console.say("".join(traceback.format_exception(error)))
    await channel.settled()


async def attend(
    client: Client, sitting: Sitting, plan: Plan, ui: str, console: Console, *, alone: bool = False
) -> None:
    """`alone` means that the opponent is our own bot, so nothing is at risk if we stop."""
    try:
        await _show(sitting, plan, ui, console, alone)
    except anyio.get_cancelled_exc_class():  # Ctrl+C
        if not sitting.channel.settlement:
            print(f"channelkit: {_left_early(client, alone)}", file=sys.stderr)
        with suppress(StorageError):
            _write_transcripts(sitting, plan)
        raise
    for channel in sitting.channels:
        if channel.settlement:
            console.result(sitting.report(channel), channel.backend.unit)
    _write_transcripts(sitting, plan)
    if not sitting.channel.settlement:
        raise UsageError(_left_early(client, alone))


async def _show(sitting: Sitting, plan: Plan, ui: str, console: Console, alone: bool) -> None:
    if ui == "web":
        from channelkit.ui import run_web

        await run_web(sitting, announce=console.say)
    elif plan.bot is None:
        from channelkit.ui import run_terminal

        await run_terminal(sitting)
    else:
        await narrate(sitting.channel, console, stop_at_fault=alone)
    if sitting.match and sitting.match.outcome and not sitting.channel.settlement:
        await narrate(sitting.channel, console)


def record_path(first: str, matches_before: int) -> Path:
    path = Path(first)
    return path.with_stem(f"{path.stem}-{matches_before + 1}") if matches_before else path


def _write_transcripts(sitting: Sitting, plan: Plan) -> None:
    if plan.record is None:
        return
    for index, channel in enumerate(sitting.channels):
        path = record_path(plan.record, index)
        try:
            path.write_bytes(channel.transcript())
        except OSError as error:
            raise StorageError(f"cannot write {path}: {error.strerror}") from None


def _left_early(client: Client, alone: bool) -> str:
    if client.backend.settings is None:
        return "the match was left unfinished, and ends with its sandbox"
    if alone:
        return "the match is unfinished; `channelkit resume` carries it on"
    if "remote" in client.backend.settings:
        return (
            "the match is unfinished: carry on with `channelkit resume`, or if the host is gone "
            "for good, give it up with `channelkit resume --abandon CHANNEL`"
        )
    return (
        "the match is unfinished and your clock is running: carry on with `channelkit resume`, "
        "or have `channelkit watch` defend it"
    )


def mark_reported(client: Client, channels: list[Channel]) -> None:
    for channel in channels:
        if channel.settlement and not channel.driver.failure:  # or the disk may not know of it
            client.store.mark_reported(channel.id, channel.me)
