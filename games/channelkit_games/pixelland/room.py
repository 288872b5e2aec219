"""Pixelland as a room: it checks whose monster an action is for, and passes it on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Final

from channelkit import IllegalMove
from channelkit.ownership import MAX_CHARACTERS, Character
from channelkit.rooms import Backstage, Member, Room, Table
from channelkit.rules import replace, require
from channelkit_games.pixelland.arena import Arena
from channelkit_games.pixelland.messages import (
    Action,
    Answered,
    Charter,
    Chartered,
    Equip,
    Fight,
    Inquiry,
    Loot,
    Onboard,
    Refitted,
    Reply,
    Shoot,
    Signal,
    Walk,
)
from channelkit_games.pixelland.rules import Monster, MonsterRules, Status, Wear
from channelkit_games.pixelland.settings import read_settings
from channelkit_games.pixelland.world import World

PAGE: Final = Path(__file__).with_name("page")
MAX_MONSTERS: Final = 4000
MAX_INQUIRIES: Final = 2 * MAX_CHARACTERS
"""Of one member, unanswered."""


class Pixelland(Room[Action]):
    title = "Pixelland"
    page = PAGE
    inputs = Action
    signals = Signal
    standing = True
    tick_rate = 1
    max_members = MAX_MONSTERS
    max_watchers = 1000
    inputs_per_tick = input_backlog = 3 * MAX_CHARACTERS

    monsters = Table(Monster, MonsterRules)
    loot = Table(Loot)
    fights = Table(Fight)
    charter = Table(Charter)

    @classmethod
    async def prepare(cls, options: Mapping[str, str]) -> None:
        read_settings(options)

    def init(self, setup: None) -> None:
        self.world = World(self.monsters, self.loot, self.random)
        self.arena = Arena(self, self.world, self.fights)
        self._inquiries: Counter[int] = Counter()

    async def background(self, backstage: Backstage) -> None:
        from channelkit_games.pixelland.steward import serve

        await serve(backstage, self.world)

    def leave(self, member: Member) -> None:
        del self._inquiries[member.id]

    def tick(self, inputs: Sequence[tuple[Member, Action]]) -> None:
        self.world.begin_tick()
        self._send_orphans_home()
        spent: set[tuple[int, type]] = set()
        for member, action in inputs:
            try:
                self._obey(member, action, spent)
            except IllegalMove as refusal:
                self.refuse(member, refusal)
        self.world.end_tick()
        self.arena.tick()

    def signal(self, signal: Signal) -> None:
        match signal:
            case Chartered(backend, realm, stake, health):
                self.charter[0] = Charter(tuple(backend.encode()), tuple(realm), stake, health)
            case Answered():
                self._answer(signal)
            case Refitted(id, equipment):
                if id in self.monsters:
                    self.monsters.step(id, Wear(equipment))
            case _:
                self.arena.hear(signal)

    def _obey(self, member: Member, action: Action, spent: set[tuple[int, type]]) -> None:
        id = action.monster
        if not isinstance(action, Onboard):
            require(id in self.monsters, "that monster is not in the world")
            require(self.monsters[id].member == member.id, "that monster is not yours")
        require((id, type(action)) not in spent, "a monster moves once and shoots once in a tick")
        match action:
            case Walk(_, to):
                self.arena.note(id, self.world.walk(id, to, self.arena.shut).status)
            case Shoot(_, at):
                self.world.shoot(id, at)
            case Reply(_, accept):
                return self.arena.reply(id, accept)
            case Onboard() | Equip():
                return self._inquire(member, action)
        spent.add((id, type(action)))
        return None

    def _inquire(self, member: Member, action: Onboard | Equip) -> None:
        require(self.charter, "the world is still waiting for its chain")
        require(self._inquiries[member.id] < MAX_INQUIRIES, "wait for the chain to answer")
        self._inquiries[member.id] += 1
        self.later(Inquiry(member.id, member.key, action))

    def _answer(self, answer: Answered) -> None:
        member = self.members.get(answer.member)
        if not member:
            return
        self._inquiries[member.id] -= 1
        if answer.refusal:
            self.refuse(member, answer.refusal)
        elif answer.boarding:
            self._board(member, answer.monster, answer.boarding)

    def _board(self, member: Member, id: int, character: Character) -> None:
        """An owner who comes back in time takes over a monster where it stands."""
        if id in self.monsters:
            self.monsters[id] = replace(self.monsters[id], member=member.id)
        elif len(self.monsters) < MAX_MONSTERS:
            self.world.enqueue(id, character, member.id)
        else:
            self.refuse(member, "the world is full")

    def _send_orphans_home(self) -> None:
        for id, monster in list(self.monsters.items()):
            if monster.member not in self.members and monster.status != Status.FIGHTING:
                self.arena.note(id, Status.ESCAPED)
                self.world.send_home(id)
