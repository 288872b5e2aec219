"""Reading a channel from its objects. The layouts are those of the structs in contracts/sui."""

from contextlib import suppress
from typing import Final, NamedTuple

from channelkit.backend import (
    ChainView,
    ChannelTerms,
    GameSetup,
    GameState,
    MoveRecord,
    Phase,
    Reader,
    RefereeView,
    Verdict,
)
from channelkit.errors import BackendError
from channelkit_backends.sui.bcs import ADDRESS_BYTES, Cursor
from channelkit_backends.sui.objects import Entry, SuiObject
from channelkit_backends.sui.registry import Registry

_PHASES: Final = (Phase.LIVE, Phase.DISPUTED, Phase.SETTLED, Phase.CLOSED)
_VERDICTS: Final = (None, Verdict.PLAYED, Verdict.TIMEOUT, Verdict.SLASH)


class Found(NamedTuple):
    view: ChainView
    channel: SuiObject | None = None
    referees: tuple[SuiObject, ...] = ()
    """In the order of `view.games`."""


async def find(registry: Registry, terms: ChannelTerms) -> Found:
    """The contract takes a deposit only if it is exactly what the terms with this id say."""
    with suppress(IndexError, ValueError):
        if (found := await _find(registry, terms)).view.is_whole:
            return found
    raise BackendError("the Sui node gave a malformed channel")


async def _find(registry: Registry, terms: ChannelTerms) -> Found:
    funding = await registry.entry(Entry.FUNDING, terms.id)
    if funding is None:
        return Found(ChainView())
    has_a, has_b = funding.vector(lambda: bool(funding.number(1)))
    _funds, refunded = funding.number(8), funding.number(1)
    if channel_id := funding.option(funding.address):
        [channel] = await registry.objects([channel_id])
        return await _find_funded(registry, terms, channel)
    if refunded:
        paid = (terms.deposits[0] * has_a, terms.deposits[1] * has_b)
        return Found(ChainView(Phase.REFUNDED, (has_a, has_b), paid=paid, transactions=2))
    return Found(ChainView(deposited=(has_a, has_b), transactions=1))


async def _find_funded(registry: Registry, terms: ChannelTerms, channel: SuiObject) -> Found:
    fields = _after_terms(channel, terms)
    _funds, phase, epoch = fields.number(8), _PHASES[fields.number(1)], fields.number(4)
    state = Reader(fields.blob()).state()
    opener, deadline = fields.option(lambda: fields.number(1)), fields.number(8)
    referees = await registry.objects(fields.vector(fields.address))
    paid_a, paid_b, transactions = fields.number(8), fields.number(8), 2 + fields.number(8)
    games = []
    for referee in referees:
        game, count = _referee(referee, terms)
        share_a, share_b = game.game.shares if game.verdict else (0, 0)
        paid_a, paid_b, transactions = paid_a + share_a, paid_b + share_b, transactions + count
        games.append(game)
    view = ChainView(
        phase,
        (True, True),
        epoch,
        state,
        opener,
        deadline,
        tuple(games),
        paid=(paid_a, paid_b),
        transactions=transactions,
    )
    return Found(view, channel, tuple(referees))


def _referee(referee: SuiObject, terms: ChannelTerms) -> tuple[RefereeView, int]:
    fields = _after_terms(referee, terms)
    _pot, _epoch = fields.number(8), fields.number(4)
    number, program, stakes = fields.number(4), fields.blob(), (fields.number(8), fields.number(8))
    setup = GameSetup(number, program, stakes, fields.number(4), fields.blob())
    game, deadline, recent = position(fields, setup), fields.number(8), fields.vector(fields.blob)
    accusation = fields.option(lambda: _accusation(fields, setup))
    verdict = _VERDICTS[fields.number(1)]
    return RefereeView(game, deadline, recent, accusation, verdict), fields.number(8)


def _accusation(fields: Cursor, setup: GameSetup) -> MoveRecord:
    _record_hash = fields.blob()
    return MoveRecord(position(fields, setup), fields.blob(), position(fields, setup))


def position(fields: Cursor, setup: GameSetup) -> GameState:
    return GameState(setup, fields.number(4), fields.number(1), fields.number(8), fields.blob())


def _after_terms(stored: SuiObject, terms: ChannelTerms) -> Cursor:
    fields = Cursor(stored.contents, ADDRESS_BYTES)
    if fields.blob() != terms.id:
        raise BackendError("the Sui node gave another channel's object")
    _parties = fields.vector(lambda: (fields.blob(), fields.address(), fields.number(8)))
    _times = fields.take(16)
    return fields
