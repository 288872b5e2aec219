"""The match: who plays, who touches what, the score and the clock."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Final

import anyio
import msgspec

from channelkit.rooms import Member, Room, Table, read_options
from channelkit.rules import Record, Uint16, Uint32, replace
from channelkit_games.psi2d.bots import Bot
from channelkit_games.psi2d.levels import Arena, Pickup
from channelkit_games.psi2d.paths import paths_of
from channelkit_games.psi2d.rules import (
    HALF_WIDTH,
    HEIGHT,
    WEAPONS,
    Ballistics,
    Bullet,
    Character,
    Collect,
    Controls,
    Fighter,
    Fighting,
    Hit,
    Launch,
    Spawn,
    Supply,
    wants,
)
from channelkit_games.psi2d.settings import SEATS, Options

TICK_RATE: Final = 30
BREAK_TICKS: Final = 12 * TICK_RATE
RESTOCK_TICKS: Final = {Supply.HEART: 15 * TICK_RATE, Supply.AMMO: 8 * TICK_RATE}
HOLD_TICKS: Final = 6  # how long the last controls stand in for ones that are late
BULLET_REACH: Final = HALF_WIDTH + 5  # from a fighter's middle; a tick's flight cannot skip that
PICKUP_REACH: Final = 22
BOT: Final = 0


class Choose(Record):
    """The character for the next life. The first choice starts the first life."""

    character: Character


class Score(Record):
    member: Uint32 = BOT
    kills: Uint16 = 0
    deaths: Uint16 = 0


class Clock(Record):
    playing: bool
    until: Uint32  # the tick at which the match, or the break after it, ends


class Setup(msgspec.Struct):
    arena: Arena
    seconds: int = 600
    fill: int = SEATS


class Psi2d(Room[Controls | Choose]):
    """`fighters` and `scores` are keyed by seat, 0 to 7."""

    title = "Psi2d"
    page = Path(__file__).with_name("page")
    inputs = Controls | Choose
    setups = Setup
    tick_rate = TICK_RATE
    max_members = SEATS

    fighters = Table(Fighter, Fighting)
    bullets = Table(Bullet, Ballistics)
    pickups = Table(Pickup)
    scores = Table(Score)
    clock = Table(Clock)

    @classmethod
    async def prepare(cls, options: Mapping[str, str]) -> Setup:
        from channelkit_games.psi2d.tiled import read_arena

        chosen = read_options(cls, options, Options)
        arena = await anyio.to_thread.run_sync(read_arena, Path(chosen.map).expanduser())
        await anyio.to_thread.run_sync(paths_of, arena.level)  # slow for a large map, and cached
        return Setup(arena, chosen.seconds, chosen.fill)

    def init(self, setup: Setup) -> None:
        self.setup = setup
        self.fighters.terms = self.bullets.terms = setup.arena.level
        self.seats: dict[int, int] = {}  # by member
        self.bots: dict[int, Bot] = {}
        self.characters: dict[int, Character] = {}
        self.held: dict[int, tuple[Controls, int]] = {}
        self.restocks: dict[int, int] = {}  # when each taken pickup returns
        self._fill()
        self._start_match()

    def join(self, member: Member) -> None:
        if len(self.scores) == SEATS:
            self._vacate(max(self.bots))
        self.seats[member.id] = self._occupy(member.id)
        self._fill()

    def leave(self, member: Member) -> None:
        self._vacate(self.seats.pop(member.id))
        self._fill()

    def tick(self, inputs: Sequence[tuple[Member, Controls | Choose]]) -> None:
        for member, given in inputs:
            seat = self.seats[member.id]
            if isinstance(given, Controls):
                self.held[seat] = given, self.ticks
            else:
                self.characters[seat] = given.character
        clock = self.clock[0]
        if clock.playing:
            fighters = {seat: self._act(seat) for seat in self.characters}
            self._fly_bullets(fighters)
            self._hand_out_pickups(fighters)
        if self.ticks >= clock.until:
            self._end_match() if clock.playing else self._start_match()

    @staticmethod
    def merge(older: Controls | Choose, newer: Controls | Choose) -> Controls | Choose:
        """A tap lasts one input, and must outlive a stall of the link."""
        if isinstance(older, Choose) or isinstance(newer, Choose):
            return newer
        return replace(
            older if older.fire and not newer.fire else newer,
            run=newer.run or older.run,
            jump=newer.jump or older.jump,
            drop=newer.drop or older.drop,
        )

    def _start_match(self) -> None:
        self.clock[0] = Clock(True, self.ticks + self.setup.seconds * TICK_RATE)
        self.pickups.update(enumerate(self.setup.arena.pickups))
        self.restocks.clear()
        for seat, score in list(self.scores.items()):
            self.scores[seat] = Score(score.member)
            self.fighters[seat] = Fighter()

    def _end_match(self) -> None:
        self.clock[0] = Clock(False, self.ticks + BREAK_TICKS)
        self.bullets.clear()

    def _occupy(self, member: int) -> int:
        seat = min(set(range(SEATS)) - set(self.scores))
        self.scores[seat], self.fighters[seat] = Score(member), Fighter()
        return seat

    def _vacate(self, seat: int) -> None:
        for by_seat in (self.scores, self.fighters, self.bots, self.characters, self.held):
            by_seat.pop(seat, None)
        for key in [key for key, bullet in self.bullets.items() if bullet.owner == seat]:
            del self.bullets[key]

    def _fill(self) -> None:
        while self.bots and len(self.scores) > self.setup.fill:
            self._vacate(max(self.bots))
        while len(self.scores) < self.setup.fill:
            seat = self._occupy(BOT)
            self.bots[seat] = Bot(paths_of(self.setup.arena.level), self.random)
            self.characters[seat] = Character(seat % len(Character))

    def _act(self, seat: int) -> Fighter:
        """Exactly one step a tick, however many inputs came, so nobody can hurry or hover."""
        before = self.fighters[seat]
        if not before.health and not before.timer:
            return self.fighters.step(seat, Spawn(*self._safe_place(), self.characters[seat]))
        after = self.fighters.step(seat, self._controls(seat, before))
        if after.shots != before.shots:
            for pellet in range(WEAPONS[after.gun].pellets):
                key = seat + SEATS * (after.shots % 8 + 8 * pellet)
                self.bullets[key] = Bullet(seat, self.ticks % 256)
                self.bullets.step(key, Launch(after, pellet))
        return after

    def _controls(self, seat: int, fighter: Fighter) -> Controls:
        if bot := self.bots.get(seat):
            return bot.controls(seat, self.fighters, self.pickups)
        controls, since = self.held.get(seat, (None, 0))
        if controls and self.ticks - since <= HOLD_TICKS:
            return controls
        return Controls(aim=fighter.aim, gun=fighter.gun)

    def _safe_place(self) -> tuple[int, int]:
        """One of the two spawn points that are farthest from everybody."""
        alive = [each for each in self.fighters.values() if each.health]

        def room_around(place: tuple[int, int]) -> int:
            return min((abs(it.x - place[0]) + abs(it.y - place[1]) for it in alive), default=0)

        return self.random.choice(sorted(self.setup.arena.spawns, key=room_around)[-2:])

    def _fly_bullets(self, fighters: dict[int, Fighter]) -> None:
        for key, bullet in list(self.bullets.items()):
            age = (self.ticks - bullet.born) % 256
            if age >= bullet.life:
                del self.bullets[key]
                continue
            x, y = bullet.x + age * bullet.vx, bullet.y + age * bullet.vy + HEIGHT // 2
            for seat, it in fighters.items():
                touches = abs(it.x - x) <= BULLET_REACH and abs(it.y - y) <= HEIGHT // 2 + 3
                if touches and it.health and seat != bullet.owner:
                    del self.bullets[key]
                    fighters[seat] = self.fighters.step(seat, Hit(bullet.gun))
                    if not fighters[seat].health:
                        self._count_kill(bullet.owner, seat)
                    break

    def _count_kill(self, killer: int, victim: int) -> None:
        self.scores[killer] = replace(self.scores[killer], kills=self.scores[killer].kills + 1)
        self.scores[victim] = replace(self.scores[victim], deaths=self.scores[victim].deaths + 1)
        self.tell({"killer": killer, "victim": victim})

    def _hand_out_pickups(self, fighters: dict[int, Fighter]) -> None:
        for key, pickup in enumerate(self.setup.arena.pickups):
            if key in self.restocks:
                if self.ticks < self.restocks[key]:
                    continue
                del self.restocks[key]
                self.pickups[key] = pickup
            x, y = pickup.x, pickup.y
            for seat, it in fighters.items():
                near = abs(it.x - x) <= PICKUP_REACH and abs(it.y - y) <= PICKUP_REACH
                if near and wants(it, pickup.supply):
                    fighters[seat] = self.fighters.step(seat, Collect(pickup.supply))
                    self.restocks[key] = self.ticks + RESTOCK_TICKS[pickup.supply]
                    del self.pickups[key]
                    break
