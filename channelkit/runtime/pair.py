"""Both players in one process: for playing a bot, for tests and for benchmarks."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from os import urandom

import anyio

from channelkit.backend import Backend, Settings
from channelkit.errors import Declined
from channelkit.home import data_folder
from channelkit.play.dealing import Deal
from channelkit.play.participant import Options
from channelkit.plugins import load_backend
from channelkit.runtime.channel import Channel
from channelkit.runtime.client import Client, Notes, choose_settings, open_client
from channelkit.runtime.driver import ChannelDriver
from channelkit.runtime.opening import ChannelOffer
from channelkit.tasks import unwrapped_errors
from channelkit.transport import Transport, memory_transports


@asynccontextmanager
async def open_pair(
    deposit: int | tuple[int, int],
    *,
    backend: str | Backend = "local",
    settings: Settings | None = None,
    durable: bool = True,
    options: Options | tuple[Options, Options] | None = None,
    entropy: Callable[[int], bytes] = urandom,
) -> AsyncIterator[tuple[Channel, Channel]]:
    """A funded channel, as seat a and as seat b see it. On a sandbox, timeouts take a moment."""
    if isinstance(backend, str) and settings is None:
        kind = load_backend(backend)
        settings = choose_settings(kind, data_folder(), durable=durable, private=True)
    async with open_client(backend, settings=settings, durable=durable, entropy=entropy) as client:
        deposits = (deposit, deposit) if isinstance(deposit, int) else deposit
        pair = await connect_pair(client, deposits, options=options)
        client.tasks.start_soon(skip_waits, pair)
        yield pair


async def connect_pair(
    client: Client,
    deposits: tuple[int, int],
    *,
    deal: Deal | None = None,
    dispute_timeout: int | None = None,
    accounts: tuple[str, str] = ("default", "bot"),
    options: Options | tuple[Options, Options] | None = None,
    notes: tuple[Notes, Notes] = ({}, {}),
    transports: tuple[Transport, Transport] | None = None,
) -> tuple[Channel, Channel]:
    """Open one more channel between two accounts of one client."""
    each = options if isinstance(options, tuple) else (options, options)
    near, far = transports or memory_transports()
    opened: dict[int, Channel] = {}
    refusals: list[Declined] = []

    async def open_seat(seat: int, opening: Callable[..., Awaitable[Channel]]) -> None:
        try:
            opened[seat] = await opening(
                account=accounts[seat], options=each[seat], notes=notes[seat]
            )
        except Declined as refusal:  # held back, in case the other seat has the real reason
            refusals.append(refusal)

    host = partial(client.host, near, deposits=deposits, deal=deal, dispute_timeout=dispute_timeout)
    with unwrapped_errors():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(open_seat, 0, host)
            tasks.start_soon(open_seat, 1, partial(client.join, far, approve=_agree))
    if refusals:
        raise refusals[-1]
    return opened[0], opened[1]


async def _agree(offer: ChannelOffer) -> bool:
    return True


async def skip_waits(channels: Sequence[Channel]) -> None:
    """On a sandbox, jump to the next deadline whenever a dispute has nothing else to wait for."""
    backend = channels[0].backend
    sandbox = backend.sandbox
    drivers = [channel.driver for channel in channels]
    stalled_at = None
    while sandbox and (live := [each for each in drivers if not each.finished.is_set()]):
        await anyio.sleep(backend.poll_seconds)
        previous, stalled_at = stalled_at, _stall(live, drivers)
        # Seen twice over, so that messages and blocks on their way have had time to arrive.
        if stalled_at and stalled_at == previous:
            head = await backend.head()
            if _stall(live, drivers) == stalled_at:
                await sandbox.skip(max(0, stalled_at[1] - head.now))
            stalled_at = None


def _stall(live: list[ChannelDriver], everyone: list[ChannelDriver]) -> tuple[int, int] | None:
    """The transactions so far and the next deadline, if only time can bring progress."""
    if not any(each.participant.silent or each.record.stopped for each in everyone):
        return None
    deadlines, transactions = [], 0
    for driver in (each for each in live if not each.participant.silent):
        seen, clock = driver.session.seen, driver.session.clock
        thinking = any(table.my_turn for table in driver.participant.tables.values())
        if seen is None or seen.latest != seen.final or clock.submitting or thinking:
            return None
        transactions += seen.final.transactions
        deadlines += [clock.wake_at] if clock.wake_at else []
    return (transactions, min(deadlines)) if deadlines else None
