"""The vectors of docs/protocol.md are what the client really sends."""

import re
from hashlib import sha256
from pathlib import Path

from channelkit.backend import OVER, GameSetup, GameState, Kind, close_body, digest
from channelkit.protocol import messages as wire
from channelkit.testing.conformance.tally import constant_program

PAGE = Path(__file__).parents[2] / "docs" / "protocol.md"


def worked_example(pair):
    (a, b), terms = pair.ends, pair.terms
    program = constant_program(OVER, 70)
    for end in pair.ends:
        end.session.learn(program.id, program)
    game = GameState(GameSetup(0, program.id, (50, 50), 60, b"\x0a"), 0, 0, 0, b"\x00")
    values = {"terms": terms.encode(), "channel": terms.id, "program": program.code}

    def note_pass(sender, receiver):
        pair.deliver()
        held, number = receiver.record.held, receiver.record.top.sequence
        values[f"state {number}"] = held.state.encode()
        values[f"link {number}"] = held.seal.link
        values[f"digest {number}"] = sender.record.digest
        values[f"frame {number}"] = wire.encode(sender.passes()[-1])

    a.session.request(wire.Propose("demo", program.id, b"\x0a", 50, (game,)))
    note_pass(a, b)
    b.session.request(wire.Accept(0))
    b.flush()
    b.outbox.pop()  # its request for the potato, so that the move is the next pass
    note_pass(b, a)
    a.session.play(record := a.session.judge(a.record.games[0], b"\x01"))
    values["record 3"] = record.encode()
    note_pass(a, b)
    assert a.passes()[-1].state_hash == sha256(values["state 3"]).digest()
    b.session.close()
    b.flush()
    body = close_body(b.record.digest, (1_020, 980))
    values["close digest"] = digest(Kind.CLOSE, terms.id, 0, body)
    values["close frame"] = b.outbox[-1]
    values["resume digest"] = digest(Kind.RESUME, terms.id, 0, b.record.top.hash())
    return values


def documented():
    block = PAGE.read_text().split("## Test vectors")[1].split("```")[1]
    entries = re.findall(r"^(\w[\w ]*?) {2,}([0-9a-f]+(?:\n +[0-9a-f]+)*)$", block, re.MULTILINE)
    return {name: bytes.fromhex(digits) for name, digits in entries}


def test_the_client_gives_the_documented_bytes(pair):
    assert worked_example(pair) == documented()


def test_the_documented_bytes_follow_from_the_documented_recipes():
    """With nothing but SHA-256, as another client would."""
    given = documented()

    def h(*parts):
        return sha256(b"".join(parts)).digest()

    def signed(kind, *body):
        return h(bytes([kind]), given["channel"], bytes(4), *body)

    assert given["channel"] == h(given["terms"])
    assert given["link 2"] == h(given["digest 1"], bytes.fromhex("91920200"))
    assert given["link 3"] == given["digest 2"]
    assert given["digest 2"] == signed(1, given["link 2"], h(given["state 2"]))
    assert given["digest 3"] == signed(
        1, given["link 3"], h(given["state 3"]), h(given["record 3"])
    )
    assert given["close digest"] == signed(2, given["digest 3"], given["state 3"][8:])
    assert given["resume digest"] == signed(3, h(given["state 3"]))
