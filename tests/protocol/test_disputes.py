import pytest
from msgspec.structs import replace

from channelkit.backend import MoveRecord, Observation, Phase, SignedState, Verdict
from channelkit.backend import submissions as ask
from channelkit.protocol import messages as wire
from channelkit.protocol.record import Ending
from tests.protocol.harness import MOVE_TIMEOUT, TIMEOUT


def drop_and_reconnect(pair):
    """The link is down for long enough that someone goes to the chain."""
    pair.disconnect()
    while pair.chain.phase is Phase.LIVE:
        pair.wait(1)
    pair.connect()
    pair.wait(5)


def test_a_dispute_straight_after_funding_returns_the_deposits(pair):
    pair.b.online = False
    pair.a.session.dispute()
    assert pair.settle() == (1_000, 1_000)
    assert pair.a.record.settlement.ended is Ending.ONCHAIN


def test_a_loser_who_goes_silent_still_loses(playing):
    playing.play(3, 3, 2)
    playing.b.online = False
    playing.a.add(2)
    playing.a.session.close()
    assert playing.settle() == (1_030, 970)
    assert playing.a.kinds_submitted() == ["Fund", "Open", "Finalize", "Move", "Move"]


def test_a_verdict_on_another_game_of_the_same_number_costs_no_move(playing):
    playing.b.online = False
    playing.a.add(2)
    playing.a.session.dispute()
    playing.wait(1)
    playing.a.online = False
    playing.wait(TIMEOUT + 2)
    playing.a.submit(ask.Finalize())
    [view] = playing.chain.games
    other = replace(view.game, setup=replace(view.game.setup, move_timeout=1))
    shown = replace(playing.chain, games=(replace(view, game=other, verdict=Verdict.TIMEOUT),))
    record = playing.a.record
    [made] = record.unacknowledged + record.unsent
    playing.a.session.observe(Observation(shown, shown), playing.now)
    assert record.unacknowledged + record.unsent == [made]


def test_a_stale_state_is_answered(playing):
    stale = playing.a.record.held
    playing.play(3, 3, 3, 1)
    playing.a.online = False
    playing.a.submit(ask.Open(0, stale))
    playing.wait(TIMEOUT // 3 + 2)
    assert playing.chain.phase is Phase.SETTLED
    assert playing.settle() == (970, 1_030)


def test_an_undone_answer_is_sent_again(new_pair):
    pair = new_pair(finality=3).open().start()
    pair.play(3, 3, 3, 1)
    pair.a.online = False
    pair.a.submit(ask.Open(0, SignedState(pair.terms.first_state, None)))
    while pair.chain.phase is Phase.DISPUTED:
        pair.wait(1)
    pair.ledger.reorganise()
    assert pair.chain.phase is Phase.DISPUTED
    assert pair.settle() == (970, 1_030)


def test_a_move_on_chain_is_heard_only_once_it_is_final(new_pair):
    pair = new_pair(finality=3).open().start()
    pair.a.session.dispute()
    while not pair.a.record.refereed:
        pair.wait(1)
    pair.a.add(1)
    pair.wait(2)
    assert pair.chain.games[0].game.moves == 1 and not pair.b.ear.of("moved")
    pair.wait(3)
    assert len(pair.b.ear.of("moved")) == 1


def test_every_accusation_of_an_honest_move_fails(new_pair):
    amounts = (1, 2, 3, 3, 1)
    for accused_move in range(len(amounts)):
        pair = new_pair().open().start()
        first = [end.record.held for end in pair.ends]
        pair.play(*amounts[: accused_move + 1])
        [record] = pair.a.ear.of("moved")[-1]
        honest, accuser = pair.ends[record.before.turn], pair.ends[1 - record.before.turn]
        evidence, accuser.online = accuser.record.held, False
        # The honest player's newest state still has the game, even if the move ended it.
        accuser.submit(ask.Open(0, first[accuser.me]))
        while pair.chain.phase is not Phase.SETTLED:
            pair.wait(1)
        accuser.submit(ask.Slash(0, record, evidence.state.hash(), evidence.seal))
        assert pair.settle()[honest.me] == 1_050


def test_a_dropped_connection_is_resumed(playing):
    playing.play(1)
    playing.disconnect()
    playing.b.add(1)
    drop_and_reconnect(playing)
    assert (playing.chain.phase, playing.chain.epoch) == (Phase.LIVE, 1)
    assert playing.chain.transactions == 4
    playing.play(3, 3, 3)
    playing.a.session.close()
    assert playing.settle() == (1_030, 970)
    assert playing.a.record.settlement.ended is Ending.COOPERATIVE


def test_a_late_pass_is_heard_only_once_it_is_resumed(playing):
    playing.a.add(1)
    playing.a.flush()
    playing.b.context.stop("impatient")
    playing.b.receive(playing.a.outbox.popleft())
    assert playing.b.record.late and not playing.b.ear.of("moved")
    playing.wait(5)
    assert playing.b.record.epoch == 1 and len(playing.b.ear.of("moved")) == 1


def test_no_second_resume_without_a_move_by_the_opponent(playing):
    playing.wait(2 * MOVE_TIMEOUT + 20)
    assert (playing.chain.phase, playing.chain.epoch) == (Phase.DISPUTED, 1)
    assert playing.settle() == (960, 1_040)


def test_at_most_three_resumes(pair):
    pair.start(target=100)
    for _ in range(4):
        pair.play(1, 1)
        drop_and_reconnect(pair)
    assert pair.chain.epoch == 3 and pair.chain.phase is not Phase.LIVE


def test_the_answer_goes_in_although_a_resume_was_signed(playing):
    a, b = playing.ends
    stale = a.record.held
    playing.play(3, 3, 3, 1)
    a.online = False
    a.submit(ask.Open(0, stale))
    b.look()
    b.receive(wire.Sync(0, b.record.top.sequence, True, True, stale))
    assert b.record.our_resume
    assert playing.settle() == (970, 1_030)


def test_an_unanswered_close_goes_to_the_chain(playing):
    playing.play(3, 3, 3, 1)
    playing.b.online = False
    playing.a.session.close()
    assert playing.settle() == (970, 1_030)


def test_the_wait_for_a_close_does_not_begin_again(new_pair):
    pair = new_pair(finality=3).open()
    pair.b.online = False
    pair.a.session.close()
    while pair.chain.phase is Phase.LIVE:
        pair.wait(1)
    pair.wait(1)
    pair.ledger.reorganise()
    pair.a.load(pair.a.saved)
    pair.wait(1)
    assert pair.chain.phase is Phase.DISPUTED


def test_an_old_copy_of_the_store_signs_and_publishes_nothing(pair):
    pair.start(target=30)
    copy = pair.a.saved
    pair.play(1, 1, 1, 1, 1)
    pair.disconnect()
    pair.a.load(copy)
    signed, submitted = len(pair.a.passes()), len(pair.a.submitted)
    pair.a.add(3)
    pair.wait(2)
    pair.connect()
    assert pair.a.record.behind
    pair.settle()
    assert pair.chain.state.sequence == pair.b.record.held.state.sequence
    assert len(pair.a.passes()) == signed
    assert not {"Open", "Answer", "Move"} & set(pair.a.kinds_submitted()[submitted:])


def test_an_old_copy_learns_from_the_chain_that_it_is_behind(playing):
    copy = playing.a.saved
    drop_and_reconnect(playing)
    playing.disconnect()
    playing.b.online = False
    playing.a.load(copy)
    playing.wait(5 * TIMEOUT)
    assert playing.a.record.behind and playing.chain.phase is Phase.LIVE
    # With the opponent gone for good, the player may choose the epoch's first state.
    playing.a.session.dispute()
    assert playing.settle() == (960, 1_040)


@pytest.mark.parametrize(("padding", "slashed", "paid"), [(1, True, 1_050), (4_000, False, 1_040)])
def test_a_bloated_false_move_is_refused_but_not_paid_for(playing, padding, slashed, paid):
    playing.play(3)
    (game,) = playing.b.record.games.values()
    true = playing.b.session.judge(game, b"\x01")
    playing.b.session.play(MoveRecord(true.before, true.move + bytes(padding), true.after))
    playing.wait(1)
    playing.b.online = False
    assert playing.a.record.violated
    assert playing.settle() == (paid, 2_000 - paid)
    assert ("Slash" in playing.a.kinds_submitted()) is slashed
