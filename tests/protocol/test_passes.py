"""Two honest players."""

from msgspec.structs import replace

from channelkit.backend import Phase
from channelkit.protocol import messages as wire
from channelkit.protocol.record import Ending
from tests.protocol.harness import MOVE_TIMEOUT, TIMEOUT, LocalBackend, proposal


def kinds(message):
    return [type(action).__name__ for action in message.actions]


def test_a_match_costs_three_transactions(playing):
    playing.play(3, 3, 3, 1)
    assert playing.a.record.top.balances == (970, 1_030)
    playing.a.session.close()
    assert playing.settle() == (970, 1_030)
    for end in playing.ends:
        settlement = end.record.settlement
        assert (settlement.ended, settlement.transactions) == (Ending.COOPERATIVE, 3)


def test_nothing_is_signed_before_the_funding_is_final(new_pair):
    pair = new_pair(finality=3)
    pair.a.session.request(proposal(0))
    pair.connect()
    pair.wait(2)
    assert pair.chain.phase is Phase.LIVE and not pair.a.passes()
    pair.wait(3)
    assert len(pair.a.passes()) == 1


def test_nothing_is_deposited_before_the_opponent_confirms(new_pair):
    pair = new_pair()
    assert pair.settle() == (1_000, 1_000)
    assert not pair.a.submitted and pair.a.record.settlement.ended is Ending.UNFUNDED


def test_a_lone_deposit_is_taken_back(new_pair):
    pair = new_pair()
    pair.connect()
    pair.b.online = False
    assert pair.settle() == (1_000, 1_000)
    assert pair.a.kinds_submitted() == ["Fund", "Refund"]


def test_actions_queue_without_the_potato_and_leave_in_one_batch(pair):
    for number in (1, 3, 5):
        pair.b.session.request(proposal(number))
        pair.b.flush()
    assert list(map(wire.decode, pair.b.outbox)) == [wire.WantPotato(0, 0)]
    pair.deliver()
    assert [kinds(each) for each in pair.a.passes()] == [[]]
    assert [kinds(each) for each in pair.b.passes()] == [["Propose"] * 3]


def test_moves_in_several_games_share_a_pass(pair):
    pair.start(count=3)
    for game in (0, 2, 4):
        pair.a.add(2, game)
        pair.a.add(1, game)
    pair.deliver()
    assert kinds(pair.a.passes()[-1]) == ["Move"] * 6
    assert pair.b.record.top == pair.a.record.top


def test_more_moves_than_a_pass_holds_take_two(pair):
    pair.start(count=150, stake=1)
    for game in range(0, 300, 2):
        pair.a.add(2, game)
        pair.a.add(1, game)
    pair.deliver()
    most = LocalBackend.limits.max_moves_per_pass
    assert [len(each.actions) for each in pair.a.passes()[-2:]] == [most, 300 - most]
    assert len(pair.b.ear.of("moved")) == 300


def test_no_pile_of_requests_makes_a_pass_too_large(pair):
    for number in range(1, 80, 2):
        pair.b.session.request(replace(proposal(number), terms=bytes(60_000)))
        pair.b.session.request(wire.Cancel(number, "second thoughts"))
    pair.deliver()
    assert len(pair.a.ear.of("cancelled")) == 40 and not pair.a.record.stopped


def test_a_proposal_holds_no_money_and_can_be_declined(pair):
    pair.a.session.request(proposal(0))
    pair.deliver()
    assert pair.b.record.top.balances == (1_000, 1_000)
    pair.b.session.request(wire.Cancel(0, "no\x1b[2J"))
    pair.deliver()
    assert pair.a.ear.of("cancelled") == [[0, "no [2J"]]
    assert not pair.a.record.book.proposals


def test_a_group_starts_whole_or_not_at_all(pair):
    pair.start(count=3, stake=400)
    assert pair.a.record.top.balances == (1_000, 1_000)
    assert not pair.a.record.games and not pair.b.record.games
    assert pair.a.ear.of("cancelled") == [[0, "the balances do not cover the stakes"]]


def test_no_state_is_signed_that_the_chain_would_refuse(pair):
    pair.start(count=200, stake=1)
    pair.a.session.request(proposal(400, count=200, stake=1))
    pair.deliver()
    pair.b.session.request(wire.Accept(400))
    pair.deliver()
    assert pair.a.ear.of("cancelled") == [[400, "a channel holds at most 256 games at once"]]


def test_an_acceptance_that_crosses_a_withdrawal_is_dropped(pair):
    pair.a.session.request(proposal(0))
    pair.deliver()
    pair.a.session.request(wire.Cancel(0, "changed my mind"))
    pair.a.flush()
    pair.b.receive(pair.a.outbox.popleft())
    pair.b.session.request(wire.Accept(0))
    pair.deliver()
    assert not pair.b.record.games and not pair.a.ear.of("violated")


def test_an_unanswered_proposal_lapses_without_a_dispute(pair):
    pair.a.session.request(proposal(0))
    pair.wait(MOVE_TIMEOUT + 3)
    assert pair.b.ear.of("cancelled") and pair.chain.phase is Phase.LIVE


def test_whoever_accepts_is_silent_until_the_game_is_signed_back(pair):
    pair.b.session.request(proposal(1))
    pair.deliver()
    pair.a.session.request(wire.Accept(1))
    pair.a.flush()
    game = pair.a.record.games[1]
    assert not pair.a.session.may_move(game) and not pair.a.session.may_speak(game)
    pair.deliver()
    assert pair.a.session.may_move(game) and pair.a.session.may_speak(game)


def test_resigning_gives_the_timeout_split(playing):
    playing.a.session.resign(playing.a.record.games[0])
    playing.deliver()
    assert playing.b.record.top.balances == (960, 1_040)
    assert not playing.b.record.games


def test_advice_needs_no_potato_and_changes_no_state(playing):
    top = playing.a.record.top
    playing.b.session.advise(playing.b.record.games[0], b"hello")
    playing.deliver()
    playing.a.receive(wire.Advice(99, b"no such game"))
    assert playing.a.ear.of("advised") == [[0, b"hello"]]
    assert playing.a.record.top == top and not playing.a.record.stopped


def test_a_close_waits_for_live_games(playing):
    playing.b.session.close()
    playing.wait(3)
    assert playing.chain.phase is Phase.LIVE
    playing.play(3, 3, 3, 1)
    assert playing.settle() == (970, 1_030)


def test_a_potato_request_that_crosses_a_close_is_an_ordinary_close(pair):
    pair.a.session.close()
    pair.b.session.request(proposal(1))
    assert pair.settle() == (1_000, 1_000)
    assert wire.WantPotato(0, 0) in pair.b.sent
    assert pair.a.record.settlement.ended is Ending.COOPERATIVE
    assert pair.b.ear.of("cancelled") == [[1, "the channel has ended"]]


def test_an_idle_channel_stays_open(pair):
    pair.wait(20 * TIMEOUT)
    assert pair.chain.phase is Phase.LIVE


def test_a_lost_pass_is_sent_again_unchanged(playing):
    playing.disconnect()
    playing.connect()
    playing.a.add(1)
    playing.a.flush()
    playing.disconnect()
    playing.a.load(playing.a.saved)
    playing.connect()
    playing.wait(1)
    lost, again = playing.a.passes()[-2:]
    assert lost == again and len(playing.b.ear.of("moved")) == 1


def test_repeats_of_old_messages_change_nothing(playing):
    playing.play(1, 1, 2, 1)
    before = playing.b.saved
    for message in list(playing.a.sent):
        playing.b.receive(message)
    assert playing.b.saved == before


def test_the_record_does_not_grow_with_the_moves(pair):
    pair.start(target=250)
    pair.play(1, 1)
    early = len(pair.a.saved)
    pair.play(*[1] * 200)
    assert len(pair.a.saved) < early + 32


def test_a_pass_may_arrive_before_the_funding_is_seen(new_pair):
    pair = new_pair()
    pair.connect()
    pair.b.look()
    pair.a.look()
    pair.a.look()
    pair.a.session.request(proposal(0))
    pair.deliver()
    assert not pair.b.record.funded
    size = len(pair.b.saved)
    for count in range(10_000):
        pair.b.session.receive(wire.encode(wire.Advice(count, b"noise")))
        pair.b.session.receive(wire.encode(wire.WantPotato(0, 0)))
    pair.b.session.request(wire.Accept(0))
    pair.deliver()
    assert len(pair.b.saved) < size + 32 and not pair.b.passes()
    pair.wait(1)
    assert list(pair.a.record.games) == [0]
