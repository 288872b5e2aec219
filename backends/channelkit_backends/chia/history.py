"""What each spend does to a channel. No I/O: the chain has already judged the spend."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from channelkit.backend import (
    OVER,
    RECENT_MOVES,
    ChainView,
    ChannelState,
    Phase,
    Reader,
    RefereeView,
    Verdict,
)
from channelkit_backends.chia import clvm
from channelkit_backends.chia.coins import BLOCK_SECONDS, Action, ChannelCoins, Locked, blocks


class Snapshot(NamedTuple):
    view: ChainView
    coins: Mapping[int | None, Locked]
    """What is unspent: by game number, or under None the launcher, channel or unroll coin."""


def unfunded(coins: ChannelCoins) -> Snapshot:
    return Snapshot(ChainView(), {None: coins.launcher})


def advance(
    coins: ChannelCoins, before: Snapshot, game: int | None, solution: bytes, height: int
) -> Snapshot:
    """A solution can be written in many ways, so it is run, and only its REMARK is read."""
    spent = before.coins[game]
    view = replace(before.view, transactions=before.view.transactions + 1)
    if view.phase is Phase.FUNDING:
        funded = replace(view, deposited=(True, True))
        return _live(coins, funded, spent.coin.name(), 0, coins.terms.first_state)
    _, (action,), *details = clvm.run(spent.puzzle, solution)[1][0]
    if game is None:
        return _dispute(coins, view, spent.coin.name(), Action(action), details, height)

    index = [each.game.setup.number for each in view.games].index(game)
    after = _referee(view.games[index], Action(action), details, height)
    view = replace(view, games=(*view.games[:index], after, *view.games[index + 1 :]))
    unspent = {number: coin for number, coin in before.coins.items() if number != game}
    if after.verdict:
        return Snapshot(_pay(view, after.game.shares), unspent)
    unspent[game] = coins.referee(spent.coin.name(), view.epoch, after.game, after.accusation)
    return Snapshot(view, unspent)


def _dispute(
    coins: ChannelCoins,
    view: ChainView,
    parent: bytes,
    action: Action,
    details: list[bytes],
    height: int,
) -> Snapshot:
    if action is Action.CLOSE:
        amount_a, amount_b = map(int.from_bytes, details)
        return Snapshot(_pay(replace(view, phase=Phase.CLOSED), (amount_a, amount_b)), {})
    state = Reader(details[-1]).state()
    if action is Action.RESUME:
        return _live(coins, view, parent, view.epoch + 1, state)
    if action is Action.OPEN:
        opener = int.from_bytes(details[0])
        deadline = _deadline(height, coins.terms.dispute_timeout)
        view = replace(view, phase=Phase.DISPUTED, state=state, opener=opener, deadline=deadline)
        return Snapshot(view, {None: coins.unroll(parent, view.epoch, opener, state)})
    games = [RefereeView(game, _deadline(height, game.setup.move_timeout)) for game in state.games]
    view = replace(view, phase=Phase.SETTLED, state=state, deadline=0, games=tuple(games))
    return Snapshot(
        _pay(view, state.balances),
        {game.setup.number: coins.referee(parent, view.epoch, game) for game in state.games},
    )


def _live(
    coins: ChannelCoins, view: ChainView, parent: bytes, epoch: int, state: ChannelState
) -> Snapshot:
    view = replace(view, phase=Phase.LIVE, epoch=epoch, state=state, opener=None, deadline=0)
    return Snapshot(view, {None: coins.channel(parent, epoch, state)})


def _referee(view: RefereeView, action: Action, details: list[bytes], height: int) -> RefereeView:
    deadline = _deadline(height, view.game.setup.move_timeout)
    if action is Action.MOVE:
        move, position = details
        after = Reader(position).position(view.game.setup)
        recent = (*view.recent_moves, move)[-RECENT_MOVES:]
        verdict = Verdict.PLAYED if after.turn == OVER else None
        return RefereeView(after, deadline, recent, verdict=verdict)
    if action is Action.SLASH:
        return replace(view, accusation=Reader(details[0]).record(), deadline=deadline)
    if not view.accusation:
        return replace(view, game=replace(view.game, turn=OVER), verdict=Verdict.TIMEOUT)
    accused = view.accusation.before.turn
    loser = accused if action is Action.TIMEOUT else 1 - accused
    game = replace(view.game, turn=OVER, share_a=loser * view.game.setup.pot)
    return replace(view, game=game, accusation=None, verdict=Verdict.SLASH)


def _deadline(height: int, timeout: int) -> int:
    return (height + blocks(timeout)) * BLOCK_SECONDS


def _pay(view: ChainView, amounts: tuple[int, int]) -> ChainView:
    return replace(view, paid=(view.paid[0] + amounts[0], view.paid[1] + amounts[1]))
