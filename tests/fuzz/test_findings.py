"""Inputs with which fuzzing once found a fault. Each must now be refused."""

import re

import anyio
import pytest
from msgspec import json, msgpack

from channelkit.backend import Observation
from channelkit.hub.address import read_url
from channelkit.hub.bus import Bus
from channelkit.hub.directory import CHAT, Directory
from channelkit.rooms import frames
from channelkit.rooms.room import empty_tables
from tests.fuzz.table import decoders
from tests.fuzz.targets.ledger import seated
from tests.rooms.meadow import Meadow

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


def after_the_welcome(frame):
    return lambda seed: msgpack.encode([msgpack.decode(seed)[0], frame])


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
    "rooms/from_hub/a frame of an unknown kind": after_the_welcome(b"\2\0\0"),
    "envelopes/chat/a line with no sender": with_json(sender=None),
    "envelopes/chat/a time that is not a number": replacing(rb"1\.0}", b"NaN}"),
    "envelopes/parcel/one that is cut short": lambda seed: seed[:-1],
    "envelopes/parcel/an unknown request inside": replacing(b'"say"', b'"sai"'),
    "envelopes/parcel/nothing inside": replacing(rb"\xc4.{.+", b"\xc4\0"),
    "envelopes/chia_reply/a negative height": replacing(b'"height": 9', b'"height": -1'),
    "envelopes/starknet_reply/deep brackets": replacing(b".+", b"[" * 20_000),
    "envelopes/starknet_reply/an error code that is a list": replacing(b": 41,", b": [],"),
    "envelopes/starknet_reply/an escape for an error code": replacing(b": 41,", rb': "\\u001b",'),
    "envelopes/starknet_reply/no fee estimate": replacing(rb'\[{"l1_gas.+\]', b"[]"),
    "envelopes/starknet_reply/an offer with one key": replacing(b', "0x2"]', b"]"),
    "envelopes/starknet_reply/a devnet with no account class": replacing(b"account_", b""),
    "envelopes/starknet_reply/a block number in words": replacing(b": 9}", b': "9"}'),
    "envelopes/starknet_reply/a negative time": replacing(b'stamp": 1', b'stamp": -1'),
    "envelopes/starknet_reply/a negative balance": replacing(b'"0x0"]}', b'"-0x1"]}'),
    "envelopes/starknet_reply/a huge chain id, class or nonce": replacing(
        b'"result": "0x', b'"result": "0x' + b"f" * 80
    ),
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


def test_a_mask_that_is_wider_than_its_row_is_refused():
    sheep = empty_tables(Meadow)["sheep"]
    with pytest.raises(ValueError, match="wider"):
        frames.apply_changes(frames.Reader(bytes([0, 1, 2, 0b100, 7])), [sheep])


def test_an_unreadable_message_on_the_bus_is_dropped(caplog):
    async def deliver():
        bus, heard = Bus(), []
        async with (
            bus.subscribe(CHAT, Directory(None).hear_chat),
            bus.subscribe(CHAT, heard.append),
        ):
            bus._deliver(CHAT, b"{")
        return heard

    assert anyio.run(deliver) == [b"{"]
    assert "Dropped a message" in caplog.text


@pytest.mark.parametrize(
    ("pattern", "new", "complaint"),
    [
        (rb'(coin_records.+"puzzle_hash": "0x)..', rb"\g<1>00", "not asked for"),
        (rb'(mempool_items.+?"amount": )', rb"\g<1>1", "not this channel's"),
        (rb'(mempool_items.+?"solution": "0x)\w+', rb"\g<1>80", "not this channel's"),
        (rb'(mempool_items.+"aggregated_signature": "0x)..', rb"\1", "malformed pending"),
        (rb'(signed_tx.+"puzzle_reveal": "0x)01', rb"\g<1>ff0880", "a spend that fails"),
    ],
)
def test_a_bad_reply_costs_a_chia_spend_only_its_fee(pattern, new, complaint, caplog):
    [decoder] = [each for each in decoders("envelopes") if each.name == "chia_reply"]
    for scene, seed in enumerate(decoder.seeds):
        assert decoder.accepts(replacing(pattern, new)(seed), scene)
    assert complaint in caplog.text


def test_a_chia_network_with_no_address_prefix_is_refused():
    [decoder] = [each for each in decoders("envelopes") if each.name == "chia_reply"]
    assert not decoder.accepts(with_json(network_prefix="")(decoder.seeds[0]))
