"""`check`: plays random and hostile matches, and shrinks any that shows a fault."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from channelkit.backend import MAX_AMOUNT
from channelkit.compiler import Rules, compile_game
from channelkit.errors import IllegalMove, RulesError, UsageError
from channelkit.kit.findings import Fault, Finding, Found, finding_of
from channelkit.kit.playout import Setup, deals_of
from channelkit.kit.trial import Trial
from channelkit.plugins import GameClass, load_game
from channelkit.rules import Deal

STAKES = (100, 101, 1, 1_000_000, MAX_AMOUNT // 2)  # a game need accept only one of them
MOST_MOVES = 5_000  # in one match
SHRINKING_SECONDS = 3


@dataclass
class Report:
    game: str
    matches: int = 0
    moves: int = 0
    hostile_moves: int = 0
    findings: list[Finding] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.findings

    def __str__(self) -> str:
        played = (
            f"{self.game}: {self.matches:,} matches, {self.moves:,} moves"
            f" and {self.hostile_moves:,} hostile moves"
        )
        verdict = "no fault found" if self.passed else "FAILED"
        return "\n\n".join([f"{played}: {verdict}", *map(str, self.findings)])

    def raise_for_faults(self) -> None:
        """For tests: raises RulesError with the whole report."""
        if self.findings:
            raise RulesError(str(self))


class _Failure(NamedTuple):
    trial: Trial
    found: Found

    @property
    def length(self) -> int:
        return len(self.trial.playout.history)


def check(
    game: GameClass | str | Path,
    *,
    terms: Mapping[str, object] | None = None,
    stake: int | None = None,
    matches: int = 300,
    seconds: float = 5,
    seed: int = 0,
) -> Report:
    """Plays `matches` matches, or as many as start within `seconds` of processor time.

    Unless given, the terms are the defaults and each preset; the stakes are small, odd and huge.
    """
    game = game if isinstance(game, type) else load_game(game)
    settings = list(_settings(game, terms, stake))
    report, failures = Report(game.name), dict[Fault, _Failure]()
    deadline = time.process_time() + seconds
    for index in range(matches):
        if index and time.process_time() > deadline:
            break
        # Each setting in turn; every other time round, the Seats restart before each move.
        setup = Setup(*settings[index % len(settings)], seed * matches + index)
        trial = Trial(setup, restarts=(index + index // len(settings)) % 2 == 1)
        if failure := _run(trial, MOST_MOVES):
            known = failures.setdefault(failure.found.fault, failure)
            failures[failure.found.fault] = min(known, failure, key=lambda each: each.length)
        report.matches += 1
        report.moves += len(trial.playout.history)
        report.hostile_moves += trial.hostile_moves
    for trial, found in map(_shrunk, failures.values()):
        report.findings.append(finding_of(found, trial.playout))
    return report


def _settings(
    game: GameClass, terms: Mapping[str, object] | None, stake: int | None
) -> Iterator[tuple[Rules[Any, Any], Deal]]:
    programs = [compile_game(game)]
    if "groth16" in programs[0].program.builtins:
        programs.append(compile_game(game, frozenset({"groth16"})))
    refusals: list[Exception] = []
    offered = [
        programs[0].parse_terms(each)
        for each in ([terms] if terms else [*game.presets.values(), {}])
    ]
    stakes = STAKES if stake is None else [stake]
    for amount, agreed in product(stakes, offered):
        try:
            deals = deals_of(programs[0], agreed, amount)
        except (UsageError, IllegalMove) as refusal:
            refusals.append(refusal)
        else:
            yield from product(programs, deals)
    if len(refusals) == len(stakes) * len(offered):
        raise UsageError(f"{game.name} does not start: {refusals[0]}")


def _run(trial: Trial, most_moves: int) -> _Failure | None:
    found = trial.run(most_moves)
    if found and trial.restarts and found.fault in (Fault.CRASH, Fault.DEAD_END):
        steady = Trial(trial.playout.setup, trial.picks)
        if not steady.run(len(trial.playout.history) + 1):
            advice = "keep what it must remember in self.secrets"
            found = Found(Fault.FORGETFUL_SEAT, f"{found.detail}; {advice}")
    return _Failure(trial, found) if found else None


def _shrunk(failure: _Failure) -> _Failure:
    """Tries shorter matches until none of those tried shows the same fault."""
    deadline = time.process_time() + SHRINKING_SECONDS
    while failure.length:
        for setup, picks in _shorter(failure.trial):
            if time.process_time() > deadline:
                return failure
            other = _run(Trial(setup, picks, restarts=failure.trial.restarts), failure.length)
            if other and other.found.fault is failure.found.fault and other.length < failure.length:
                failure = other
                break
        else:
            break
    return failure


def _shorter(trial: Trial) -> Iterator[tuple[Setup, Sequence[int]]]:
    setup, picks = trial.playout.setup, trial.picks
    size = len(picks)
    while size:
        for start in range(0, len(picks), size):
            yield setup, picks[:start] + picks[start + size :]
        size = 2 if size == 3 else size // 2  # a pair, to keep who moves when
    for seed in range(setup.seed + 1, setup.seed + 100):
        yield setup._replace(seed=seed), ()
