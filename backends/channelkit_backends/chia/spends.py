"""A submission as a signed spend of one of the channel's coins. The puzzles do the judging."""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from chia_rs import AugSchemeMPL, G2Element, SpendBundle

from channelkit.backend import (
    Kind,
    Phase,
    SignedState,
    Submission,
    Submitter,
    close_body,
    digest,
    sized,
)
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit.program import Program
from channelkit_backends.chia import clvm
from channelkit_backends.chia.coins import Action
from channelkit_backends.chia.costs import ballast
from channelkit_backends.chia.history import Snapshot
from channelkit_backends.chia.translation import translate


class _Plan(NamedTuple):
    phase: Phase
    game: int | None
    solution: bytes
    signatures: Sequence[bytes] = ()


def build(by: Submitter, submission: Submission, now: Snapshot) -> SpendBundle:
    plan = _plan(by, submission, now)
    if now.view.phase is not plan.phase:
        raise Rejected(f"the channel is {now.view.phase.value}, not {plan.phase.value}")
    if plan.game not in now.coins:
        raise Rejected(f"game {plan.game} is not with the referee")
    try:
        signature = AugSchemeMPL.aggregate([G2Element.from_bytes(s) for s in plan.signatures])
    except ValueError:
        raise Rejected("a signature is malformed") from None
    return SpendBundle([now.coins[plan.game].spend(plan.solution)], signature)


def running(action: Action, program: Program, *arguments: bytes) -> bytes:
    """The solution of a spend that runs a program. Its last item is the ballast."""
    code = translate(program)
    items = map(clvm.atom, (*arguments, bytes(ballast(code))))
    return clvm.listed(clvm.atom(action), code.data, *items)


def _plan(by: Submitter, submission: Submission, now: Snapshot) -> _Plan:
    def sign(kind: Kind, epoch: int, body: bytes) -> bytes:
        return by.signer.sign(digest(kind, by.terms.id, epoch, body))

    match submission:
        case ask.Close(epoch, link, balances, theirs):
            body = close_body(link, balances)
            ours = sign(Kind.CLOSE, epoch, body)
            return _Plan(Phase.LIVE, None, clvm.atoms(Action.CLOSE, body), (ours, theirs))
        case ask.Open(epoch, SignedState(state, None)):
            solution = clvm.atoms(Action.OPEN, by.me, state.encode(), b"")
            return _Plan(Phase.LIVE, None, solution, [sign(Kind.OPEN, epoch, state.hash())])
        case ask.Open(epoch, SignedState(state, seal)) if seal:
            body = seal.body(state.hash())
            solution = clvm.atoms(Action.OPEN, by.me, state.encode(), body)
            return _Plan(Phase.LIVE, None, solution, (sign(Kind.OPEN, epoch, body), seal.signature))
        case ask.Answer(epoch, SignedState(state, seal)) if seal:
            body = seal.body(state.hash())
            signatures = (sign(Kind.ANSWER, epoch, body), seal.signature)
            solution = clvm.atoms(Action.ANSWER, state.encode(), body)
            return _Plan(Phase.DISPUTED, None, solution, signatures)
        case ask.Resume(epoch, state, theirs):
            signatures = (sign(Kind.RESUME, epoch, state.hash()), theirs)
            solution = clvm.atoms(Action.RESUME, state.encode(), b"")
            return _Plan(Phase.DISPUTED, None, solution, signatures)
        case ask.Finalize() if now.view.state:
            solution = clvm.atoms(Action.FINALIZE, now.view.state.encode(), b"")
            return _Plan(Phase.DISPUTED, None, solution)
        case ask.Move(epoch, before, move):
            solution = running(Action.MOVE, by.programs[before.setup.program], move)
            ours = sign(Kind.MOVE, epoch, before.encode() + sized(move))
            return _Plan(Phase.SETTLED, before.setup.number, solution, [ours])
        case ask.Timeout(game):
            return _Plan(Phase.SETTLED, game, clvm.atoms(Action.TIMEOUT))
        case ask.Slash(epoch, record, state_hash, seal):
            encoded, body = record.encode(), seal.body(state_hash)
            signatures = (sign(Kind.SLASH, epoch, sha256(encoded).digest() + body), seal.signature)
            solution = clvm.atoms(Action.SLASH, encoded, body)
            return _Plan(Phase.SETTLED, record.before.setup.number, solution, signatures)
        case ask.Defend(record):
            before = record.before
            program = by.programs[before.setup.program]
            solution = running(Action.DEFEND, program, record.move, before.position())
            return _Plan(Phase.SETTLED, before.setup.number, solution)
    raise Rejected(f"no coin of the channel takes this {type(submission).__name__}")
