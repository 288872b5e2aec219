import pytest

from tests.protocol.harness import Pair


@pytest.fixture
def new_pair():
    pairs = []

    def make(**options):
        pairs.append(Pair(**options))
        return pairs[-1]

    yield make
    for pair in pairs:
        pair.ledger.close()


@pytest.fixture
def pair(new_pair):
    """A funded channel with no games."""
    return new_pair().open()


@pytest.fixture
def playing(pair):
    """Game 0 is live for 50 each. Seat a has the move and the potato."""
    return pair.start()
