"""Every bundled game ends on the Move VM exactly as it does on the embedded ledger."""

import pytest
from msgspec.structs import replace

from channelkit import Ending, load_game
from channelkit.backend import ChannelTerms
from channelkit.backend import submissions as ask
from channelkit.compiler import compile_game
from channelkit.errors import Rejected
from channelkit_backends.local import LocalBackend
from channelkit_backends.sui.backend import SuiAccount
from tests.sui.matches import play

pytestmark = pytest.mark.anyio

OWN_CHEATS = {
    "duel": "bad-reveal",
    "battleship": "false-miss",
    "calpoker": "bad-deal",
    "spacepoker": "bad-link",
    "krunk": "bad-clue",
}
# A stale state takes the whole game on chain, which battleship does in its own test.
CASES = [
    (game, cheat)
    for game, own in OWN_CHEATS.items()
    for cheat in (None, "ghost", "bad-move", "stale", own)
    if (game, cheat) != ("battleship", "stale")
]


async def compare(embedded, home, monkeypatch, game, **how):
    terms, result, settlement = await play(embedded, game, **how)
    # Commitments in a state are bound to the channel's id, so the ledger is given the same one.
    monkeypatch.setattr(ChannelTerms, "id", terms.id)
    async with LocalBackend.open({}, home) as local:
        _, expected, settled = await play(local, game, **how)
    assert result == expected
    assert (settlement.payouts, settlement.ended) == (settled.payouts, settled.ended)
    return result, settlement


@pytest.mark.parametrize(("game", "cheat"), CASES)
async def test_a_match_ends_as_on_local(embedded, tmp_path, monkeypatch, game, cheat):
    _, settlement = await compare(embedded, tmp_path, monkeypatch, game, cheat=cheat)
    assert (settlement.ended is Ending.COOPERATIVE) == (cheat is None)
    assert cheat or settlement.transactions == 3


async def test_sui_checks_every_proof_of_a_battleship_match(embedded, tmp_path, monkeypatch):
    """Before each move with a proof, its mover sends it with the proof's A and C swapped."""
    submit, refused = SuiAccount.submit, set()
    moves = compile_game(load_game("battleship")).move

    async def lie_first(account, by, submission, attempt=0):
        is_move = isinstance(submission, ask.Move)
        if proof := is_move and getattr(moves.decode(submission.move), "proof", None):
            false = submission.move.replace(proof, proof[144:] + proof[48:144] + proof[:48])
            with pytest.raises(Rejected, match="the proof is false"):
                await submit(account, by, replace(submission, move=false))
            refused.add(submission.before.moves)
        await submit(account, by, submission, attempt)

    monkeypatch.setattr(SuiAccount, "submit", lie_first)
    result, settlement = await compare(embedded, tmp_path, monkeypatch, "battleship", on_chain=True)
    assert settlement.ended is Ending.ONCHAIN
    assert settlement.transactions > result.moves
    assert len(refused) == result.moves - 2 > 34  # all but the first shot and the last opening
