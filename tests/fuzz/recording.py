"""Real traffic for seeds: simulated channels, with each player and the ledger as they stood."""

from functools import cache
from typing import NamedTuple
from unittest.mock import patch

from channelkit.backend import Observation, Secp256k1
from channelkit.plugins import load_game
from channelkit.protocol import messages as wire
from channelkit.testing import Simulator
from channelkit.testing.simulation.client import Client
from channelkit_backends.local import Ledger, LocalBackend

SCHEDULES = (
    ("duel", {"health": 1, "size": 3}, (0, 2, 6, 18, 35)),
    ("calpoker", {}, (3,)),
    ("spacepoker", {}, (3,)),
)


class Arrival(NamedTuple):
    frame: bytes
    """Empty if the player is only looking at the chain."""
    record: bytes
    programs: dict
    peer: wire.Sync | None
    seen: Observation
    now: int


class Submitted(NamedTuple):
    transaction: bytes
    database: bytes
    network: bytes
    now: int


@cache
def recording():
    arrivals, submitted = [], []
    receive, look = Client.receive, Client.look

    def note(client, frame=b""):
        if type(client) is Client and client.running and not client.settled:
            context, now = client.session.context, int(client.world.now)
            programs, seen = dict(context.programs), client.chain.seen
            arrivals.append(Arrival(frame, client.saved, programs, context.peer, seen, now))
        return receive(client, frame) if frame else look(client)

    class Noting(Ledger):
        def submit(self, encoded):
            before = Submitted(encoded, self._db.serialize(), self.domain.network, self.now())
            super().submit(encoded)
            submitted.append(before)

    with patch.multiple(Client, receive=note, look=note):
        for game, terms, seeds in SCHEDULES:
            simulator = Simulator(load_game(game), LocalBackend, Noting, terms=terms)
            for seed in seeds:
                simulator.run(seed)
    return arrivals, submitted


def one_of_each(items, kind):
    return list({kind(item): item for item in items}.values())


def any_signature():
    """A fuzzer cannot sign, and would never see what lies behind a signature check."""
    return patch.object(Secp256k1, "verifier", lambda self, key: lambda digest, signature: True)
