"""The rules' vectors on the referee's executor, and whole matches through the runtime."""

from collections.abc import Mapping
from typing import Any, ClassVar

import anyio
import pytest

from channelkit.backend import Backend, GameSetup, GameState
from channelkit.errors import BackendError
from channelkit.play.dealing import Deal
from channelkit.play.match import Result
from channelkit.play.participant import Options
from channelkit.plugins import GameClass, load_game
from channelkit.program import Instruction, Op, Program, walk
from channelkit.program import Result as Answer
from channelkit.protocol.record import Ending, Settlement
from channelkit.runtime.pair import open_pair
from channelkit.testing.conformance.chain import A, B, Chain
from channelkit.testing.conformance.tally import Tally
from channelkit.testing.vectors import Case, vectors

_STAKE = 100
_PATIENCE_SECONDS = 500


class Vectors:
    async def test_the_referee_gives_the_vectors_answers(self, chain: Chain) -> None:
        """A backend may refuse a program as too costly, but no instruction goes untested."""
        backend = chain.backend
        supported = [each for each in vectors() if not each.program.builtins & backend.lacks]
        accepted = [each for each in supported if _is_priced(backend, each.program)]
        tested = {op for each in accepted for op in _ops(each.program)}
        assert tested == {op for each in supported for op in _ops(each.program)}
        wrong = [
            f"{vector.name}: {case.name}"
            for vector in accepted
            for case in vector.cases
            if await _execute(chain, vector.program, case) != case.expected
        ]
        assert not wrong


def _is_priced(backend: Backend, program: Program) -> bool:
    try:
        backend.price(program)
    except BackendError:
        return False
    return True


def _ops(program: Program) -> set[Op]:
    statements = (each for function in program.functions for each in walk(function.body))
    return {each.op for each in statements if isinstance(each, Instruction)}


async def _execute(chain: Chain, program: Program, case: Case) -> Answer | None:
    given = case.inputs
    stakes, commitment = (given.stake_a, given.stake_b), chain.backend.commitment(program)
    setup = GameSetup(given.number, commitment, stakes, chain.move_timeout, given.terms)
    before = GameState(setup, given.move_number, given.mover, 0, given.state)
    after = await chain.sandbox.execute(program, given.channel, before, given.move)
    if after is None:
        return None
    assert (after.setup, after.moves) == (setup, before.moves + 1)
    return after.turn, after.share_a, after.state


class Matches:
    games: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Installed games to play as well as the suite's own, each with its terms."""
    bots: ClassVar[Mapping[str, str]] = {"battleship": "hunter"}
    """For the games that the `random` bot would make long."""

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "game" in metafunc.fixturenames:
            metafunc.parametrize("game", [Tally.name, *self.games])

    @pytest.mark.parametrize("on_chain", [False, True], ids=["off chain", "on chain"])
    async def test_a_match_pays_what_the_rules_give(
        self, chain: Chain, game: str, on_chain: bool
    ) -> None:
        rules = Tally if game == Tally.name else load_game(game)
        options = Options(seed=1, on_chain=on_chain)
        terms, bot = self.games.get(game), self.bots.get(game, "random")
        result, settlement = await _match(chain, rules, terms, (options, options), bot)
        assert result.moves > 0 and settlement.payouts == result.payouts
        assert settlement.ended is (Ending.ONCHAIN if on_chain else Ending.COOPERATIVE)
        assert on_chain or settlement.transactions <= 5

    @pytest.mark.parametrize(
        ("cheat", "ended", "share"),
        [("ghost", Ending.TIMEOUT, 180), ("bad-move", Ending.SLASH, 200)],
    )
    async def test_cheating_loses(
        self, chain: Chain, cheat: str, ended: Ending, share: int
    ) -> None:
        options = (Options(seed=1), Options(seed=1, cheat=cheat))
        _, settlement = await _match(chain, Tally, None, options)
        assert (settlement.ended, settlement.payouts[A]) == (ended, share)

    async def test_a_stale_state_changes_nothing(self, chain: Chain) -> None:
        fair, _ = await _match(chain, Tally, None, (Options(seed=1), Options(seed=1)))
        options = (Options(seed=1), Options(seed=1, cheat="stale"))
        result, settlement = await _match(chain, Tally, None, options)
        assert (result, settlement.ended) == (fair, Ending.ONCHAIN)
        assert settlement.payouts == fair.payouts


async def _match(
    chain: Chain, game: GameClass, terms: Any, options: tuple[Options, Options], bot: str = "random"
) -> tuple[Result, Settlement]:
    """As seat a sees it."""
    stakes = Deal(type(chain.backend), game, _STAKE, terms).stakes
    opened = open_pair(stakes, backend=chain.backend, durable=False, options=options)
    with anyio.fail_after(_PATIENCE_SECONDS):
        async with opened as channels:
            match = await channels[A].propose(game, stake=_STAKE, terms=terms, bot=bot)
            await (await channels[B].next_proposal()).accept(bot)
            result = await match.result()
            return result, await channels[A].close()
