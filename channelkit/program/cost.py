"""The cost of a program's dearest path."""

from collections.abc import Callable, Sequence

from channelkit.program.instructions import EXITS, Block, Function, If, Instruction, Loop, Op

Weigh = Callable[[Instruction], int]
_Paths = dict[Op | None, int]  # the dearest path by how it leaves a block; None is by its end


def worst_case(functions: Sequence[Function], weigh: Weigh) -> int:
    pricer = _Pricer(weigh)
    for index in reversed(range(len(functions))):
        pricer.functions[index] = max(pricer.block(functions[index].body).values())
    return pricer.functions[0]


def _include(paths: _Paths, more: _Paths, before: int) -> None:
    for way_out, cost in more.items():
        paths[way_out] = max(paths.get(way_out, 0), before + cost)


class _Pricer:
    def __init__(self, weigh: Weigh) -> None:
        self.weigh = weigh
        self.functions: dict[int, int] = {}

    def block(self, block: Block) -> _Paths:
        paths: _Paths = {None: 0}
        for statement in block:
            before = paths.pop(None)
            match statement:
                case If():
                    _include(paths, self.branch(statement), before)
                case Loop():
                    _include(paths, self.loop(statement), before)
                case Instruction(op, literals):
                    cost = self.weigh(statement)
                    cost += self.functions[literals[0]] if op is Op.CALL else 0
                    _include(paths, {op if op in EXITS else None: cost}, before)
        return paths

    def branch(self, branch: If) -> _Paths:
        test = self.weigh(Instruction(Op.IF, inputs=(branch.condition,)))
        then = self.block(branch.then)
        if branch.otherwise and None in then:
            then[None] += self.weigh(Instruction(Op.ELSE))
        paths: _Paths = {}
        _include(paths, then, test)
        _include(paths, self.block(branch.otherwise), test)
        return paths

    def loop(self, loop: Loop) -> _Paths:
        before_last = self.weigh(Instruction(Op.LOOP, outputs=(loop.counter,)))
        body = self.block(loop.body)
        paths: _Paths = {}
        if rounds := [body.pop(way_out) for way_out in (None, Op.CONTINUE) if way_out in body]:
            each = max(rounds) + self.weigh(Instruction(Op.NEXT, outputs=(loop.counter,)))
            before_last += (loop.times - 1) * each
            paths[None] = before_last + each
        if Op.BREAK in body:
            body[None] = body.pop(Op.BREAK)
        _include(paths, body, before_last)
        return paths
