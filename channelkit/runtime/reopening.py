"""Reaching a stored channel's chain, although the node that it was opened with may be gone."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from channelkit.backend import Settings
from channelkit.errors import BackendError, ChannelkitError
from channelkit.home import configured_settings
from channelkit.runtime.client import Client, open_client
from channelkit.runtime.store import StoredChannel


@asynccontextmanager
async def open_client_for(seats: Sequence[StoredChannel], home: Path) -> AsyncIterator[Client]:
    """By `config.toml` if that serves this channel, and otherwise by its stored settings."""
    setting = seats[0].setting
    async with AsyncExitStack() as stack:
        client, unusable = None, ""
        try:
            if configured := configured_settings(home, setting.backend):
                client = await stack.enter_async_context(_if_serving(seats, configured, home))
        except ChannelkitError as error:
            unusable = str(error)
        if client is None:
            try:
                client = await stack.enter_async_context(_if_serving(seats, setting.settings, home))
            except BackendError as error:
                hint = f"nor does config.toml serve: {unusable}"
                if unusable in ("", str(error)):
                    hint = "config.toml may name another node of the same network"
                raise BackendError(f"{error}; {hint}") from error.__cause__
        yield client


@asynccontextmanager
async def _if_serving(
    seats: Sequence[StoredChannel], settings: Settings, home: Path
) -> AsyncIterator[Client]:
    async with open_client(seats[0].setting.backend, settings=settings, home=home) as client:
        for seat in seats:
            await client.account_of(seat)
        yield client
