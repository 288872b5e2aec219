"""Whatever Python reads, a page's JavaScript reads alike. On anything else it at least ends.

Needs Node. Only the Python side guides the fuzzer.
"""

import json
import shutil
import subprocess
from functools import cache, partial
from random import Random
from select import select

from msgspec import msgpack

from channelkit.errors import IllegalMove, LinkError
from channelkit.program import javascript
from channelkit.program.interpreter import Fault, interpret
from channelkit.rooms import frames, javascript_of
from channelkit.rooms.pages import STATIC
from channelkit.rooms.replica import Replica
from channelkit.rooms.room import empty_tables, input_codec
from channelkit.rooms.script import codec_source, prelude
from channelkit.rules import codec_of
from channelkit.testing.vectors import to_json, vectors
from channelkit_games.pixelland.room import Pixelland
from channelkit_games.psi2d import Psi2d
from tests.fuzz.decoder import HELPERS_CPU_SECONDS, Decoder, scratch
from tests.fuzz.targets.rooms import in_one_message, split
from tests.rooms.meadow import Meadow
from tests.rooms.test_javascript import Everything, revived

KINDS = (Meadow, Psi2d, Pixelland)
HUNG_SECONDS = 120
SERVE = """
import { createInterface } from "node:readline";
import { inputFrame } from "./frames.js";
import { Replica } from "./replica.js";

const jobs = {
  value(index, text) {
    const value = codecs[index].decode(fromHex(text), 0);
    return [value, toHex(encodeMove(codecs[index], value))];
  },
  move(index, { channel, number, stake_a, stake_b, terms, move_number, mover, state, move }) {
    const setup = [fromHex(channel), number, stake_a, stake_b, fromHex(terms)];
    const result = programs[index](...setup, move_number, mover, fromHex(state), fromHex(move));
    return result && [result[0], result[1], toHex(result[2])];
  },
  frames(index, texts) {
    const copy = new Replica(rooms[index]);
    if (!texts.every((text) => copy.absorb(fromHex(text)))) return "a tick was lost";
    return [copy.tick, Object.values(copy.tables).map((rows) => Object.fromEntries(rows))];
  },
  input: (member, sequence, text) => toHex(inputFrame(member, sequence, fromHex(text))),
};
const exact = (_, value) => (typeof value === "bigint" ? `#${value}` : value);
for await (const line of createInterface(process.stdin)) {
  const [job, ...given] = JSON.parse(line);
  let answer;
  try {
    answer = jobs[job](...given);
  } catch (error) {
    answer = String(error);
  }
  const { user, system } = process.cpuUsage();
  console.log(JSON.stringify([answer, (user + system) / 1e6], exact));
}
"""


@cache
def codecs():
    rows = [table.codec for kind in KINDS for table in empty_tables(kind).values()]
    return [codec_of(Everything), *map(input_codec, KINDS), *rows]


@cache
def programs():
    return [each for each in vectors() if "groth16" not in each.program.builtins]


@cache
def node():
    """It ends when its input closes, which is with this process."""
    assert shutil.which("node"), "Node is not on PATH"
    folder = shutil.copytree(STATIC, scratch("javascript"))
    for kind in KINDS:
        (folder / f"{kind.name}.js").write_text(javascript_of(kind))
    lists = {
        "rooms": [f'await import("./{kind.name}.js")' for kind in KINDS],
        "codecs": [codec_source(each.schema) for each in codecs()],
        "programs": [javascript.generate(each.program) for each in programs()],
    }
    declared = [f"const {name} = [{', '.join(items)}];" for name, items in lists.items()]
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "main.js").write_text("\n".join([prelude(), *declared, SERVE]))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(["node", "main.js"], cwd=folder, text=True, bufsize=1, **pipes)


def ask(*job):
    """An error comes back as its text."""
    print(json.dumps(job), file=node().stdin)
    assert select([node().stdout], [], [], HUNG_SECONDS)[0], "Node has hung"
    answer, HELPERS_CPU_SECONDS["node"] = json.loads(node().stdout.readline())
    return revived(answer)


def value(index, data):
    codec = codecs()[index]
    theirs = ask("value", index, data.ljust(codec.max_size, b"\0").hex())
    ours = codec.decode(data)
    assert theirs == [codec.to_json(ours), codec.encode(ours).hex()]


def move(scene, data):
    """The input is the terms, the state and the move, end to end."""
    index, given = scene
    cuts = len(given["terms"]) // 2, len(given["terms"] + given["state"]) // 2
    terms, state, played = data[: cuts[0]], data[cuts[0] : cuts[1]], data[cuts[1] :]
    parts = {"terms": terms.hex(), "state": state.hex(), "move": played.hex()}
    theirs = ask("move", index, given | parts)
    setup = [int(given[name]) for name in ("number", "stake_a", "stake_b")]
    turn = [int(given[name]) for name in ("move_number", "mover")]
    run = partial(interpret, programs()[index].program, bytes.fromhex(given["channel"]), *setup)
    try:
        *outcome, after = run(terms, *turn, state, played)
    except IllegalMove as refusal:
        assert theirs is None or isinstance(refusal, Fault)  # after which anything is allowed
        raise
    assert theirs == [*outcome, after.hex()]


def stream(index, data):
    sent, copy = [each for each in split(data) if each[:1] != b"{"], Replica(KINDS[index])
    theirs = ask("frames", index, [each.hex() for each in sent])
    try:
        for frame in sent:
            copy.absorb(frame)
            # A page decodes each row as it comes.
            tables = [
                {str(key): table.codec.to_json(row) for key, row in table.items()}
                for table in copy.tables.values()
            ]
    except ConnectionError as error:
        raise LinkError from error
    assert not sent or theirs == [copy.tick, tables]


def input_frame(data):
    try:
        member, sequence, payload = frames.decode_input(data)
    except ValueError as error:
        raise LinkError from error
    theirs = ask("input", member, sequence, payload.hex())
    assert theirs == frames.encode_input(member, sequence, payload).hex()


def a_stream(kind, random):
    tables, sent = empty_tables(kind).values(), []
    for tick in range(4):
        for table in tables:
            table[random.choice((1, 64, 2**32 - 1))] = table.codec.random(random)
            if tick == 2:
                del table[min(table)]
        header = frames.encode_header(frames.DELTA if tick else frames.SNAPSHOT, tick, [(200, 1)])
        sent.append(header + frames.encode_changes([table.publish() for table in tables]))
    return msgpack.encode(sent)


def decoders():
    random = Random(0)
    values = [each.encode(each.random(random)) for each in codecs()]
    legal = [
        (index, case["inputs"])
        for index, vector in enumerate(json.loads(to_json(programs())))
        for case in [each for each in vector["cases"] if each["expected"]][:12]
    ]
    moves = [bytes.fromhex(it["terms"] + it["state"] + it["move"]) for _, it in legal]
    streams = [a_stream(kind, random) for kind in KINDS]
    return [
        Decoder("value", value, values, scenes=range(len(values))),
        Decoder("move", move, moves, scenes=legal),
        Decoder("stream", stream, streams, in_one_message, range(len(KINDS))),
        Decoder("input_frame", input_frame, [frames.encode_input(300, 65535, b"\1\2")]),
    ]
