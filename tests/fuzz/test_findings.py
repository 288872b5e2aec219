"""Inputs with which fuzzing once found a fault. Each must now be refused."""

import re

import pytest
from msgspec import json, msgpack

from channelkit.backend import Observation
from channelkit.hub.address import read_url
from tests.fuzz.table import decoders
from tests.fuzz.targets.ledger import seated

PAST_64_BITS = str(2**64).encode()


def replacing(pattern, new):
    return lambda seed: re.sub(pattern, new, seed, count=1, flags=re.DOTALL)


def with_json(**fields):
    return lambda seed: json.encode(json.decode(seed) | fields)


def with_final_view(**fields):
    def change(seed):
        refusal, seen = msgpack.decode(seed)
        return msgpack.encode([refusal, seen | {"final": seen["final"] | fields}])

    return change


def with_huge_award(event):
    """Keeps the event's place in the history, and gives it one change: AWARDED."""
    return event[:64] + b"".join(felt.to_bytes(32) for felt in (1, 10, 2**64, 0))


def with_another_spent_coin(reply):
    body = json.decode(reply)
    for record in body.get("coin_records", ()):
        if record["spent_block_index"]:
            record["coin"]["amount"] += 1
            return json.encode(body)
    return reply


FINDINGS = {
    "ledger/reply/payouts past 64 bits": with_final_view(paid=[0, 1], owed=[0, 2**64 - 1]),
    "ledger/reply/a negative payout": with_final_view(paid=[-1, 0]),
    "transcripts/transcript/a huge deposit": replacing(b'",100,', b'",' + PAST_64_BITS + b","),
    "transcripts/transcript/a huge deadline": replacing(rb"\d+]}", PAST_64_BITS + b"]}"),
    "transcripts/transcript/a negative epoch": replacing(b'"epoch":0', b'"epoch":-1'),
    "chia/node_reply/a coin that was not asked for": with_another_spent_coin,
    "chia/node_reply/deep brackets": replacing(b".+", b'{"a":' + b"[" * 20_000),
    "starknet/event/an award past 64 bits": with_huge_award,
    "rules/term/a krunk list with a null in its name": replacing(b"^[0-9a-f]{54}$", b"\0"),
    "text/configuration/deep brackets": replacing(b".+", b"a = " + b"[" * 3_000),
    "hub/url/control characters": replacing(b".+", "\0\v\ufeff".encode()),
    "hub/url/a quotation mark inside": replacing(b".+", b'hub.example"/'),
    "maps/json_map/a place that is not a number": replacing(b'0, "x": 0', b'0, "x": NaN'),
    "maps/json_map/a width that is an object": with_json(width={}),
    "maps/json_map/a tile's width in words": with_json(tilewidth="x"),
}


@pytest.mark.parametrize("finding", FINDINGS)
def test_it_is_refused(finding):
    target, name, _ = finding.split("/")
    [decoder] = [each for each in decoders(target) if each.name == name]
    changed = {scene: FINDINGS[finding](seed) for scene, seed in enumerate(decoder.seeds)}
    cases = [(data, scene) for scene, data in changed.items() if data != decoder.seeds[scene]]
    assert cases
    assert not any(decoder.accepts(*case) for case in cases)


def test_a_game_that_the_ledger_shows_with_another_program_is_not_followed():
    [decoder] = [each for each in decoders("ledger") if each.name == "reply"]
    tried = 0
    for scene, seed in zip(decoder.scenes, decoder.seeds, strict=True):
        player = seated(scene)
        for program in player.record.programs if scene.seen.final.games else ():
            _, seen = msgpack.decode(seed.replace(program, bytes(32)), type=tuple[str, Observation])
            player.observe(seen, scene.now)
            assert all(each.game.setup.program == program for each in player.record.games.values())
            tried += 1
    assert tried


def test_an_unknown_verdict_from_starknet_is_refused():
    [decoder] = [each for each in decoders("starknet") if each.name == "event"]
    words = [
        (seed[:at] + (3).to_bytes(32) + seed[at + 32 :], scene)
        for scene, seed in enumerate(decoder.seeds)
        for at in range(0, len(seed), 32)
    ]
    # The verdict is one of these words, and any error but ours is raised.
    assert sum(decoder.accepts(*case) for case in words) < len(words)


def test_spaces_inside_the_quotes_around_a_hubs_url_do_not_count():
    assert read_url('" hub.example "') == read_url("hub.example")
