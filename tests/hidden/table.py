"""Two Seats at one game, with no channel. Every move runs as source and as a program."""

from random import Random

from channelkit.compiler import compile_game
from channelkit.errors import IllegalMove
from channelkit.rules import OVER, Context, Player
from channelkit.rules.game import referee
from channelkit.seat import Bot, seat_of


class Table:
    def __init__(self, kind, *, stake=100, seed=0, cheats=(None, None), channel=b"c", **terms):
        self.rules = compile_game(kind)
        deal = kind.group(self.rules.terms.schema.cls(**terms), stake)[0]
        self.game = kind(Context(channel * 32, 0, deal.stakes, deal.terms))
        honest = seat_of(kind)
        self.seats = [
            (honest.cheats[cheat] if cheat else honest)(
                self.rules, self.game, me, {}, Random(f"{seed} {me}").randbytes
            )
            for me, cheat in zip(Player, cheats, strict=True)
        ]
        self.random = Random(seed)
        step = self.game.start()
        self.turn, self.share_a, self.state = step.turn, step.share_a(self.game), step.state
        self.sent = []

    @property
    def over(self):
        return self.turn == OVER

    @property
    def mover(self):
        return self.seats[self.turn]

    def view(self, player):
        return self.seats[player].view(self.state)

    def restart(self):
        self.seats = [
            type(seat)(self.rules, self.game, seat.me, dict(seat.secrets), seat.entropy)
            for seat in self.seats
        ]

    def run(self, move):
        game, rules, data = self.game, self.rules, self.rules.move.encode(move)
        place = game.channel, game.number, *game.stakes, rules.terms.encode(game.terms)
        position = game.move_number, self.turn, rules.state.encode(self.state)
        try:
            turn, share_a, state = referee(game, self.state, move, Player(self.turn))
            expected = turn, share_a, rules.state.encode(state)
        except IllegalMove:
            expected = None
        try:
            result = rules.program.run(*place, *position, data)
        except IllegalMove:
            assert expected is None
            raise
        assert tuple(result) == expected
        return turn, share_a, state

    def apply(self, move):
        mover = self.mover
        self.turn, self.share_a, self.state = self.run(move)
        self.game.move_number += 1
        self.sent.append(self.rules.move.encode(move))
        if mover.claim(self.state) != self.state:
            raise IllegalMove("a false result")

    def advise(self):
        for seat, other in self.seats, self.seats[::-1]:
            if advice := seat.advise(self.state):
                self.sent.append(advice)
                other.hear(self.state, advice)

    def settle(self):
        """Makes the forced moves, up to the next choice."""
        while not self.over and (move := self.mover.forced(self.state)) is not None:
            self.apply(move)
        return self

    def choose(self, *choices):
        for choice in choices:
            self.settle().apply(self.mover.move(self.state, choice))
        return self.settle()

    def play(self, *kinds, each=lambda: None):
        """Plays to the end between bots, random ones by default. Calls `each` before each move."""
        bots = [
            kind(self.game, me, self.random)
            for me, kind in zip(Player, kinds or (Bot, Bot), strict=True)
        ]
        while not self.over:
            self.advise()
            each()
            seat, state = self.mover, self.state
            self.last_mover = seat.me
            move = seat.forced(state)
            if move is None:
                choice = bots[seat.me].choose(seat.view(state), seat.choices(state))
                move = seat.move(state, choice)
            self.apply(move)
        return self
