"""The simulator can fail: without any one safety rule, some schedule breaks a promise."""

import inspect
import textwrap
from contextlib import closing

import pytest

from channelkit.play.participant import Participant
from channelkit.protocol import batch, disputes, following, patience, potato
from channelkit.protocol.clock import Clock
from channelkit.protocol.context import Context
from channelkit.protocol.session import Session
from channelkit.testing import Breach, Simulator
from channelkit.testing.simulation.client import Client
from channelkit_backends.local import Ledger, LocalBackend, contract, referee
from tests.protocol import test_passes
from tests.protocol.harness import Pair
from tests.simulation.guess import Guess
from tests.simulation.schedules import simulator

MOST_SCHEDULES = 5_000

# Each rule: the function that keeps it, then pieces of its source, each with its replacement.
RULES = {
    "write to disk, then send": (potato._commit, "context.changed = True", "pass"),
    "sign nothing after stopping": (
        Session.flush,
        "if record.stopped or",
        "if record.our_close or",
    ),
    "stop on seeing a dispute": (following.follow, "context.stop(", "str("),
    "stop on signing a close": (
        Session.flush,
        "if record.stopped or",
        "if record.stopped > bool(record.our_close) or",
        "elif record.closing and",
        "elif record.closing and not record.our_close and",
    ),
    "no Seat sees a late pass": (potato.receive_pass, "if record.stopped:", "if False:"),
    "replay a move unchanged": (potato.send_pass, "= batch.records", "= []"),
    "say nothing in an unsigned game": (potato._commit_request, "=theirs", "=True"),
    "hear only final moves": (
        following.follow,
        "referee(context, final)",
        "referee(context, latest)",
    ),
    "play only once funding is final": (
        Session.observe,
        "seen.final.phase is Phase.LIVE",
        "Phase.LIVE",
    ),
    "run the rules on each move": (batch.Batch.verify, "in self.records:", "in ():"),
    "check each signature": (
        batch.Batch.verify,
        "if not verify_sender",
        "if False and verify_sender",
    ),
    "the potato gains no time": (patience.check_patience, "game.moves)", "record.top.sequence)"),
    "retry": (Clock.due, "self.now + retry_seconds", "10**6"),
    "raise the fee": (Clock.due, "(submission, tries))", "(submission, 0))"),
    "answer with time to spare": (disputes._disputed, "record.terms.dispute_timeout * 2 // 3", "2"),
    "answer despite a resume": (
        disputes._disputed,
        "or clock.reached(first_third)",
        "or clock.reached(first_third) and not record.resuming",
    ),
    "resume at the newest state": (
        following._enter_epoch,
        "adopt_late_pass(context, record.resuming)",
        "record.late = None",
    ),
    "wait until a resume is final": (following.follow, "if final.epoch ==", "if latest.epoch =="),
    "limit resumes": (
        Context.resumable,
        "record = self.record",
        "record = self.record; return not record.no_resume and not record.our_close",
    ),
    "defend an accused move": (disputes._refereed, "return ask.Defend(view.accusation)", "pass"),
    "fall back on a bot": (Participant.advance, "self._fall_back()", "pass"),
    "defend from the newest record": (
        Client._store,
        "self.saved = msgpack.encode(self.record)",
        "self.saved, self.next = getattr(self, 'next', self.saved), msgpack.encode(self.record)",
    ),
    "the submitter signs": (
        contract._check_submitter,
        "check_signature(terms.parties[seat].key,",
        "(terms,",
    ),
    "only the other player answers": (contract.answer, "seat != channel.opener", "True"),
    "a resume voids older signatures": (contract._check_submitter, "== channel.epoch", ">= 0"),
    "a resume is the epoch's first state": (contract.resume, "state=state,", ""),
    "a dispute takes its time": (contract.finalize, "now >= channel.deadline", "True"),
    "a move restarts the clock": (referee.move, "now + after.setup.move_timeout", "view.deadline"),
}


def rewrite(monkeypatch, function, *edits):
    source = textwrap.dedent(inspect.getsource(function))
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert source.count(old) == 1, f"{function.__name__} has changed: update this test"
        source = source.replace(old, new)
    scope = {}
    exec(source, function.__globals__, scope)
    monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)


def first_breach(simulator):
    for seed in range(MOST_SCHEDULES):
        try:
            simulator.run(seed)
        except Breach as breach:
            return seed, str(breach)
    return None


@pytest.mark.parametrize("rule", RULES)
def test_without_the_rule_a_promise_is_broken(monkeypatch, rule):
    rewrite(monkeypatch, *RULES[rule])
    found = first_breach(simulator("guess"))
    assert found
    print(rule, found)
    monkeypatch.undo()
    simulator("guess").run(found[0])


def test_a_game_in_which_stalling_pays_is_caught():
    generous = Simulator(Guess, LocalBackend, Ledger, terms={"consolation": 50})
    assert "timing out" in first_breach(generous)[1]


def test_without_the_limits_a_state_outgrows_the_chain(monkeypatch):
    rewrite(monkeypatch, batch.check_room, "len(games) > limits.max_games", "False")
    pair = Pair()
    with closing(pair.ledger), pytest.raises(AssertionError):
        test_passes.test_no_state_is_signed_that_the_chain_would_refuse(pair.open())
