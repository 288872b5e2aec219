"""A transcript that verifies tells the recorded story. One that both players forged is no crash."""

from random import Random

import anyio

from channelkit import Options, Replay, open_pair
from channelkit.plugins import Catalog
from tests.fuzz.decoder import Decoder, in_json, in_lines
from tests.fuzz.recording import any_signature

CATALOG = Catalog()


async def recorded(on_chain):
    options, entropy = Options(seed=1, record=True, on_chain=on_chain), Random(1).randbytes
    async with open_pair(100, durable=False, options=options, entropy=entropy) as (a, b):
        terms = {"health": 1, "size": 3, "rounds": 1}
        match = await a.propose("duel", stake=100, terms=terms, bot="random")
        await (await b.next_proposal()).accept(bot="random")
        await match.result()
        await a.close()
        return a.transcript()


def story(data):
    replay = Replay(data, CATALOG)
    games = [(game.last, game.moves) for game in replay.games.values()]
    return replay.terms.id, (replay.settlement, games)


def forged(data):
    with any_signature():
        story(data)


def decoders():
    seeds = [anyio.run(recorded, on_chain) for on_chain in (False, True)]
    stories = dict(map(story, seeds))

    def transcript(data):
        channel, told = story(data)
        assert told == stories.get(channel, told)  # a corpus keeps the channels of earlier runs

    return [
        Decoder("transcript", transcript, seeds, in_lines(in_json)),
        Decoder("forged_transcript", forged, seeds, in_lines(in_json)),
    ]
