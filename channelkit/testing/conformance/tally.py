"""The conformance suite's game: small, with uneven splits and turns that do not alternate."""

from channelkit.compiler import compile_game
from channelkit.program import Function, Instruction, Op, Program, Registers
from channelkit.rules import Context, Game, Player, Record, Step, Uint8, require, split, turn_of


class Terms(Record):
    target: Uint8 = 10


class State(Record):
    total: Uint8


class Move(Record):
    amount: Uint8


class Tally(Game[State, Move]):
    """Add 1, 2 or 3. A 2 earns another move, and reaching the target earns 4/5 of the pot."""

    terms: Terms
    max_moves = 250

    def start(self) -> Step[State]:
        return turn_of(Player.A, State(total=0), timeout_share=self.pot // 10)

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        require(1 <= move.amount <= 3, "add 1, 2 or 3")
        after = State(total=state.total + move.amount)
        if after.total >= self.terms.target:
            return split(player, self.pot - self.pot // 5, after)
        if move.amount == 2:
            return turn_of(player, after, timeout_share=self.pot // 10)
        return turn_of(player.other, after, timeout_share=self.pot // 10)


class LaxTally(Game[State, Move]):
    """Code that a cheat might pass off as Tally's: any move takes the pot."""

    terms: Terms
    max_moves = 250

    def start(self) -> Step[State]:
        return turn_of(Player.A, State(total=0))

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        return split(player, self.pot, state)


_RULES = compile_game(Tally)
PROGRAM = _RULES.program
LAX_PROGRAM = compile_game(LaxTally).program


def add(amount: int) -> bytes:
    return _RULES.move.encode(Move(amount))


def opening(stakes: tuple[int, int], target: int) -> tuple[bytes, int, int, bytes]:
    """The encoded terms, and the turn, seat a's share and encoded state that a game starts with."""
    terms = Terms(target)
    game = Tally(Context(bytes(32), 0, stakes, terms))
    step = game.start()
    return (
        _RULES.terms.encode(terms),
        int(step.turn),
        step.share_a(game),
        _RULES.state.encode(step.state),
    )


def constant_program(turn: int, share_a: int) -> Program:
    """What no compiler would make: every move has this result, whatever the pot."""
    registers = Registers((turn, share_a), 6, (), (32, 1, 1, 1))
    state = 10
    entry = Function(tuple(range(2, 12)), (Instruction(Op.RETURN, (), (0, 1, state)),))
    return Program(registers, (entry,))
