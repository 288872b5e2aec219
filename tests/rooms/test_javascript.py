"""The JavaScript executor, codecs and deltas give the answers that Python gives."""

import hashlib
import json
import shutil
from random import Random
from typing import Annotated

import pytest

from channelkit.errors import RulesError
from channelkit.program import javascript
from channelkit.rooms import Runner, frames, javascript_of
from channelkit.rooms.pages import STATIC
from channelkit.rooms.script import codec_source, prelude
from channelkit.rules import Array, Bytes16, Int16, MaxSize, Range, Record, Size, codec_of
from channelkit.testing.programs import sampler
from channelkit.testing.vectors import to_json, vectors
from tests.rooms.meadow import Flake, Meadow, Order, Sheep, Walk
from tests.rooms.node import run_node

pytestmark = pytest.mark.toolchain

RUN_VECTORS = """
const answer = (run, { inputs: it }) => {
  const [channel, terms, state, move] = [it.channel, it.terms, it.state, it.move].map(fromHex);
  const { number, stake_a, stake_b, move_number, mover } = it;
  const result = run(channel, number, stake_a, stake_b, terms, move_number, mover, state, move);
  return result && [String(result[0]), String(result[1]), toHex(result[2])];
};
const answers = vectors.map(({ cases }, i) => cases.map((it) => answer(programs[i], it)));
console.log(JSON.stringify(answers));
"""


def test_the_executor_passes_the_vectors_of_the_rules(tmp_path):
    chosen = [each for each in vectors() if "groth16" not in each.program.builtins]
    programs = ",\n".join(javascript.generate(each.program) for each in chosen)
    source = f"{prelude()}\nconst programs = [{programs}];\nconst vectors = {to_json(chosen)};"
    answers = run_node(tmp_path, source + RUN_VECTORS)
    assert len(answers) > 8
    for vector, given in zip(json.loads(to_json(chosen)), answers, strict=True):
        assert given == [case["expected"] for case in vector["cases"]], vector["name"]


def test_proofs_are_refused_rather_than_skipped():
    program = next(each.program for each in vectors() if "groth16" in each.program.builtins)
    with pytest.raises(RulesError, match="cannot check proofs"):
        javascript.generate(program)


def test_sha256_at_every_length_around_its_blocks(tmp_path):
    source = """console.log(JSON.stringify(Array.from({ length: 200 }, (_, size) =>
        toHex(sha256(Uint8Array.from({ length: size }, (_, at) => at))))));"""
    expected = [hashlib.sha256(bytes(range(size))).hexdigest() for size in range(200)]
    assert run_node(tmp_path, prelude() + source) == expected


class Everything(Record):
    state: sampler.State
    pair: tuple[bool, Int16]
    wide: Annotated[int, Range(-(2**70), 2**70)]
    maybe: Bytes16 | None
    kinds: Annotated[Array[Walk | Order | None], MaxSize(3)]
    fixed: Annotated[Array[Sheep | None], Size(2)]


def test_codecs_agree(tmp_path):
    codec, random = codec_of(Everything), Random(1)
    values = [codec.random(random) for _ in range(100)]
    encoded = [codec.encode(each).hex() for each in values]
    source = f"""const codec = {codec_source(codec.schema)};
        const values = {encoded}.map((text) => codec.decode(fromHex(text), 0));
        const exact = (_, value) => (typeof value === "bigint" ? `#${{value}}` : value);
        const again = values.map((it) => toHex(codec.encode(it)));
        console.log(JSON.stringify([values, again], exact));"""
    decoded, again = run_node(tmp_path, prelude() + source)
    assert again == encoded
    assert revived(decoded) == [codec.to_json(each) for each in values]


def revived(data):
    if isinstance(data, dict):
        return {key: revived(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(revived, data))
    return int(data[1:]) if str(data).startswith("#") else data


def replica_script(folder, steps):
    shutil.copytree(STATIC, folder, dirs_exist_ok=True)
    (folder / "rules.js").write_text(javascript_of(Meadow))
    return run_node(
        folder,
        f"""import * as rules from "./rules.js";
        import {{ Replica }} from "./replica.js";
        const room = new Replica(rules), seen = [];
        const absorb = (text) => room.absorb(rules.fromHex(text));
        room.restart({{ tick: 0, terms: {{ sheep: "000a", flakes: "" }} }});
        {steps}
        console.log(JSON.stringify(seen));""",
    )


def delta(room, tick, acknowledged=()):
    changes = frames.encode_changes([table.publish() for table in room.tables.values()])
    return (frames.encode_header(frames.DELTA, tick, acknowledged) + changes).hex()


def test_deltas_rebuild_the_tables(tmp_path):
    room, random, sent = Runner(Meadow).room, Random(2), []
    for tick in range(1, 300):
        for key in random.sample([0, 1, 63, 64, 9000, 2**32 - 1], 3):
            room.sheep[key] = Sheep(random.choice([0, 1, 256, 65535]))
            if random.random() < 0.3:
                del room.sheep[key]
        if tick % 100 == 0:
            room.flakes[1] = Flake(bytes(random.choices(range(2), k=2000)))
        sent.append(delta(room, tick))
    steps = f"""seen.push({sent}.every(absorb), absorb("{sent[0]}"));
        seen.push(Object.fromEntries(room.tables.sheep), room.tables.flakes.get(1).shape);"""
    sheep = {str(key): {"x": row.x} for key, row in room.sheep.items()}
    assert replica_script(tmp_path, steps) == [True, False, sheep, room.flakes[1].shape.hex()]


def test_a_prediction_is_replayed_over_what_the_hub_says(tmp_path):
    room, sent = Runner(Meadow).room, []
    for tick, (x, acknowledged) in enumerate([(0, 0), (1, 65535), (8, 1), (8, 3)], 1):
        room.sheep[1] = Sheep(x)
        sent.append(delta(room, tick, [(1, acknowledged)]))
    steps = f"""const [first, ...rest] = {sent};
        const look = () => seen.push(room.predicted("sheep", 1).x);
        absorb(first);
        const walk = {{ table: "sheep", key: 1, move: {{ by: 1 }} }};
        for (const sequence of [65535, 1, 2, 3]) room.guess(1, sequence, walk);
        look();
        for (const frame of rest) absorb(frame), look();"""
    assert replica_script(tmp_path, steps) == [4, 4, 9, 8]  # the fence is at 10
