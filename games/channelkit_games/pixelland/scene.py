"""The player's page: a mirror of the room, with their chain account and their duels."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from functools import lru_cache
from typing import Annotated, Any, Final

import anyio
from anyio.abc import TaskGroup
from msgspec import Meta, Struct

from channelkit import ChannelkitError, ChannelOffer, Sitting, UsageError
from channelkit.ownership import MAX_CHARACTERS, SLOTS, Character, Count
from channelkit.rooms import Table, javascript_of
from channelkit.rules import Record, codec_of
from channelkit.tasks import background_tasks
from channelkit.ui import Scene, Site, offer_rows, show_match, until_left
from channelkit_games.pixelland import messages, rules
from channelkit_games.pixelland.geography import world_map
from channelkit_games.pixelland.player import Player
from channelkit_games.pixelland.room import PAGE, Pixelland
from channelkit_games.pixelland.rules import SIDE, Item

NEWS_SECONDS: Final = 4
CHAT_LINES: Final = 30
REFRESH_SECONDS: Final = 0.5
_EFFECTS: Final = {"♥": rules.HEALTH, "move": rules.STRIDE, "range": rules.REACH}

Coordinate = Annotated[int, Meta(ge=0, lt=SIDE)]


class _Command(Struct, tag=True):
    pass


class Walk(_Command):
    monster: Count
    to: tuple[Coordinate, Coordinate]


class Shoot(_Command):
    monster: Count
    at: tuple[Coordinate, Coordinate]


class Onboard(_Command):
    monster: Count


class Equip(_Command):
    monster: Count
    slot: Annotated[int, Meta(ge=0, lt=SLOTS)]
    item: Item


class Adopt(_Command):
    pass


class Answer(_Command):
    yes: bool


class Say(_Command):
    text: str


class Leave(_Command):
    pass


Command = Walk | Shoot | Onboard | Equip | Adopt | Answer | Say | Leave


class WorldScene(Scene):
    commands = Command

    def __init__(self, site: Site, player: Player, tasks: TaskGroup) -> None:
        urls = {each.name: site.publish(each) for each in PAGE.iterdir()}
        self.script = urls["play.js"]
        self.left = anyio.Event()
        self.duelling = False
        self._rules = site.publish_text("pixelland.js", javascript_of(Pixelland))
        self._site = site
        self._player = player
        self._tasks = tasks
        self._busy = ""
        self._news = ("", 0.0)
        self._offer: ChannelOffer | None = None
        self._asked = False

    def snapshot(self) -> dict[str, Any]:
        player, (news, until) = self._player, self._news
        room, estate, charter = player.room, player.estate, player.charter
        backend = estate.backend
        return {
            "rules": self._rules,
            "terms": _plain(world_map()),
            "tick": room.tick,
            "connected": room.connected,
            "me": player.member.id,
            "names": {id: member.name for id, member in room.members.items()},
            "monsters": _rows(player.monsters),
            "loot": _rows(room.tables["loot"]),
            "fight": player.fight and _plain(player.fight),
            "charter": {
                "backend": backend.name,
                "stake": str(charter.stake),
                "health": charter.health,
            },
            "chat": [{"name": it.member.name, "text": it.text} for it in room.chat][-CHAT_LINES:],
            "owned": [_owned(id, character) for id, character in estate.characters.items()],
            "bag": [_held(item, count) for item in Item if (count := estate.holdings.items[item])],
            "canAdopt": len(estate.characters) < MAX_CHARACTERS and not self._busy,
            "busy": self._busy,
            "news": news if anyio.current_time() < until else "",
            "question": self._offer and {"rows": offer_rows(self._offer, backend)},
        }

    def handle(self, command: Command) -> None:
        player = self._player
        if isinstance(command, Onboard | Equip) and command.monster not in player.estate.characters:
            raise UsageError("that monster is not yours")
        match command:
            case Walk(id, to):
                self._order(messages.Walk(id, to))
            case Shoot(id, at):
                self._order(messages.Shoot(id, at))
            case Onboard(id):
                player.send_out(id)
                self._start(player.keep_up)
            case Equip():
                self._transact(lambda: self._equip(command))
            case Adopt():
                self._transact(player.estate.adopt)
            case Answer(yes) if offer := self._offer:
                self._offer = None
                self._start(lambda: player.reply(offer, yes))
            case Say(text):
                self._start(lambda: player.room.say(player.member, text))
            case Leave() if self.duelling:
                raise UsageError("your duel's channel is being opened")
            case Leave():
                self.left.set()

    async def follow(self) -> None:
        """The only task that may fail, and never during a duel: its channel must stay defended."""
        player = self._player
        while True:
            await player.keep_up()
            while player.room.refusals:
                self._tell(player.room.refusals.popleft())
            await self._mind_challenge()
            if not self.left.is_set() and (duel := player.take_duel()):
                await self._fight(duel)
            self._site.changed()
            await player.room.changed()

    async def follow_chain(self) -> None:
        """Reads the chain for a while after anything that the world writes back."""
        player, until = self._player, 0.0
        seen: object = None
        while True:
            now = {id: (row.experience, row.status) for id, row in player.mine.items()}
            if now != seen:
                seen, until = now, anyio.current_time() + player.estate.patience
            if anyio.current_time() < until:
                with suppress(ChannelkitError):
                    await player.estate.refresh()
            self._site.changed()
            await anyio.sleep(max(REFRESH_SECONDS, player.estate.backend.poll_seconds))

    async def _mind_challenge(self) -> None:
        seat = self._player.challenged
        if seat is None:
            self._offer, self._asked = None, False
        elif not self._asked:
            with suppress(ChannelkitError):
                self._offer, self._asked = await self._player.offer(seat), True

    async def _fight(self, duel: AbstractAsyncContextManager[Sitting]) -> None:
        self.duelling, self._news = True, ("Opening a channel…", float("inf"))
        self._site.changed()
        try:
            async with duel as sitting:
                await show_match(self._site, sitting, "Back to the world")
                await sitting.channel.settled()
            self._tell("")
        except ChannelkitError as error:
            self._tell(f"The duel is off: {error}")
        self.duelling = False
        self._site.show(self)

    async def _equip(self, command: Equip) -> None:
        await self._player.estate.equip(command.monster, command.slot, command.item.value)
        if command.monster in self._player.mine:
            await self._player.send(messages.Equip(command.monster, command.slot, command.item))

    def _order(self, action: messages.Action) -> None:
        if self._player.room.connected:
            self._start(lambda: self._player.send(action))

    def _transact(self, change: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                await change()
            finally:
                self._busy = ""

        if self._busy:
            raise UsageError("the chain has yet to confirm your last change")
        self._busy = "Waiting for the chain…"
        self._start(run)

    def _start(self, work: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                await work()
            except ChannelkitError as error:
                self._tell(str(error))
            self._site.changed()

        self._tasks.start_soon(run)

    def _tell(self, news: str) -> None:
        self._news = news, anyio.current_time() + NEWS_SECONDS


async def show_world(site: Site, player: Player) -> None:
    """Until the person leaves, or closes the page outside a duel."""
    async with background_tasks() as tasks:
        scene = WorldScene(site, player, tasks)
        site.show(scene)
        tasks.start_soon(scene.follow)
        tasks.start_soon(scene.follow_chain)
        await until_left(site, scene.left, needed=lambda: scene.duelling)
    with anyio.move_on_after(1), suppress(ChannelkitError):
        await player.room.leave(player.member)


@lru_cache(maxsize=8192)
def _plain(row: Record) -> Any:
    return codec_of(type(row)).to_json(row)


def _rows(table: Table[Any]) -> dict[int, Any]:
    return {key: _plain(row) for key, row in table.items()}


def _owned(id: int, character: Character) -> dict[str, Any]:
    names = {item.value: item.name.lower() for item in Item}
    equipment = [names.get(kind, "none") for kind in character.equipment]
    return {"id": id, "level": character.level, "score": character.score, "equipment": equipment}


def _held(item: Item, count: int) -> dict[str, Any]:
    effect = ", ".join(f"+{adds[item]} {what}" for what, adds in _EFFECTS.items() if adds[item])
    return {"kind": item.value, "name": item.name.lower(), "count": count, "effect": effect}
