"""A Seat with one of each helper, and no rules to speak of."""

import os

from channelkit.hidden import ArrayVault, Links, Seeds, Vault
from channelkit.rules import Context, Game, NoTerms, Player, Uint8
from channelkit.seat import Seat


class Blank(Game):
    start = play = None


class Keeper(Seat):
    numbers = Vault(Uint8)
    flags = Vault(bool)
    row = ArrayVault(Uint8, 3)
    seeds = Seeds()
    links = Links(4)


def keeper(me=Player.A, channel=b"c" * 32, number=0, move_number=0, secrets=None, entropy=None):
    game = Blank(Context(channel, number, (1, 1), NoTerms()))
    game.move_number = move_number
    return Keeper(None, game, me, {} if secrets is None else secrets, entropy or os.urandom)
