"""Moves, timeouts, slashes, and all of them at the backend's limits."""

from contextlib import suppress
from os import urandom

import pytest
from msgspec.structs import replace

from channelkit.backend import (
    OVER,
    RECENT_MOVES,
    GameState,
    MoveRecord,
    SignedState,
    Submitter,
    Verdict,
)
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError
from channelkit.testing.conformance.chain import A, B, Chain, Channel
from channelkit.testing.conformance.tally import LAX_PROGRAM, add, constant_program


async def _with_referee(chain: Chain, *games: GameState) -> Channel:
    channel = await chain.live()
    await channel.settle(*games)
    return channel


def _claiming_the_pot(channel: Channel, before: GameState, move: bytes) -> MoveRecord:
    share_a = before.setup.pot if before.turn == A else 0
    return MoveRecord(
        before, move, replace(channel.record(before, add(1)).after, share_a=share_a, turn=OVER)
    )


def _lax(channel: Channel, seat: int) -> Submitter:
    """A submitter who supplies other code under the game's commitment."""
    return replace(channel.submitter(seat), programs={channel.chain.commitment: LAX_PROGRAM})


class Moves:
    async def test_a_game_is_played_out(self, chain: Chain) -> None:
        game = chain.game(7, target=6)
        channel = await _with_referee(chain, game)
        channel.expect_due((940, 660))
        move = ask.Move(0, game, add(1))
        await channel.refuses_all(
            A,
            {
                "an illegal move": replace(move, move=add(4)),
                "an empty move": replace(move, move=b""),
                "a move with a byte appended": replace(move, move=add(1) + b"\0"),
                "a move in another epoch": replace(move, epoch=1),
                "a move from a made-up position": replace(
                    move, before=replace(channel.record(game, add(3)).after, moves=0, turn=A)
                ),
                "a move in an unknown game": replace(move, before=chain.game(8, target=6)),
            },
        )
        await channel.refuses("a move out of turn", B, move)
        await channel.refuses("a move in the other seat's name", channel.impostor(A), move)
        await channel.refuses("a move by other rules", _lax(channel, A), replace(move, move=add(4)))

        assert (await channel.play(add(2), 7)).game.turn == A
        await channel.refuses("a move made twice", A, replace(move, move=add(2)))
        assert (await channel.play(add(1), 7)).game.turn == B
        end = await channel.play(add(3), 7)
        assert (end.verdict, end.game.turn) == (Verdict.PLAYED, OVER)
        assert end.recent_moves == (add(2), add(1), add(3))
        await chain.skip_to(end.deadline + chain.move_timeout)
        await channel.refuses("a timeout of a finished game", A, ask.Timeout(7))
        accusation = channel.slash(_claiming_the_pot(channel, replace(game, turn=B), add(4)))
        await channel.refuses("a slash of a paid game", A, accusation)
        await channel.expect_payouts((940 + 20, 660 + 80))

    async def test_the_clock_restarts_and_a_late_move_counts(self, chain: Chain) -> None:
        channel = await _with_referee(chain, chain.game())
        await channel.refuses("an early timeout", B, ask.Timeout(0))
        await chain.skip_to(channel.referee().deadline)
        since = await chain.now()
        moved = await channel.play(add(1))
        await channel.expect_deadline(moved.deadline, since, chain.move_timeout)
        await chain.skip_to(moved.deadline - chain.move_timeout // 4)
        await channel.refuses("a timeout on the old clock", A, ask.Timeout(0))

        await chain.skip_to(moved.deadline)
        await channel.accepts(A, ask.Timeout(0))
        assert channel.referee().verdict is Verdict.TIMEOUT
        assert channel.referee().game == replace(moved.game, turn=OVER)
        await channel.refuses("a move after the timeout", B, ask.Move(0, moved.game, add(1)))
        await channel.refuses("a second timeout", A, ask.Timeout(0))
        await channel.expect_payouts((940 + 90, 660 + 10))

    async def test_games_are_judged_apart_in_a_later_epoch(self, chain: Chain) -> None:
        """The games differ in their numbers only, and one pays nobody."""
        channel = await chain.live()
        await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(1))))
        await channel.accepts(A, channel.resume(B, channel.state(1)))
        games = [chain.game(5, target=1), chain.game(2**32 - 1, target=1), chain.game(2, (0, 0))]
        games = games[: chain.limits.max_games]
        await channel.settle(*games)
        assert [each.game for each in channel.view.games] == games
        await channel.refuses("a move of the old epoch", A, ask.Move(0, games[0], add(1)))
        bad = _claiming_the_pot(channel, games[0], add(4))
        await channel.refuses("a slash of the old epoch", B, channel.slash(bad))
        await channel.refuses("an old slash in this epoch", B, replace(channel.slash(bad), epoch=1))

        others = channel.view.games[1:]
        await channel.play(add(1), 5)
        assert channel.view.games[1:] == others
        for each in others:
            await chain.skip_to(each.deadline)
            await channel.accepts(B, ask.Timeout(each.game.setup.number))
        due_a = channel.state(0, *games).balances[A] + 80 + sum(g.share_a for g in games[1:])
        await channel.expect_payouts((due_a, 1_700 - due_a))

    async def test_a_program_cannot_pay_more_than_the_pot(self, chain: Chain) -> None:
        program = constant_program(OVER, 101)
        commitment, game = chain.backend.commitment(program), chain.game()
        game = replace(game, setup=replace(game.setup, program=commitment))
        channel = await _with_referee(chain, game)
        mover = replace(channel.submitter(A), programs={commitment: program})
        await channel.refuses("a result above the pot", mover, ask.Move(0, game, add(1)))
        await chain.skip_to(channel.referee().deadline)
        await channel.accepts(B, ask.Timeout(0))
        await channel.expect_payouts((940 + 10, 660 + 90))

    async def test_the_view_keeps_the_most_recent_moves(self, chain: Chain) -> None:
        channel = await _with_referee(chain, chain.game(target=200))
        moves = [add(1 + count % 3) for count in range(RECENT_MOVES + 1)]
        for move in moves:
            await channel.play(move)
        assert channel.referee().recent_moves == tuple(moves[1:])


class Slashes:
    async def test_an_illegal_move_loses_the_pot(self, chain: Chain) -> None:
        game = chain.game()
        channel = await _with_referee(chain, game)
        bad = _claiming_the_pot(channel, game, add(4))
        slash = channel.slash(bad)
        rematch = channel.with_terms(funding_deadline=channel.terms.funding_deadline + 1)
        other_terms = _claiming_the_pot(channel, chain.game(target=11), add(4))
        await channel.refuses_all(
            B,
            {
                "a slash that its accuser signed": channel.slash(bad, signer=B),
                "a slash of a move not in the pass": replace(
                    slash, record=replace(bad, move=add(5))
                ),
                "a slash with another state": replace(slash, state_hash=urandom(32)),
                "a slash from another channel": rematch.slash(bad),
                "a slash from a game with other terms": channel.slash(other_terms),
                "a slash of the accuser's own move": channel.slash(
                    replace(bad, before=replace(game, turn=B)), signer=A
                ),
            },
        )
        await channel.refuses("a slash in the other seat's name", channel.impostor(B), slash)
        honest = ask.Defend(channel.record(game, add(1)))
        await channel.refuses("a defence with no accusation", A, honest)

        await chain.skip_to(channel.referee().deadline - chain.move_timeout // 4)
        since = await chain.now()
        await channel.accepts(B, slash)
        assert (channel.referee().accusation, channel.referee().game) == (bad, game)
        await channel.expect_deadline(channel.referee().deadline, since, chain.move_timeout)
        counter = channel.slash(_claiming_the_pot(channel, replace(game, turn=B), add(4)))
        await channel.refuses_all(
            A,
            {
                "a defence of an illegal move": ask.Defend(bad),
                "a defence of another move": honest,
                "a move while accused": ask.Move(0, game, add(1)),
                "a second accusation": counter,
            },
        )
        await channel.refuses("an early end to the accusation", B, ask.Timeout(0))
        await chain.skip_to(channel.referee().deadline)
        await channel.accepts(B, ask.Timeout(0))
        end = channel.referee()
        assert (end.verdict, end.accusation) == (Verdict.SLASH, None)
        assert (end.game.turn, end.game.share_a) == (OVER, 0)
        await channel.expect_payouts((940, 660 + 100))

    async def test_a_wrong_result_loses_the_pot_at_any_position(self, chain: Chain) -> None:
        game = chain.game()
        channel = await _with_referee(chain, game)
        before = (await channel.play(add(1))).game
        await channel.play(add(3))
        true = channel.record(before, add(1))
        false = replace(true, after=replace(true.after, share_a=true.after.share_a - 1))
        await channel.accepts(A, channel.slash(false))
        await channel.refuses("a defence with a different result", B, ask.Defend(false))
        await channel.refuses("a defence that corrects the result", B, ask.Defend(true))
        await chain.skip_to(channel.referee().deadline)
        await channel.accepts(A, ask.Timeout(0))
        await channel.expect_payouts((940 + 100, 660))

    @pytest.mark.parametrize("accused", [A, B], ids=["first move", "last move, defended late"])
    async def test_a_false_accusation_loses_the_pot(self, chain: Chain, accused: int) -> None:
        game = chain.game(target=2)
        channel = await _with_referee(chain, game)
        first = channel.record(game, add(1))
        record = first if accused == A else channel.record(first.after, add(1))
        await channel.accepts(1 - accused, channel.slash(record))
        if accused == B:
            await chain.skip_to(channel.referee().deadline)
        await channel.accepts(accused, ask.Defend(record))
        assert (channel.referee().verdict, channel.referee().accusation) == (Verdict.SLASH, None)
        await channel.expect_payouts((1_040, 660) if accused == A else (940, 760))


class AtTheLimits:
    async def test_a_slash_beyond_the_limits_leaves_the_game_decidable(self, chain: Chain) -> None:
        """The cheat chooses a false move's size, so a chain may have no room for the evidence."""
        game, junk = chain.game(), urandom(2**16 - 1)
        channel = await _with_referee(chain, game)
        huge = MoveRecord(game, junk, replace(game, moves=1, share_a=2**64 - 1, state=junk))
        with suppress(BackendError):
            await chain.payers[B].submit(channel.submitter(B), channel.slash(huge))
        for _ in range(chain.polls_to_finality):
            await chain.backend.head()
        channel.view = (await channel.observe()).latest
        accusation = channel.referee().accusation
        assert accusation in (None, huge)
        await chain.skip_to(channel.referee().deadline)
        await channel.accepts(B, ask.Timeout(0))
        await channel.expect_payouts((940, 760) if accusation else (950, 750))

    @pytest.mark.parametrize("shape", ["most games, answered", "largest games, finalized"])
    async def test_the_largest_state_and_pass(self, chain: Chain, shape: str) -> None:
        limits = chain.limits
        channel = await chain.live((2 * limits.max_games, 2 * limits.max_games))
        fewest = limits.max_state_bytes // 2**16 + 1
        count = limits.max_games if shape.startswith("most") else min(fewest, limits.max_games)
        games = [chain.game(number, (1, 1)) for number in range(count)]
        # The referee looks inside a game's state only to run a move, so padding is allowed.
        spare = limits.max_state_bytes - len(channel.state(1, *games).encode())
        for index, game in enumerate(games):
            padding = min(spare // (count - index), 2**16 - 1 - len(game.state))
            games[index] = replace(game, state=game.state + urandom(padding))
            spare -= padding
        last = games[-1]
        bad = MoveRecord(last, urandom(limits.max_move_bytes), replace(last, moves=1))
        others = [replace(bad, move=add(1))] * (limits.max_moves_per_pass - 1)

        def signed(signer: int, sequence: int) -> SignedState:
            state = channel.state(sequence, *games)
            return SignedState(state, channel.seal(signer, state, [*others, bad]))

        view = await channel.accepts(A, ask.Open(0, signed(B, 1)))
        guilty = signed(A, 2)
        if shape.startswith("most"):
            await channel.accepts(B, ask.Answer(0, guilty))
        else:
            await chain.skip_to(view.deadline)
            await channel.accepts(B, ask.Finalize())
        assert [each.game for each in channel.view.games] == games
        assert guilty.seal
        await channel.accepts(B, ask.Slash(0, bad, guilty.state.hash(), guilty.seal))
        assert channel.referee(count - 1).accusation == bad
        await chain.skip_to(channel.referee(count - 1).deadline)
        await channel.accepts(B, ask.Timeout(count - 1))
        free_a, free_b = guilty.state.balances
        await channel.expect_payouts((free_a, free_b + 2))
