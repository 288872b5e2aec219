import json
import os
import subprocess
import sys
from contextlib import suppress
from random import Random

import pytest

from channelkit.errors import IllegalMove, RulesError
from channelkit.program import Function, If, Instruction, Loop, Op, Program, interpret
from channelkit.testing.programs.assembled import Assembly, do
from channelkit.testing.vectors import to_json, vectors
from tests.rules.harness import outcome


def named(name):
    return next(vector for vector in vectors() if vector.name == name)


def test_generated_python_and_decoded_programs_pass_the_vectors():
    for _, program, cases in vectors():
        stored = Program.decode(program.code)
        assert stored.id == program.id
        for case in cases:
            assert outcome(stored.run, *case.inputs) == case.expected, case.name


def test_the_vectors_meet_every_instruction():
    ops = {op for vector in vectors() for op, _ in vector.program.listing.instructions}
    assert ops == set(Op)


def test_some_answers_are_known_from_elsewhere():
    results = {case.name: case.expected for case in named("arithmetic").cases}
    assert results["MUL 0xffffffffffffffff 0x10000000000000001"][2] == b"\xff" * 16
    assert named("hashes").cases[0].expected[2].hex().startswith("e3b0c44298fc1c14")
    assert sum(case.expected is not None for case in named("groth16-2").cases) == 4


def test_the_vectors_are_the_same_in_every_process():
    script = "from channelkit.testing.vectors import *; print(to_json(vectors()))"
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert json.loads(output) == json.loads(to_json(vectors()))


class Counted(tuple):
    fetches = 0

    def __getitem__(self, at):
        self.fetches += 1
        return super().__getitem__(at)


def test_no_move_runs_more_than_the_worst_case():
    for name, program, cases in vectors():
        counted = Program.decode(program.code)
        row = Counted(counted.listing.instructions)
        vars(counted)["listing"] = counted.listing._replace(instructions=row)
        most = 0
        for case in cases:
            row.fetches = 0
            outcome(interpret, counted, *case.inputs)
            most = max(most, row.fetches)
        assert 0 < most <= program.worst_case(), name
        if name == "text":
            assert most == program.worst_case()


def test_junk_only_ever_fails_or_returns():
    random = Random(0)
    for _, program, cases in vectors():
        for case in cases[:3] * 3:
            sizes = len(case.inputs.terms), len(case.inputs.state)
            junk = case.inputs._replace(
                terms=random.randbytes(sizes[0]), state=random.randbytes(sizes[1])
            )
            with suppress(IllegalMove):
                program.run(*junk)
            with suppress(IllegalMove):
                interpret(program, *junk)


def test_damaged_code_is_refused_or_is_another_valid_program():
    program, random, refused = named("control").program, Random(0), 0
    for size in range(len(program.code)):
        with pytest.raises(RulesError):
            Program.decode(program.code[:size])
    with pytest.raises(RulesError):
        Program.decode(program.code + b"\0")
    for _ in range(1500):
        code = bytearray(program.code)
        code[random.randrange(len(code))] ^= 1 << random.randrange(6)
        try:
            other = Program.decode(bytes(code))
        except RulesError:
            refused += 1
            continue
        assert other.code == code
        with suppress(IllegalMove):
            if other.worst_case() < 5000:
                inputs = named("control").cases[0].inputs
                assert interpret(other, *inputs) == other.run(*inputs)
    assert refused > 1000


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (lambda a, w, s: [do(Op.ADD, w, 0, w)], "read before it is written"),
        (lambda a, w, s: [If(a.mover, (do(Op.COPY, 0, w),)), do(Op.COPY, w, w)], "read before"),
        (lambda a, w, s: [do(Op.COPY, a.mover, 0)], "a constant is written"),
        (lambda a, w, s: [do(Op.COPY, a.state, w)], "wrong operands"),
        (lambda a, w, s: [do(Op.CLONE, a.state, s)], "wrong operands"),
        (lambda a, w, s: [do(Op.READ, a.state, 0, w, literals=(2,))], "wrong operands"),
        (lambda a, w, s: [Instruction(Op.BREAK)], "outside a loop"),
        (lambda a, w, s: [Instruction(Op.FAIL)], "can never run"),
        (lambda a, w, s: [Loop(w, 0, ())], "never runs"),
        (lambda a, w, s: [Loop(w, 2, (do(Op.COPY, 0, w),))], "counter is written"),
        (lambda a, w, s: [Instruction(Op.CALL, (0,))], "later function"),
        (lambda a, w, s: [If(a.mover, (Instruction(Op.RETURN),))], "results differ"),
    ],
)
def test_validation(body, reason):
    a = Assembly([0], [], state=1, move=1)
    with pytest.raises(RulesError, match=reason):
        a.finish([*body(a, a.word(), a.string(2)), a.answer(a.state)])


def test_a_function_must_return():
    a = Assembly([0], [], state=1, move=1)
    with pytest.raises(RulesError, match="does not return"):
        a.finish([a.answer(a.state)], Function((), ()))
