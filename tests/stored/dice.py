"""The room of the stored input log. It never changes, as a bundled room's balance may."""

from channelkit.rooms import Room, Table
from channelkit.rules import Record, Uint8, Uint16


class Roll(Record):
    dice: Uint8


class Total(Record):
    pips: Uint16


class Dice(Room[Roll]):
    inputs = Roll
    setups = signals = int
    totals = Table(Total)

    def init(self, setup):
        self.sides = setup

    def join(self, member):
        self.totals[member.id] = Total(0)

    def leave(self, member):
        del self.totals[member.id]

    def tick(self, inputs):
        for member, roll in inputs:
            pips = sum(1 + int(self.random.random() * self.sides) for _ in range(roll.dice))
            self.totals[member.id] = Total(self.totals[member.id].pips + pips)

    def signal(self, signal):
        self.totals.update({key: Total(row.pips + signal) for key, row in self.totals.items()})
