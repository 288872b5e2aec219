"""Every move through the Move referee. The other chains' conformance suites do the same."""

import pytest

from channelkit import Ending
from channelkit_backends.sui import SuiBackend
from tests.sui.matches import play


@pytest.mark.anyio
@pytest.mark.parametrize("game", ["duel", "calpoker", "spacepoker", "krunk"])
async def test_a_match_on_chain_pays_what_the_rules_give(tmp_path, game):
    async with SuiBackend.open({}, tmp_path) as backend:
        _, result, settlement = await play(backend, game, on_chain=True)
    assert (settlement.ended, settlement.payouts) == (Ending.ONCHAIN, result.payouts)
    assert settlement.transactions > result.moves > 0
