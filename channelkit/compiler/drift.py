"""How far one round of a loop can move a number, so that a sum's range needs no trial a round."""

from functools import cache, reduce
from typing import NamedTuple

from channelkit.compiler.builder import Builder, Origin, Span
from channelkit.program import Op

STILL = Span(0, 0)


class Drift(NamedTuple):
    """A word is the base plus one of `steps`, or else one of `resets`, whatever the base."""

    steps: Span | None
    resets: Span | None

    def moved(self, by: Span) -> "Drift":
        return Drift(*(span and plus(span, by) for span in self))

    def hull(self, other: "Drift") -> "Drift":
        return Drift(*(x.hull(y) if x and y else x or y for x, y in zip(self, other, strict=True)))

    def travel(self, rounds: int) -> Span:
        steps = STILL.hull(self.steps or STILL)
        return Span(steps.low * rounds, steps.high * rounds)

    def reach(self, start: Span, rounds: int) -> Span:
        return plus(start.hull(self.resets or start), self.travel(rounds))


def plus(one: Span, other: Span) -> Span:
    return Span(one.low + other.low, one.high + other.high)


def drift_of(b: Builder, word: int, base: int) -> Drift:
    @cache
    def of(word: int) -> Drift:
        if word == base:
            return Drift(STILL, None)
        for explanation in _explanations(b, word):
            drifts = (
                Drift(None, by) if source is None else of(source).moved(by)
                for source, by in explanation
            )
            if (drift := reduce(Drift.hull, drifts)).steps:
                return drift
        return Drift(None, b.spans[word])

    return of(word)


def _explanations(b: Builder, word: int) -> list[list[Origin]]:
    """Each is a full account of where `word` can come from."""
    if word in b.origins:
        return [b.origins[word]]
    definition = b.definitions.get(word)
    match definition and (definition.op, definition.inputs):
        case Op.ADD, (x, y):
            return [[(x, b.spans[y])], [(y, b.spans[x])]]
        case Op.SUB, (x, y):
            return [[(x, Span(-b.spans[y].high, -b.spans[y].low))]]
        case Op.SELECT, (_, x, y):
            return [[(x, STILL), (y, STILL)]]
    return []
