"""The connection between the players: an ordered stream that breaks, and now and then worse."""

from typing import Protocol

from channelkit.testing.simulation.world import World


class End(Protocol):
    @property
    def running(self) -> bool: ...
    def connected(self) -> None: ...
    def disconnected(self) -> None: ...
    def receive(self, frame: bytes) -> None: ...


class Link:
    def __init__(self, world: World) -> None:
        self.ends: list[End] = []
        self._world = world
        self._connection: object | None = None
        self._last_arrival = [0.0, 0.0]
        self._healed_at = 0.0
        self._losses_left = 4  # endless losses would be a partition, which calm weather lacks

    def connect(self) -> None:
        if self._connection or self._world.now < self._healed_at:
            return
        if all(end.running for end in self.ends):
            connection = self._connection = object()
            for end in self.ends:
                if self._connection is connection:
                    end.connected()

    def drop(self) -> None:
        """Whatever is in flight is lost."""
        if self._connection:
            self._connection = None
            for end in self.ends:
                end.disconnected()
            self._world.within(0.5, self.connect)

    def partition(self, seconds: float) -> None:
        world = self._world
        world.note("partition", f"for {seconds:.0f} s")
        self._healed_at = max(self._healed_at, world.now + seconds)
        world.after(seconds + 0.01, self.connect)
        if world.chance(0.7):
            self.drop()
        # Otherwise neither end notices, and their frames wait.

    def send(self, sender: int, frame: bytes) -> None:
        world, weather, connection = self._world, self._world.weather, self._connection
        if connection is None:
            return

        def arrive() -> None:
            if self._connection is not connection:
                return
            if self._losses_left and world.chance(weather.loss):
                self._losses_left -= 1
                world.note("loss")
                self.drop()
            else:
                self.ends[1 - sender].receive(frame)

        arrival = max(world.now, self._healed_at) + world.random.random() * weather.latency
        if world.chance(weather.reordering):
            world.note("reordering")
            arrival += 2 * weather.latency
        else:
            arrival = self._last_arrival[sender] = max(arrival, self._last_arrival[sender] + 1e-4)
        world.after(arrival - world.now, arrive)
        if world.chance(weather.repeats):
            world.note("repeat")
            world.after(arrival - world.now + 1e-5, arrive)
