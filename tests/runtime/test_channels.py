import anyio
import pytest

from channelkit import (
    Bot,
    ChannelStatus,
    Declined,
    Ending,
    IllegalMove,
    MatchStatus,
    Options,
    Player,
    Seat,
    UsageError,
    events,
    open_pair,
)
from channelkit.rules import Game, Record, Uint8, turn_of, won_by
from channelkit_games.duel.rules import Action

pytestmark = pytest.mark.anyio

QUICK = {"health": 2, "first": "a"}


@pytest.fixture
async def pair():
    async with open_pair(1_000, durable=False) as channels:
        yield channels


async def start(pair, game="duel", *, stake=100, terms=QUICK, bots=("still", "still")):
    ours = await pair[0].propose(game, stake=stake, terms=terms, bot=bots[0])
    theirs = await pair[1].next_proposal()
    await theirs.accept(bots[1])
    await ours.started()
    return ours, theirs


async def test_events_tell_a_match_in_order(pair):
    with pair[1].events() as happenings:
        await start(pair)
        await pair[0].close()
        kinds = [type(event) async for event in happenings]
    told = [kind for kind in kinds if kind not in (events.News, events.Disconnected)]
    ending = [events.GameEnded, events.MatchEnded, events.Settled]
    assert told == [events.Proposed, events.Started, *[events.Moved] * 5, *ending]


async def test_many_matches_at_once_keep_running_balances(pair):
    matches = [await start(pair, stake=stake, bots=(None, "still")) for stake in (10, 20, 30)]
    assert pair[0].balances == (940, 940)
    for ours, _ in matches:
        ours.set_bot("still")
    assert [(await ours.result()).payouts for ours, _ in matches] == [(20, 0), (40, 0), (60, 0)]
    assert (await pair[1].close()).payouts == (1_060, 940)


async def test_an_illegal_choice_is_refused_and_nothing_is_sent(pair):
    ours, theirs = await start(pair, bots=(None, "still"))
    table = ours.table
    assert await table.turn()
    with pytest.raises(IllegalMove, match="one tile at most"):
        table.choose(Action((0, 0), (20, 15)))
    await anyio.sleep(0.01)
    assert theirs.table.position.moves == 0
    with pytest.raises(UsageError, match="not your turn"):
        theirs.table.choose(Action((20, 15), (10, 15)))
    while await table.turn():
        table.choose(Action((10, 15), (20, 15)))
    assert (await ours.result()).winner is Player.A


async def test_resigning_gives_up_the_pot(pair):
    ours, theirs = await start(pair, bots=(None, "still"))
    await ours.table.turn()
    ours.table.resign()
    assert (await theirs.result()).payouts == (0, 200)


async def test_a_declined_proposal_costs_nothing(pair):
    ours = await pair[0].propose("duel", stake=5)
    (await pair[1].next_proposal()).decline("no \x1b[31mthanks")
    with pytest.raises(Declined, match=r"no  \[31mthanks"):
        await ours.result()
    assert ours.status is MatchStatus.CANCELLED
    assert (await pair[0].close()).payouts == (1_000, 1_000)


async def test_stakes_beyond_the_balances(pair):
    with pytest.raises(UsageError, match="exceed the balances"):
        await pair[0].propose("duel", stake=1_001)
    await start(pair, stake=600, bots=(None, None))
    with pytest.raises(Declined, match="do not cover"):
        await start(pair, stake=600)


async def test_a_dispute_in_mid_game_is_played_out_on_chain(pair):
    ours, theirs = await start(pair, bots=(None, "still"))
    await ours.table.turn()
    pair[1].dispute()
    await anyio.sleep(0.01)
    ours.set_bot("still")
    assert (await theirs.result()).payouts == (200, 0)
    assert (await pair[0].settled()).ended is Ending.ONCHAIN
    assert pair[0].balances == (1_100, 900)


async def test_a_slow_player_is_forgiven_once_and_play_goes_on_off_chain(pair):
    ours, _ = await start(pair, bots=(None, "still"))
    await ours.table.turn()
    await anyio.sleep(0.2)
    with pair[0].events() as happenings:
        while (
            pair[0].status is ChannelStatus.OPEN and not happenings.statistics().current_buffer_used
        ):
            await pair[0].backend.sandbox.skip(125)
            await anyio.sleep(0.2)
        async for event in happenings:
            if isinstance(event, events.YourTurn):
                break
    ours.set_bot("still")
    settlement = await pair[0].close()
    assert (settlement.ended, settlement.transactions) == (Ending.COOPERATIVE, 5)


async def test_a_failing_bot_is_reported_and_the_channel_lives_on(pair):
    class Broken(Bot):
        def choose(self, view, choices):
            raise RuntimeError("a bug")

    ours, _ = await start(pair, bots=(Broken, "still"))
    with pytest.raises(RuntimeError, match="a bug"):
        await ours.result()
    ours.set_bot("still")
    assert (await ours.result()).winner is Player.A


class Count(Record):
    value: Uint8


class Divisor(Record):
    by: Uint8 = 1


class Brittle(Game[Count, Count]):
    terms: Divisor
    max_moves = 1

    def start(self):
        return turn_of(Player.A, Count(10 // self.terms.by))

    def play(self, state: Count, move: Count, player: Player):
        return won_by(player, move)


class BrittleSeat(Seat[Count, Count]):
    game: Brittle

    def __init__(self, *arguments):
        raise RuntimeError("a bug")


async def test_a_seat_that_cannot_be_built_leaves_the_channel_defended(pair):
    ours, _ = await start(pair, Brittle, terms={}, bots=(None, None))
    with pytest.raises(RuntimeError, match="a bug"):
        await ours.result()
    await ours.table.turn()
    ours.table.resign()
    assert (await pair[0].close()).payouts == (900, 1_100)


async def test_terms_that_break_an_authors_code_are_declined(pair):
    from msgspec.structs import replace

    from channelkit import Deal
    from channelkit.plugins import Catalog

    backend = type(pair[0].backend)
    hostile = replace(Deal(backend, Brittle, 1).intent, terms=b"\0")
    with pytest.raises(Declined, match="ZeroDivisionError"):
        Deal.read(backend, Catalog(Brittle), hostile, bytes(32))


async def test_a_transcript_needs_asking_for(pair):
    with pytest.raises(UsageError, match="record=True"):
        pair[0].transcript()
    async with open_pair(1, durable=False, options=Options(record=True)) as (channel, _):
        assert channel.transcript().count(b"\n") == 3
