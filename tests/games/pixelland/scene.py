"""A world with no network and no chain."""

from channelkit.ownership import Character
from channelkit.rooms import Runner
from channelkit.rules import replace
from channelkit_games.pixelland.messages import Answered, Chartered, Onboard
from channelkit_games.pixelland.room import Pixelland


class Scene(Runner):
    def __init__(self, loot=False, **more):
        super().__init__(Pixelland, **more)
        self.signal(Chartered("local", bytes(20), 100, 3))
        self.monsters, self.world = self.room.monsters, self.room.world
        if not loot:
            self.room.loot.clear()

    def act(self, *inputs):
        """One tick. Returns its refusals."""
        self.room.notices.clear()
        self.tick(inputs)
        return [each.data for each in self.room.notices if each.refusal]

    def board(self, id, member=None, at=None, land=0, **fields):
        member = member or self.join(f"key {id}", f"Player {id}")
        self.act((member, Onboard(id)))
        self.room.jobs.clear()
        self.signal(Answered(member.id, id, boarding=Character(b"", land, **fields)))
        self.act()
        if at:
            self.world.standing[at] = self.world.standing.pop(self.monsters[id].tile)
            self.monsters[id] = replace(self.monsters[id], tile=at)
        return member
