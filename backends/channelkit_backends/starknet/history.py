"""Following a channel through its events (`changes.cairo`)."""

from collections import OrderedDict
from collections.abc import Callable
from enum import IntEnum
from typing import Final, NamedTuple

from msgspec.structs import replace
from starknet_py.net.client_models import EmittedEvent

from channelkit.backend import (
    OVER,
    RECENT_MOVES,
    ChainView,
    ChannelState,
    Observation,
    Phase,
    Reader,
    RefereeView,
    Verdict,
)
from channelkit.errors import BackendError
from channelkit_backends.starknet import felts
from channelkit_backends.starknet.felts import Felts
from channelkit_backends.starknet.node import Node, call_to

Change = IntEnum(
    "Change",
    "CREATED DEPOSITED REFUNDED CLOSED OPENED RESUMED SETTLED MOVED ACCUSED DECIDED AWARDED"
    " WITHDRAWN",
    start=0,
)
_VERDICTS: Final = (Verdict.PLAYED, Verdict.TIMEOUT, Verdict.SLASH)
_CHANNELS_KEPT: Final = 1_024
_TRIES: Final = 3


class _Step(NamedTuple):
    """A channel after one event."""

    history: int = 0
    block: int = 0
    transaction: int = 0
    view: ChainView = ChainView()


class Histories:
    """Remembers each channel from its last final event on, and reads only what is new.

    Each event names the one before, and the contract stores the name of the last. So a missing
    event or one from an abandoned block always shows, and the channel is then read again whole.
    """

    def __init__(self, node: Node, contract: int) -> None:
        self._node = node
        self._contract = contract
        self._known: OrderedDict[bytes, list[_Step]] = OrderedDict()

    async def observe(self, channel: bytes, final_block: int) -> Observation:
        steps = await self._steps(channel)
        if steps[0].block > final_block:  # the chain has become shorter
            steps = await self._steps(channel, forget=True)
        if not all(step.view.is_whole for step in steps):
            raise BackendError("the node gave malformed data")
        last_final = max(at for at, step in enumerate(steps) if step.block <= final_block)
        self._known[channel] = steps[last_final:]
        self._known.move_to_end(channel)
        if len(self._known) > _CHANNELS_KEPT:
            self._known.popitem(last=False)
        return Observation(steps[-1].view, steps[last_final].view)

    async def _steps(self, channel: bytes, forget: bool = False) -> list[_Step]:
        steps = [_Step()] if forget else self._known.get(channel, [_Step()])
        key = felts.u256(channel)
        for _ in range(_TRIES):
            stored = Felts(await self._node.read(call_to(self._contract, "history", *key)))
            first_block, history = stored.one(), stored.one()
            if history == 0:
                return [_Step()]
            if history == steps[-1].history:
                return steps
            since = max(first_block, steps[-1].block)
            if since == first_block or since <= (await self._node.latest_block()).block_number:
                events = await self._node.events(self._contract, "Changed", key, since)
                added = _extend(steps[-1], events)
                if any(step.history == history for step in added):
                    return steps + added
            steps = [_Step()]
        raise BackendError(f"the events from {self._node.host} disagree with the contract's state")


def _extend(last: _Step, events: list[EmittedEvent]) -> list[_Step]:
    """The steps that follow on from `last`."""
    steps = []
    for event in events:
        data = Felts(event.data)
        previous, history = data.one(), data.one()
        if previous != last.history or event.block_number is None:
            continue
        is_new = event.transaction_hash != last.transaction
        view = replace(last.view, transactions=last.view.transactions + is_new)
        for _ in range(data.one()):
            view = _apply(view, data)
        last = _Step(history, event.block_number, event.transaction_hash, view)
        steps.append(last)
    return steps


def _apply(view: ChainView, data: Felts) -> ChainView:
    match data.one():
        case Change.CREATED:
            return replace(view, state=ChannelState(0, _read_deposits(data), ()))
        case Change.DEPOSITED:
            seat = data.one(1)
            deposited = (view.deposited[0] or seat == 0, view.deposited[1] or seat == 1)
            phase = Phase.LIVE if all(deposited) else Phase.FUNDING
            return replace(view, deposited=deposited, phase=phase)
        case Change.REFUNDED:
            return replace(view, phase=Phase.REFUNDED)
        case Change.CLOSED:
            return replace(view, phase=Phase.CLOSED)
        case Change.OPENED:
            opener, deadline, state = data.one(1), data.one(), _read_state(data)
            return replace(
                view, phase=Phase.DISPUTED, opener=opener, deadline=deadline, state=state
            )
        case Change.RESUMED:
            epoch, state = view.epoch + 1, _read_state(data)
            return replace(
                view, phase=Phase.LIVE, epoch=epoch, state=state, opener=None, deadline=0
            )
        case Change.SETTLED:
            time, state = data.one(), _read_state(data)
            games = tuple(RefereeView(game, time + game.setup.move_timeout) for game in state.games)
            return replace(view, phase=Phase.SETTLED, state=state, deadline=0, games=games)
        case Change.MOVED:
            return _update(view, data.one(), lambda game: _moved(game, data))
        case Change.ACCUSED:
            deadline, record = data.one(), Reader(data.byte_array()).record()
            number = record.before.setup.number
            return _update(
                view, number, lambda game: replace(game, accusation=record, deadline=deadline)
            )
        case Change.DECIDED:
            return _update(view, data.one(), lambda game: _decided(game, data))
        case Change.AWARDED:
            return replace(view, owed=(view.owed[0] + data.one(), view.owed[1] + data.one()))
        case Change.WITHDRAWN:
            seat, amount = data.one(1), data.one()
            a, b = (0, amount) if seat else (amount, 0)
            owed, paid = (view.owed[0] - a, view.owed[1] - b), (view.paid[0] + a, view.paid[1] + b)
            return replace(view, owed=owed, paid=paid)
    raise BackendError("the node gave malformed data")


def _read_deposits(terms: Felts) -> tuple[int, int]:
    terms.many(4)  # the id and the asset
    deposits = []
    for _ in range(2):
        terms.many(4)  # the key and the payout address
        deposits.append(terms.one())
        terms.u256()  # the note
    terms.many(2)  # the times
    return deposits[0], deposits[1]


def _read_state(data: Felts) -> ChannelState:
    return Reader(data.byte_array()).state()


def _update(
    view: ChainView, number: int, change: Callable[[RefereeView], RefereeView]
) -> ChainView:
    games = (change(each) if each.game.setup.number == number else each for each in view.games)
    return replace(view, games=tuple(games))


def _moved(view: RefereeView, data: Felts) -> RefereeView:
    deadline, move = data.one(), data.byte_array()
    game = Reader(data.byte_array()).position(view.game.setup)
    return RefereeView(game, deadline, (*view.recent_moves, move)[-RECENT_MOVES:])


def _decided(view: RefereeView, data: Felts) -> RefereeView:
    kind, share_a = data.one(), data.one()
    if kind >= len(_VERDICTS):
        raise BackendError("the node gave malformed data")
    game = replace(view.game, turn=OVER, share_a=share_a)
    return replace(view, game=game, accusation=None, verdict=_VERDICTS[kind])
