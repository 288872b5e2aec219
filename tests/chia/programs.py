"""Random portable programs that keep every promise, with any shape of control flow."""

from random import Random

from channelkit.program import Function, If, Instruction, Loop, Op, Program, Registers

SIZE = 8
CONSTANTS = (0, 1, 2, 3, 5, 7, 127, 128, 255, 256, 2**32, 2**63, 2**64 - 1)
ZERO, ONE, TWO, THREE, FIVE, SEVEN, LOW_BITS = range(7)
MASK = len(CONSTANTS) - 1
STRINGS = (bytes(SIZE), b"\x00\x80\xff\x00\x01\x7f\x80\x00", b"a long constant, read often")
WORD_VARIABLES = 2_000
WORD_OPS = (Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.EQ, Op.NE, Op.LT, Op.LE)
FUNCTIONS = 3


class Maker:
    """Words that statements share stay below 2**64, and such strings are SIZE bytes long."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.next_word = len(CONSTANTS)
        self.first_string = len(CONSTANTS) + WORD_VARIABLES
        self.sizes = []

    def word(self):
        self.next_word += 1
        return self.next_word - 1

    def string(self, size=SIZE):
        self.sizes.append(size)
        return self.first_string + len(STRINGS) + len(self.sizes) - 1

    def program(self):
        functions = [self.function(index) for index in range(FUNCTIONS)]
        return Program(Registers(CONSTANTS, WORD_VARIABLES, STRINGS, tuple(self.sizes)), functions)

    def function(self, index):
        self.index = index
        self.words = [self.word() for _ in range(6)]
        self.strings = [self.string() for _ in range(3)]
        self.counters = []
        channel = [] if index else [self.string(32)]
        parameters = (*self.words, *channel, *self.strings)
        body, ended = self.block(0, self.random.choice((4, 8, 40)))
        # So that even a function whose body always fails has results.
        early = If(ZERO, tuple(self.result()))
        return Function(parameters, (early, *body, *([] if ended else self.result())))

    def any_word(self):
        pool = self.random.choice((self.words, self.words + self.counters, range(len(CONSTANTS))))
        return self.random.choice(pool)

    def any_string(self):
        return self.random.choice([*self.strings, self.first_string, self.first_string + 1])

    def emit(self, code, op, *inputs, literals=(), to=None):
        to = self.word() if to is None else to
        code.append(Instruction(op, literals, inputs, (to,)))
        return to

    def result(self):
        """Depends on every variable, so that no mistake goes unseen."""
        code, mixed = [], ZERO
        for word in self.words[: self.random.choice((2, 6))]:
            mixed = self.emit(code, Op.XOR, self.emit(code, Op.DIV, mixed, TWO), word)
        joined = self.emit(code, Op.CONCAT, *self.strings, to=self.string(3 * SIZE))
        hashed = self.emit(code, Op.SHA256, joined, to=self.string(32))
        state = self.emit(code, Op.SLICE, hashed, SEVEN, literals=(SIZE,), to=self.string())
        return [*code, Instruction(Op.RETURN, (), (self.any_word(), mixed, state))]

    def block(self, depth, most):
        code = []
        for _ in range(self.random.randint(1, most)):
            if self.statement(code, depth):
                return tuple(code), True
        return tuple(code), False

    def statement(self, code, depth):
        """True if nothing can follow it."""
        kind = self.random.random()
        if kind < 0.15 and depth < 3:
            test = self.emit(code, Op.AND, self.any_word(), self.random.choice((ONE, TWO)))
            then, then_ends = self.block(depth + 1, 3)
            has_else = self.random.random() < 0.6
            otherwise, else_ends = self.block(depth + 1, 3) if has_else else ((), False)
            code.append(If(test, then, otherwise))
            return then_ends and else_ends
        if kind < 0.23 and depth < 3:
            self.loop(code, depth)
        elif kind < 0.4 and depth:
            return self.leave(code)
        elif kind < 0.45 and self.index < FUNCTIONS - 1 and not self.counters:
            inputs = (*(self.any_word() for _ in range(6)), *(self.any_string() for _ in range(3)))
            outputs = (*self.random.sample(self.words, 2), self.random.choice(self.strings))
            callee = self.random.randrange(self.index + 1, FUNCTIONS)
            code.append(Instruction(Op.CALL, (callee,), inputs, outputs))
        elif kind < 0.47:
            low = self.emit(code, Op.MOD, self.random.choice(self.words), LOW_BITS)
            code.append(Instruction(Op.REQUIRE, (), (self.emit(code, Op.NE, low, FIVE),)))
        elif kind < 0.8:
            self.arithmetic(code)
        else:
            self.text(code)
        return False

    def loop(self, code, depth):
        self.counters.append(counter := self.word())
        body = []
        self.emit(body, Op.XOR, counter, self.words[0], to=self.random.choice(self.words))
        # A last statement that always leaves would make what follows the loop unreachable.
        body.append(If(self.emit(body, Op.EQ, counter, THREE), (Instruction(Op.BREAK),)))
        body += self.block(depth + 1, 4)[0]
        code.append(Loop(self.counters.pop(), self.random.randint(1, 5), tuple(body)))

    def leave(self, code):
        exits = [Op.RETURN, Op.RETURN, Op.FAIL, *[Op.BREAK, Op.CONTINUE] * 2 * len(self.counters)]
        op = self.random.choice(exits)
        code += self.result() if op is Op.RETURN else [Instruction(op)]
        return True

    def arithmetic(self, code):
        a, b = self.any_word(), self.any_word()
        match self.random.choice((*WORD_OPS, Op.SUB, Op.DIV, Op.MOD, Op.POW2, Op.SELECT, Op.COPY)):
            case Op.SUB:
                wide = self.emit(code, Op.SUB, self.emit(code, Op.OR, a, b), b)
            case Op.DIV | Op.MOD as op:
                wide = self.emit(code, op, a, self.emit(code, Op.OR, b, ONE))
            case Op.POW2:
                wide = self.emit(code, Op.POW2, self.emit(code, Op.AND, a, LOW_BITS))
            case Op.SELECT:
                wide = self.emit(code, Op.SELECT, self.emit(code, Op.LE, a, b), self.any_word(), b)
            case Op.COPY:
                self.emit(code, Op.COPY, a, to=self.random.choice(self.words))
                return
            case op:
                wide = self.emit(code, op, a, b)
        self.emit(code, Op.AND, wide, MASK, to=self.random.choice(self.words))

    def text(self, code):
        s, t = self.any_string(), self.any_string()
        word, string = self.random.choice(self.words), self.random.choice(self.strings)
        moving = self.emit(code, Op.AND, self.any_word(), FIVE)
        offset = self.random.choice((ZERO, TWO, FIVE, moving))
        match self.random.randrange(6):
            case 0:
                self.emit(code, Op.READ, s, offset, literals=(3,), to=word)
            case 1:
                self.emit(code, Op.SAME, s, t, to=word)
            case 2:
                self.emit(code, Op.BYTES, self.any_word(), literals=(SIZE,), to=string)
            case 3:
                source = self.random.choice((t, self.first_string + 2))
                piece = self.emit(code, Op.SLICE, source, offset, literals=(3,), to=self.string(3))
                self.emit(code, Op.SPLICE, s, offset, piece, to=string)
            case 4:
                literals = (self.random.choice((1, 2, 8)), self.random.randrange(2))
                self.emit(code, Op.SORT, s, literals=literals, to=string)
            case 5:
                self.emit(code, Op.CLONE, s, to=string)


def entry(body, words=(), strings=(), variables=0, sizes=(), state=0, move=0):
    """A program of one function. `body` takes the registers by name and returns statements."""
    first_string = len(words) + 6 + variables
    parameters = (
        *range(len(words), len(words) + 6),
        *range(first_string + len(strings), first_string + len(strings) + 4),
    )
    registers = Registers(words, 6 + variables, strings, (32, 0, state, move, *sizes))
    statements = body(
        number=parameters[0],
        variable=len(words) + 6,
        constant=first_string,
        state=parameters[8],
        move=parameters[9],
        string=parameters[9] + 1,
    )
    return Program(registers, (Function(parameters, tuple(statements)),))


def spinning(rounds):
    def body(variable, state, **_):
        cut = Instruction(Op.SLICE, (1,), (state, 0), (state + 2,))
        put = Instruction(Op.SPLICE, (), (state, 1, state + 2), (state,))
        yield Loop(variable, rounds, (Loop(variable + 1, 1_000, (cut, put)),))
        yield Instruction(Op.RETURN, (), (0, 0, state))

    return entry(body, words=(0, 1), variables=2, sizes=(1,), state=3, move=1)
