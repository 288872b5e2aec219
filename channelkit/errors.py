"""Every error that a user, a peer or a chain can cause. The type says who is at fault."""

from collections.abc import Iterable


class ChannelkitError(Exception):
    """The base of all errors whose message is meant for people."""


class UsageError(ChannelkitError):
    """The caller asked for something that cannot be done. Nothing was changed or sent."""


class UnknownName(UsageError):
    """A mistyped name, with the valid ones."""

    def __init__(self, kind: str, name: str, valid: Iterable[str]) -> None:
        choices = ", ".join(sorted(valid)) or "(there are none)"
        super().__init__(f"unknown {kind} {name!r}; choose from: {choices}")


class IllegalMove(ChannelkitError):
    """The rules refuse a move. The message is the rule's own."""


class RulesError(ChannelkitError):
    """A game's source is outside the rules language, or a program is malformed."""


class Violation(ChannelkitError):
    """The peer broke the protocol. Its message changed nothing."""


class Declined(ChannelkitError):
    """A channel or a proposal was turned down, withdrawn or left to expire."""


class BackendError(ChannelkitError):
    """The chain cannot be reached, is not the expected one, or cannot serve this game."""


class Rejected(BackendError):
    """The chain refused a submission."""


class StorageError(ChannelkitError):
    """Stored data cannot be read or written. What was on disk is untouched."""


class LinkError(ChannelkitError):
    """The connection to the peer cannot be made, or was lost."""


def printable(text: str) -> str:
    """A peer's words, with nothing that a terminal would act on."""
    return "".join(each if each.isprintable() else " " for each in text)
