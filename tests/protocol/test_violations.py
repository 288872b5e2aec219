"""A peer that holds its real key and breaks the protocol."""

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import (
    decode_dss_signature,
    encode_dss_signature,
)
from msgspec.structs import replace

from channelkit.backend import OVER, Kind, SignedState, close_body
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected, Violation
from channelkit.protocol import messages as wire
from channelkit.protocol.record import Ending
from tests.protocol.harness import TIMEOUT, add, proposal

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141


def standing(end):
    record = end.record
    games = {number: playing.game for number, playing in record.games.items()}
    return record.top, record.held, record.digest, record.book, games, record.their_close


def refuses(end, message, reason=""):
    before = standing(end)
    end.receive(message)
    [[violation]] = end.ear.of("violated")
    assert reason in str(violation)
    assert standing(end) == before and end.record.stopped and not end.context.resumable()


def high_s(message):
    r, s = decode_dss_signature(message.signature)
    return replace(message, signature=encode_dss_signature(r, ORDER - s))


def with_games(propose, **changes):
    return replace(propose, games=tuple(replace(game, **changes) for game in propose.games))


def richer(a):
    top = a.record.top
    return replace(top, sequence=top.sequence + 1, balances=(951, 949))


def other_setup(a, **changes):
    top, game = a.record.top, a.record.top.games[0]
    games = (replace(game, setup=replace(game.setup, **changes)),)
    return a.forge(claimed=replace(top, sequence=top.sequence + 1, games=games))


BAD_PASSES = {
    "junk signature": (lambda a: replace(a.forge(), signature=b"junk"), "bad signature"),
    "high S": (lambda a: high_s(a.forge(a.move(1))), "bad signature"),
    "skipped number": (lambda a: replace(a.forge(), sequence=99), "out of sequence"),
    "future epoch": (lambda a: replace(a.forge(), epoch=1), "out of sequence"),
    "other balances": (lambda a: a.forge(claimed=richer(a)), "not what the actions"),
    "other timeout": (lambda a: other_setup(a, move_timeout=1), "not what the actions"),
    "other program": (lambda a: other_setup(a, program=bytes(32)), "not what the actions"),
    "out of turn": (lambda a: a.forge(a.move(1), a.move(1)), "not the sender's turn"),
    "unknown game": (lambda a: a.forge(replace(a.move(1), game=8)), "not the sender's turn"),
    "resign out of turn": (lambda a: a.forge(a.move(1), wire.Resign(0)), "not the sender's turn"),
    "move after request": (lambda a: a.forge(proposal(2), a.move(1)), "moves must come first"),
    "reused number": (lambda a: a.forge(proposal(0)), "not the sender's to use"),
    "our number": (lambda a: a.forge(proposal(3)), "not the sender's to use"),
    "game under way": (lambda a: a.forge(with_games(proposal(2), moves=1)), "malformed"),
    "finished game": (lambda a: a.forge(with_games(proposal(2), turn=OVER)), "malformed"),
    "own proposal": (lambda a: a.forge(proposal(2), wire.Accept(2)), "its own maker"),
    "no proposal": (lambda a: a.forge(a.move(1), wire.Accept(7)), "no proposal"),
    "1,000 offers": (lambda a: a.forge(proposal(2, count=1_000)), "may be on offer"),
    "endless batch": (lambda a: a.forge(*[wire.Cancel(2, "")] * 10_000), "too many actions"),
    "close with a game": (lambda a: wire.Close(0, b"junk"), "no live games"),
    "not a message": (lambda a: b"\xc1", "malformed"),
    "an extra field": (lambda a: wire.encode([1, 0, 0, 0]), "malformed"),
    "an extra byte": (lambda a: wire.encode(a.forge()) + b"\0", "malformed"),
    "long advice": (lambda a: wire.Advice(0, bytes(4_097)), "malformed"),
    "over 1 MiB": (lambda a: bytes(2**20 + 1), "1 MiB"),
}


@pytest.mark.parametrize("name", BAD_PASSES)
def test_a_violation_changes_nothing_and_the_victim_is_paid(playing, name):
    make, reason = BAD_PASSES[name]
    refuses(playing.b, make(playing.a), reason)
    playing.a.online = False
    assert playing.settle() == (960, 1_040)
    assert "Slash" not in playing.b.kinds_submitted()


FALSE_MOVES = {
    "illegal": {"move": add(4)},
    "empty": {"move": b""},
    "too long": {"move": add(1) + b"\0"},
    "wrong state": {"state": b"\x09"},
    "short state": {"state": b""},
    "keeps the turn": {"turn": 0},
    "wrong share": {"share_a": 100},
    "claims a win": {"turn": OVER, "share_a": 100},
    "more than the pot": {"share_a": 2**64 - 1},
}


@pytest.mark.parametrize("name", FALSE_MOVES)
def test_a_false_move_is_slashed(playing, name):
    a = playing.a
    refuses(playing.b, a.forge(replace(a.move(1), **FALSE_MOVES[name])), "move 1")
    assert playing.settle() == (950, 1_050)
    assert playing.b.record.settlement.ended is Ending.SLASH


def test_a_bad_request_does_not_shield_a_false_move(playing):
    false = replace(playing.a.move(1), move=add(4))
    refuses(playing.b, playing.a.forge(false, wire.Accept(7)), "move 1")
    assert playing.settle() == (950, 1_050)
    assert playing.b.record.settlement.ended is Ending.SLASH


def test_a_false_move_too_large_for_the_chain_ends_in_a_timeout(playing):
    refuses(playing.b, playing.a.forge(replace(playing.a.move(1), move=bytes(60_000))))
    assert playing.settle() == (960, 1_040)


def test_a_pass_without_the_potato_is_refused(playing):
    refuses(playing.a, playing.b.forge(), "does not hold the potato")


def test_nothing_is_heard_after_a_violation(playing):
    refuses(playing.b, b"")
    playing.play(1)
    assert not playing.b.ear.of("moved") and not playing.b.record.late


def test_a_close_needs_the_potato(pair):
    body = close_body(pair.b.record.digest, pair.b.record.top.balances)
    refuses(pair.a, wire.Close(0, pair.b.context.sign(Kind.CLOSE, body)), "needs the potato")


def test_a_close_with_a_junk_signature_is_refused(pair):
    refuses(pair.b, wire.Close(0, b"junk"), "bad signature")
    assert not pair.b.record.our_close


def test_a_confirmation_with_a_junk_signature_funds_nothing(new_pair):
    pair = new_pair()
    refuses(pair.b, wire.Confirm(b"junk", b""), "bad signature")
    pair.wait(5)
    assert not pair.b.submitted


def test_nothing_is_deposited_after_a_violation(new_pair):
    pair = new_pair()
    pair.connect()
    refuses(pair.b, b"junk")
    assert pair.settle() == (1_000, 1_000)
    assert not pair.b.submitted


def test_a_resume_with_a_junk_signature_is_refused(playing):
    playing.a.submit(ask.Open(0, playing.a.record.held))
    playing.b.look()
    refuses(playing.b, wire.Resume(0, playing.b.record.top.sequence, b"junk"), "bad signature")
    assert not playing.b.record.their_resume


def test_a_false_claim_that_we_are_behind_is_refused(playing):
    top = playing.a.record.top
    seal = replace(playing.a.record.held.seal, link=bytes(32))
    held = SignedState(replace(top, sequence=50), seal)
    refuses(playing.b, wire.Sync(0, 50, False, True, held), "never signed")
    assert not playing.b.record.behind


def test_a_resignation_is_valid_only_where_it_was_made(playing, new_pair):
    playing.a.session.resign(playing.a.record.games[0])
    playing.deliver()
    resignation = playing.a.passes()[-1]

    elsewhere = new_pair(network=b"other").open().start()
    refuses(elsewhere.b, resignation, "bad signature")

    playing.a.session.request(proposal(2))
    playing.deliver()
    playing.b.session.request(wire.Accept(2))
    playing.deliver()
    playing.b.receive(wire.WantPotato(0, playing.b.record.top.sequence))
    playing.deliver()
    sequence = playing.b.record.top.sequence + 1
    refuses(playing.b, replace(resignation, sequence=sequence, actions=(wire.Resign(2),)))


@pytest.mark.parametrize("field", [None, "link", "record_hashes", "signature"])
def test_client_and_chain_agree_on_a_pass(playing, field):
    playing.play(1)
    signed = playing.b.record.held
    if field is None:
        playing.b.submit(ask.Open(0, signed))
        return
    value = getattr(signed.seal, field)
    seal = replace(signed.seal, **{field: value[:-1] + bytes([value[-1] ^ 1])})
    with pytest.raises(Rejected):
        playing.b.submit(ask.Open(0, SignedState(signed.state, seal)))


def test_passing_the_potato_without_moving_gains_no_time(playing):
    playing.b.receive(playing.a.forge())
    a = playing.a
    a.session.receive(wire.encode(wire.WantPotato(0, a.record.top.sequence)))
    playing.deliver()
    for _ in range(3 * TIMEOUT):
        position = wire.WantPotato(0, a.record.top.sequence)
        playing.ends[position.sequence % 2].receive(position)
        playing.wait(1)
    assert "ran out of time to move" in playing.b.ear.of("stopped")[0][0]
    assert playing.settle() == (960, 1_040)


def test_the_limit_is_checked_before_decoding():
    with pytest.raises(Violation, match="1 MiB"):
        wire.decode(b"\x91" * (wire.MAX_MESSAGE_BYTES + 1))
    with pytest.raises(Violation, match="malformed"):
        wire.decode(b"\x91" * wire.MAX_MESSAGE_BYTES)
