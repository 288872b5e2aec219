"""The rooms that one hub process holds: opening them, and finding one for a visitor."""

import logging
import secrets
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final

import anyio
from anyio.abc import TaskGroup, TaskStatus

from channelkit.errors import ChannelkitError, Declined, LinkError, StorageError
from channelkit.hub import Hub
from channelkit.rooms.directory import (
    RENEW_SECONDS,
    Directory,
    Listing,
    SharedDirectory,
)
from channelkit.rooms.host import Host
from channelkit.rooms.room import RoomClass
from channelkit.rooms.runner import Runner
from channelkit.rooms.script import edition_of
from channelkit.rooms.tunnels import Tunnel, Tunnels
from channelkit.rooms.venue import Metrics, Venue

MAX_ROOMS: Final = 200
MAX_ROOMS_PER_ADDRESS: Final = 8
CODE_LETTERS: Final = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
CODE_LENGTH: Final = 8
LEASE_MARGIN_SECONDS: Final = 2  # for machines whose clocks differ
LOGS_OPTION: Final = "logs"
LONGEST_PAUSE_SECONDS: Final = 60

log = logging.getLogger("channelkit.rooms")


class _Taken(LinkError):
    pass


class Registry:
    """Declined means that a visitor should give up, and LinkError that it may try again."""

    def __init__(self, hub: Hub, options: Mapping[str, Mapping[str, str]], tasks: TaskGroup):
        self.hub = hub
        self.venues: dict[tuple[str, str], Venue] = {}
        self.tunnels = Tunnels(hub, lambda kind, code: self.venues.get((kind, code)))
        shared = hub.config.database
        self.directory = SharedDirectory(hub.database, hub.process) if shared else Directory()
        self._options, self._tasks = options, tasks
        self._metrics = Metrics(hub)
        hub.gauge("rooms", "Open rooms", lambda: len(self.venues))
        self._opening: dict[str, anyio.Lock] = defaultdict(anyio.Lock)

    def options_of(self, kind: RoomClass) -> dict[str, str]:
        given = self._options.get(kind.name, {})
        return {name: value for name, value in given.items() if name != LOGS_OPTION}

    async def by_code(self, kind: RoomClass, typed: str) -> Venue | Tunnel:
        code = kind.name if kind.standing else "".join(typed.upper().replace("-", " ").split())
        if venue := self.venues.get((kind.name, code)):
            return venue
        possible = kind.standing or set(code) <= set(CODE_LETTERS)
        if possible and (process := await self.directory.holder(kind.name, code)):
            return self.tunnels.to(process, kind.name, code)
        if kind.standing:
            raise LinkError("this room is not open at the moment")
        raise Declined("no open room has this code")

    async def at_random(self, kind: RoomClass, origin: str) -> Venue | Tunnel:
        """The fullest room with a place, here if possible. Attach before the next `await`."""
        async with self._opening[kind.name]:
            listed = [it for it in map(_listing, self.venues.values()) if it.kind == kind.name]
            if spare := [each for each in listed if each.places > 0]:
                return self.venues[min(spare, key=lambda each: each.places)[:2]]
            if elsewhere := await self.directory.take_place(kind.name):
                return self.tunnels.to(elsewhere[0], kind.name, elsewhere[1])
            return await self.open(kind, origin, private=False)

    async def open(self, kind: RoomClass, origin: str, *, private: bool) -> Venue:
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
        try:
            self._check_space(origin)
            venue: Venue = await self._tasks.start(self._run, kind, code, origin, private)
        except (Declined, LinkError):
            raise
        except Exception:
            log.exception("A %s room did not open", kind.name)
            raise Declined("the room did not open; the hub's log says why") from None
        return venue

    async def keep_standing(self, kind: RoomClass) -> None:
        """Opens the room whenever no process has it."""
        pause = RENEW_SECONDS
        while True:
            try:
                await self._run(kind, kind.name, "", False)
                pause = RENEW_SECONDS
            except _Taken:
                pass
            except Exception as error:
                trace = not isinstance(error, ChannelkitError)
                log.warning("The %s room did not open: %s", kind.name, error, exc_info=trace)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
            await anyio.sleep(pause)

    async def keep_leases(self) -> None:
        while True:
            await anyio.sleep(RENEW_SECONDS)
            began, venues = anyio.current_time(), list(self.venues.values())
            with suppress(StorageError), anyio.move_on_after(RENEW_SECONDS * 2):
                kept = await self.directory.claim(list(map(_listing, venues))) if venues else []
                for venue, ours in zip(venues, kept, strict=True):
                    self._extend(venue, began) if ours else venue.stop()

    def _extend(self, venue: Venue, claimed: float) -> None:
        """A standing room stops before its lease can run out, so that there are never two."""
        if venue.host.room.standing:
            venue.stop_at(claimed + self.directory.lease_seconds - LEASE_MARGIN_SECONDS)

    def _check_space(self, origin: str) -> None:
        if len(self.venues) >= MAX_ROOMS:
            raise LinkError("this hub has no space for another room")
        if (
            origin
            and sum(it.origin == origin for it in self.venues.values()) >= MAX_ROOMS_PER_ADDRESS
        ):
            raise Declined("too many rooms have been opened from your address")

    async def _run(
        self,
        kind: RoomClass,
        code: str,
        origin: str,
        private: bool,
        task_status: TaskStatus[Venue] = anyio.TASK_STATUS_IGNORED,
    ) -> None:
        await anyio.to_thread.run_sync(edition_of, kind)  # compiles, without stopping other rooms
        await self._claim(kind, code)
        try:
            with ExitStack() as files:
                setup = await kind.prepare(options := self.options_of(kind))
                claimed = anyio.current_time()
                await self._claim(kind, code)  # preparing may have outlasted the lease
                self._check_space(origin)
                write = None
                if folder := self._options.get(kind.name, {}).get(LOGS_OPTION):
                    write = files.enter_context(_log_path(folder, kind, code).open("xb", 0)).write
                runner = Runner(kind, setup, seed=secrets.randbits(64), log=write)
                venue = Venue(self.hub, Host(runner, code), options, self._metrics)
                venue.origin, venue.private = origin, private
                self.venues[kind.name, code] = venue
                self._extend(venue, claimed)
                task_status.started(venue)
                await venue.run()
        finally:
            self.venues.pop((kind.name, code), None)
            with suppress(StorageError), anyio.move_on_after(1, shield=True):
                await self.directory.release(kind.name, code)

    async def _claim(self, kind: RoomClass, code: str) -> None:
        if await self.directory.claim([Listing(kind.name, code, 0)]) != [True]:
            raise _Taken("another process has this room")


def _listing(venue: Venue) -> Listing:
    public = venue.is_open and not venue.private
    return Listing(venue.host.room.name, venue.code, venue.host.free_places() if public else 0)


def _log_path(folder: str, kind: RoomClass, code: str) -> Path:
    path = Path(folder).expanduser() / f"{kind.name}-{time.time_ns() // 10**6}-{code}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
