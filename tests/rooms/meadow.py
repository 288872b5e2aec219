"""A small room that can be told to misbehave, and ways to host it."""

from contextlib import asynccontextmanager
from typing import Annotated

from channelkit.errors import Declined, IllegalMove
from channelkit.hub import HubConfig, Limits, serve_hub
from channelkit.rooms import Room, Rooms, Simulation, Table
from channelkit.rules import Range, Record, Size, Uint8, Uint16, require
from tests.waiting import room_shows


class Sheep(Record):
    x: Uint16


class Walk(Record):
    by: Annotated[int, Range(-1, 1)]


class Order(Record):
    what: Uint8


CRASH, CLOSE, JOB, SNOW = range(4)


class Fence(Record):
    at: Uint16


class Flake(Record):
    shape: Annotated[bytes, Size(2000)]


class Walking(Simulation[Sheep, Walk]):
    terms: Fence

    def step(self, row: Sheep, move: Walk) -> Sheep:
        require(0 <= row.x + move.by < self.terms.at, "the fence is in the way")
        return Sheep(row.x + move.by)


class Meadow(Room[Walk | Order]):
    inputs = Walk | Order
    signals = int
    tick_rate = 50
    max_members = 3
    max_watchers = 2
    input_backlog = 8
    sheep = Table(Sheep, Walking)
    flakes = Table(Flake)

    def init(self, setup):
        self.sheep.terms = Fence(1000)
        self.snowing = False

    def join_attempt(self, member):
        if member.name == "Wolf":
            raise Declined("no wolves")

    def join(self, member):
        if member.name == "Meteor":
            raise ZeroDivisionError
        self.sheep[member.id] = Sheep(0)

    def leave(self, member):
        del self.sheep[member.id]

    def tick(self, inputs):
        for member, given in inputs:
            if isinstance(given, Walk):
                try:
                    self.sheep.step(member.id, given)
                except IllegalMove as error:
                    self.refuse(member, error)
            elif given.what == CRASH:
                raise ZeroDivisionError
            elif given.what == CLOSE:
                self.close()
            elif given.what == JOB:
                self.later(member.id)
            elif given.what == SNOW:
                self.snowing = True
        if self.snowing:
            self.flakes.update({key: Flake(self.random.randbytes(2000)) for key in range(8)})

    def signal(self, signal):
        self.sheep[signal] = Sheep(self.random.randrange(500, 900))
        self.tell("carried off", self.members[signal])

    def terminate(self):
        self.tell("goodbye")

    async def background(self, backstage):
        while True:
            backstage.signal(await backstage.next_job())


class Common(Meadow):
    standing = True


@asynccontextmanager
async def hosting(home, *kinds, options=None, limits=None, **config):
    """A hub with these rooms alone. `hub.rooms` is the service."""
    made = []

    def service(hub):
        made.append(Rooms(hub, kinds or [Meadow], options or {}))
        return made[0]

    settings = HubConfig(**{"home": home, "port": 0, "limits": limits or Limits(), **config})
    async with serve_hub(settings, [service]) as hub:
        hub.rooms = made[0]
        yield hub


async def ticks(room, count):
    last = room.tick + count
    await room_shows(room, lambda: room.tick >= last)
