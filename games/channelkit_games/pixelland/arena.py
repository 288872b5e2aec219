"""The arena: who has registered, and the one duel that is being fought."""

from typing import Any, Final

from channelkit.rooms import Room, Table
from channelkit.rules import replace, replaced, require
from channelkit_games.pixelland.messages import Ended, Fight, Invitation, Invited, Pairing, Sighted
from channelkit_games.pixelland.rules import DUEL_POINTS, Earn, Status
from channelkit_games.pixelland.world import World

NOW: Final = 0
"""The key of the table's only row."""
REPLY_TICKS: Final = 60


class Arena:
    def __init__(self, room: Room[Any], world: World, fights: Table[Fight]) -> None:
        self._room = room
        self._world = world
        self._fights = fights
        self._registered: dict[int, None] = {}  # in order of arrival
        self._duels = 0
        self._keys = ("", "")
        self._deadline = 0
        self._ending: Ended | None = None

    @property
    def shut(self) -> bool:
        return NOW in self._fights

    def note(self, id: int, status: Status) -> None:
        if status == Status.REGISTERED:
            self._registered.setdefault(id)
        else:
            self._registered.pop(id, None)

    def reply(self, id: int, accept: bool) -> None:
        """Raises IllegalMove."""
        require(self.shut and id in self._fights[NOW].fighters, "that monster is in no duel")
        fight = self._fights[NOW]
        require(not all(fight.accepted) and not self._ending, "it is too late to answer")
        if not accept:
            self._ending = Ended(self._duels, None)
            return
        accepted = replaced(fight.accepted, fight.fighters.index(id), True)
        self._fights[NOW] = replace(fight, accepted=accepted)
        if all(accepted):
            self._room.later(Pairing(self._duels, self._keys))

    def hear(self, signal: Invited | Sighted | Ended) -> None:
        if signal.duel != self._duels or not self.shut:
            return
        fight = self._fights[NOW]
        match signal:
            case Invited(_, code):
                members = [self._world.monsters[id].member for id in fight.fighters]
                for seat, member in enumerate(map(self._room.members.get, members)):
                    if member:
                        self._room.tell(Invitation(code, seat, self._keys[1 - seat]), member)
            case Sighted(_, health, positions):
                self._fights[NOW] = replace(fight, health=health, positions=positions)
            case Ended():
                self._ending = signal

    def tick(self) -> None:
        if self._ending:
            self._end(self._ending.winner)
            self._ending = None
        elif not self.shut:
            self._pair()
        elif self._room.ticks >= self._deadline and not all(self._fights[NOW].accepted):
            self._end(None)

    def _pair(self) -> None:
        """The monster that has waited longest meets the first of another player's."""
        if not self._registered:
            return
        monsters, members = self._world.monsters, self._room.members
        keys = {id: members[monsters[id].member].key for id in self._registered}
        first = next(iter(keys))
        second = next((id for id, key in keys.items() if key != keys[first]), None)
        if second is None:
            return
        for id in (first, second):
            del self._registered[id]
            self._world.set_status(id, Status.FIGHTING)
        self._duels += 1
        self._fights[NOW] = Fight((first, second))
        self._keys = keys[first], keys[second]
        self._deadline = self._room.ticks + REPLY_TICKS

    def _end(self, winner: int | None) -> None:
        fighters = self._fights.pop(NOW).fighters
        for id in fighters:
            self._world.set_status(id, Status.ROAMING)
        if winner is not None:
            self._world.step(fighters[winner], Earn(DUEL_POINTS))
