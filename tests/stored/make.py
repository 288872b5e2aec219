"""Makes a set of fixtures with the code as it stands: python -m tests.stored.make RELEASE

A released set is never made again. When a format changes, add a set: the tests open every one.
All keys are fresh, and hold play money on the set's own ledgers.
"""

import os
import shutil
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from channelkit import Options, connect_pair, open_client
from channelkit.backend import Phase
from channelkit.hub import HubConfig, HubKey, Manner, new_code, open_hub, serve_hub
from channelkit.ownership import Collected, Onboarded, Progressed, load_realm
from channelkit.rooms import Rooms, Runner
from channelkit.runtime.pair import skip_waits
from channelkit.runtime.plan import Plan
from channelkit.transport import TcpGuest, TcpHost
from channelkit_games.krunk.words import add_list
from channelkit_games.pixelland.journal import Journal
from channelkit_games.pixelland.room import Pixelland
from tests.stored.dice import Dice, Roll
from tests.waiting import until

TERMS = {"health": 5, "first": "a"}
"""Between two `still` bots, seat a wins, in 11 moves."""


def duel(client):
    return client.deal("duel", stake=100, terms=TERMS)


async def half_play(a, b):
    """Leaves seat a to move, and each seat with a secret that it has yet to reveal."""
    match = await a.propose("duel", stake=100, terms=TERMS)
    await (await b.next_proposal()).accept("still")
    await match.started()
    while await match.table.turn() and match.table.position.moves < 4:
        match.table.choose(match.table.seat.parse(None, "10 15 20 15"))


async def mid_game(home):
    """As `channelkit play --record` leaves it when it is killed."""
    async with open_client() as client:
        deal = duel(client)
        ours = Plan.of(deal, "duel", proposer=True, bot="still")
        theirs = Plan.of(deal, "duel", proposer=False, bot="still", is_opponent=True)
        how = {"deal": deal, "notes": (ours.notes, theirs.notes), "options": Options(record=True)}
        await half_play(*await connect_pair(client, deal.stakes, **how))


async def mid_dispute(home):
    """Played over a link. Seat b has opened a dispute while seat a was away."""

    async def agree(offer):
        return True

    async def join(transport):
        guests.append(await client.join(transport, approve=agree, account="guest"))

    guests = []
    async with open_client() as client, TcpHost.open(client.backend) as link:
        client.tasks.start_soon(join, TcpGuest(str(link.invitation)))
        host = await client.host(link, deal=duel(client))
        await until(lambda: guests)
        await half_play(host, guests[0])
    async with open_client() as client:
        b = await client.resume(next(each for each in client.unfinished() if each.record.me))
        b.dispute()
        while (await client.backend.observe(b.terms)).final.phase is not Phase.DISPUTED:
            await anyio.sleep(0.01)


async def transcripts(home):
    for name, on_chain in (("cooperative", False), ("onchain", True)):
        async with open_client(durable=False) as client:
            options = Options(record=True, on_chain=on_chain)
            a, b = await connect_pair(client, (100, 100), options=options)
            client.tasks.start_soon(skip_waits, (a, b))
            match = await a.propose("duel", stake=100, terms=TERMS, bot="still")
            await (await b.next_proposal()).accept("still")
            await match.result()
            await a.close()
            (home / f"{name}.jsonl").write_bytes(a.transcript())


async def hub_match(url, home):
    """Ann beats Bo, in front of spectators. Gives the leaderboard that follows."""
    code, manner = new_code(), Manner(bot="still", spectators=True)

    async def settle(way):
        async with way as sitting:
            await sitting.channel.settled()

    async with (
        open_hub(url, name="Ann", home=home / "ann") as ann,
        open_hub(url, name="Bo", home=home / "bo") as bo,
        open_client(durable=False) as client,
    ):
        before = ann.leaderboard
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(settle, ann.host(duel(client), manner, code=code, listed=False))
            tasks.start_soon(settle, bo.join(code, manner, patience=20))
        await until(lambda: ann.leaderboard != before)
        return ann.leaderboard


async def hub(home):
    async with serve_hub(HubConfig(home=home / "hub", port=0), services=[]) as running:
        await hub_match(running.url, home)
    for store in home.glob("*/channels.sqlite"):
        store.unlink()


def serve_pixelland(home):
    return serve_hub(HubConfig(home=home, port=0), [lambda hub: Rooms(hub, [Pixelland], {})])


async def pixelland(home):
    """The chain has two of a monster's four deeds, and the journal has not yet heard so."""
    async with serve_pixelland(home):
        await until(lambda: any(home.glob("pixelland-*.sqlite")))
    [path] = home.glob("pixelland-*.sqlite")
    async with open_client() as client:
        admin, owner = [await client.backend.account(name) for name in ("pixelland", "default")]
        realm = await load_realm(client.backend).found(client.backend, admin)
        await realm.name_key(owner, bytes.fromhex(HubKey.stored().public))
        await realm.adopt(owner, 1)
        deeds = [Onboarded(1), Collected(1, 2), Collected(1, 2), Progressed(1, 30, 20, 2)]
        with closing(Journal(path)) as journal:
            journal.append(deeds)
            await realm.write_back(admin, journal.name, 0, deeds[:2])
    (home / "channels.sqlite").unlink()


async def room_log(home):
    with (home / "dice.jsonl").open("wb") as log:
        runner = Runner(Dice, 6, seed=1, log=log.write)
        ann, bo = runner.join("aa", "Ann"), runner.join("bb", "Bo")
        runner.tick([(ann, Roll(2)), (bo, Roll(3))])
        runner.signal(100)
        runner.tick([(ann, Roll(1))])
        runner.leave(bo)
        runner.terminate()


async def word_list(home):
    (typed := home / "words.txt").write_text("crane\nslate\nzzzzz\n")
    add_list(typed)
    typed.unlink()


async def make(release):
    for maker in (mid_game, mid_dispute, transcripts, hub, pixelland, room_log, word_list):
        with TemporaryDirectory() as home, anyio.fail_after(60):
            os.environ["CHANNELKIT_HOME"] = home
            await maker(Path(home))
            assert not any(Path(home).rglob("*-wal")), "a database is still open"
            shutil.copytree(
                home, release / maker.__name__, ignore=shutil.ignore_patterns("*.locks")
            )


if __name__ == "__main__":
    anyio.run(make, Path(__file__).with_name("releases") / sys.argv[1])
