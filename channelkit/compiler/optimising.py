"""Passes that shorten a function: drop what is unused, delay what one arm needs, merge copies."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator

from channelkit.compiler.tidying import falls_through
from channelkit.program import Block, If, Instruction, Loop, Op, Statement, walk
from channelkit.program.instructions import EXITS, reads, writes

_EFFECTS = EXITS | {Op.REQUIRE, Op.GROTH16, Op.CALL}
_COPIES = (Op.COPY, Op.CLONE)
_NEVER_FAULT = (Op.EQ, Op.NE, Op.LT, Op.LE, Op.AND, Op.OR, Op.XOR, Op.SELECT, Op.SAME)
_JUMPS = (Op.BREAK, Op.CONTINUE)


def _has_effect(block: Block, live: set[int], own_jumps: bool = True) -> bool:
    for statement in block:
        match statement:
            case If(_, then, otherwise):
                found = _has_effect(then + otherwise, live, own_jumps)
            case Loop(_, _, body):
                found = _has_effect(body, live, own_jumps=False)
            case Instruction(op, _, _, outputs):
                found = (
                    own_jumps if op in _JUMPS else op in _EFFECTS or not live.isdisjoint(outputs)
                )
        if found:
            return True
    return False


def _useful(block: Block, live: set[int]) -> Block:
    """Keeps the statements that have an effect or write to `live`, and adds what they read."""
    kept: list[Statement] = []
    for statement in reversed(block):
        if not _has_effect((statement,), live):
            continue
        match statement:
            case If(condition, then, otherwise):
                statement = If(condition, _useful(then, live), _useful(otherwise, live))
            case Loop(counter, times, body):
                statement = Loop(counter, times, _useful(body, live))
        live.update(reads(statement))
        kept.append(statement)
    return tuple(reversed(kept))


def prune(block: Block) -> tuple[Block, set[int]]:
    """Drops what nothing depends on. Also gives the registers that are still read."""
    live: set[int] = set()
    while True:
        before = len(live)
        kept = _useful(block, live)
        if len(live) == before:
            return kept, live


def _all_reads(block: Block) -> Counter[int]:
    return Counter(register for statement in walk(block) for register in reads(statement))


def _all_writes(block: Block) -> Counter[int]:
    return Counter(register for statement in walk(block) for register in writes(statement))


def sink(body: Block) -> Block:
    """Moves each instruction into the one arm of an `if` that needs it."""
    return _Sinking(body).block(body)


_Arm = tuple[int, bool]  # the position of an `if` in its block, and which arm


class _Sinking:
    def __init__(self, body: Block) -> None:
        self.uses, self.assignments = _all_reads(body), _all_writes(body)

    def block(self, block: Block) -> Block:
        homes = self.homes(block)
        moved: dict[_Arm, list[Statement]] = defaultdict(list)
        result: list[Statement] = []
        for at, statement in enumerate(block):
            match statement:
                case If(condition, then, otherwise):
                    then = self.block((*moved[at, True], *then))
                    result.append(If(condition, then, self.block((*moved[at, False], *otherwise))))
                case Loop(counter, times, body):
                    result.append(Loop(counter, times, self.block(body)))
                case _:
                    (moved[homes[at]] if at in homes else result).append(statement)
        return tuple(result)

    def homes(self, block: Block) -> dict[int, _Arm]:
        homes: dict[int, _Arm] = {}
        arm_uses: dict[int, Counter[_Arm]] = defaultdict(Counter)
        next_write: dict[int, int] = defaultdict(lambda: len(block))
        for at, statement in reversed(list(enumerate(block))):
            if isinstance(statement, If):
                for side, arm in ((True, statement.then), (False, statement.otherwise)):
                    for register, count in _all_reads(arm).items():
                        arm_uses[register][at, side] += count
            elif isinstance(statement, Instruction) and statement.op not in _EFFECTS:
                [output] = statement.outputs
                for home, count in arm_uses[output].items():
                    unchanged = all(next_write[each] > home[0] for each in statement.inputs)
                    if unchanged and count == self.uses[output] and self.assignments[output] == 1:
                        homes[at] = home
                for register in statement.inputs if at in homes else ():
                    arm_uses[register][homes[at]] += 1
            if at not in homes:
                next_write.update(dict.fromkeys(_all_writes((statement,)), at))
        return homes


def fuse(block: Block) -> Block:
    """Neighbouring ifs on one condition become one."""
    result: list[Statement] = []
    for statement in block:
        match result[-1:], statement:
            case [If(first, then, otherwise)], If(second) if (
                first == second
                and falls_through(then)
                and falls_through(otherwise)
                and first not in _all_writes(then + otherwise)
            ):
                result[-1] = If(first, then + statement.then, otherwise + statement.otherwise)
            case _:
                result.append(statement)
    return tuple(map(_fused_inside, result))


def _fused_inside(statement: Statement) -> Statement:
    match statement:
        case If(condition, then, otherwise):
            return If(condition, fuse(then), fuse(otherwise))
        case Loop(counter, times, body):
            return Loop(counter, times, fuse(body))
    return statement


def flatten_choices(body: Block) -> Block:
    """An `if` that only picks one word, after a few comparisons, becomes a SELECT."""
    return _flatten(body, _all_writes(body))


def _flatten(block: Block, assignments: Counter[int]) -> Block:
    return tuple(new for statement in block for new in _flattened(statement, assignments))


def _flattened(statement: Statement, assignments: Counter[int]) -> Iterator[Statement]:
    def is_harmless(early: Statement) -> bool:
        total = isinstance(early, Instruction) and early.op in _NEVER_FAULT
        return total and assignments[writes(early)[0]] == 1

    if isinstance(statement, Loop):
        statement = statement._replace(body=_flatten(statement.body, assignments))
    elif isinstance(statement, If):
        condition, then, otherwise = statement
        then, otherwise = _flatten(then, assignments), _flatten(otherwise, assignments)
        statement = If(condition, then, otherwise)
        match then[-1:], otherwise[-1:]:
            case [Instruction(Op.COPY, _, x, target)], [Instruction(Op.COPY, _, y, other)]:
                early = (*then[:-1], *otherwise[:-1])
                if target == other and len(early) <= 3 and all(map(is_harmless, early)):
                    yield from early
                    assignments[target[0]] -= 1
                    statement = Instruction(Op.SELECT, (), (condition, *x, *y), target)
    yield statement


class _Conflicts:
    """Which registers hold different values at the same time."""

    def __init__(self, candidates: set[int]) -> None:
        self.candidates = candidates
        self.of: dict[int, set[int]] = defaultdict(set)

    def define(self, outputs: Collection[int], live: set[int], same: Collection[int] = ()) -> None:
        for output in self.candidates.intersection(outputs):
            for other in (live | self.candidates.intersection(outputs)).difference(same, [output]):
                self.of[output].add(other)
                self.of[other].add(output)
        live.difference_update(outputs)

    def block(self, block: Block, live: set[int], exits: dict[Op, set[int]]) -> set[int]:
        """The candidates that are live before `block`, given those live after it."""
        live = set(live)
        for statement in reversed(block):
            match statement:
                case If(_, then, otherwise):
                    live = self.block(then, live, exits) | self.block(otherwise, live, exits)
                case Loop(_, _, body):
                    again = live | self.block(body, live, {Op.BREAK: live, Op.CONTINUE: live})
                    live = self.block(body, again, {Op.BREAK: live, Op.CONTINUE: again})
                case Instruction(op, _, inputs, outputs):
                    if op in EXITS:
                        live = set(exits.get(op, ()))
                    self.define(outputs, live, inputs if op in _COPIES else ())
            live.update(self.candidates.intersection(reads(statement)))
        return live


def coalesce(parameters: Collection[int], body: Block, constants: Collection[int]) -> Block:
    """Gives the two ends of a copy one register wherever their values never meet."""
    statements = list(walk(body))
    counters = {statement.counter for statement in statements if isinstance(statement, Loop)}
    copies = [
        (statement.inputs[0], statement.outputs[0])
        for statement in statements
        if isinstance(statement, Instruction) and statement.op in _COPIES
        if statement.inputs[0] not in constants and statement.inputs[0] not in counters
    ]
    conflicts = _Conflicts({register for pair in copies for register in pair})
    conflicts.define(parameters, conflicts.block(body, set(), {}))
    groups = {register: {register} for register in conflicts.candidates}
    for source, target in copies:
        one, other = groups[source], groups[target]
        if one is not other and all(conflicts.of[register].isdisjoint(other) for register in one):
            one |= other
            groups.update(dict.fromkeys(other, one))
    names = {r: min(group.intersection(parameters) or group) for r, group in groups.items()}
    return renamed(body, lambda register: names.get(register, register))


def renamed(block: Block, name: Callable[[int], int]) -> Block:
    """Also drops the copies, and the ifs, that this leaves with nothing to do."""
    result: list[Statement] = []
    for statement in block:
        match statement:
            case If(condition, then, otherwise):
                statement = If(name(condition), renamed(then, name), renamed(otherwise, name))
                if statement.then or statement.otherwise:
                    result.append(statement)
            case Loop(counter, times, body):
                result.append(Loop(name(counter), times, renamed(body, name)))
            case Instruction(op, literals, inputs, outputs):
                inputs, outputs = tuple(map(name, inputs)), tuple(map(name, outputs))
                if op not in _COPIES or inputs != outputs:
                    result.append(Instruction(op, literals, inputs, outputs))
    return tuple(result)
