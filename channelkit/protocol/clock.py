"""Deadlines and retries, on the chain's clock. Nothing here reads a clock on the move path."""

from collections.abc import Hashable, Iterable

from channelkit.backend import Submission


class Clock:
    """Remembers, from one look at the chain to the next, how long each thing has been awaited."""

    def __init__(self) -> None:
        self.now = 0
        self.wake_at: int | None = None
        """The earliest time at which something will be due if nothing else happens."""
        self._since: dict[Hashable, int] = {}
        self._still_awaited: dict[Hashable, int] = {}
        self._sent: dict[Submission, tuple[int, int]] = {}

    def begin(self) -> None:
        """Forget whatever was not asked about since the last call."""
        self._since, self._still_awaited = self._still_awaited, {}
        self.wake_at = None

    def reached(self, time: int) -> bool:
        if self.now < time and (self.wake_at is None or time < self.wake_at):
            self.wake_at = time
        return self.now >= time

    def waited(self, what: Hashable, seconds: int) -> bool:
        since = self._still_awaited[what] = self._since.get(what, self.now)
        return self.reached(since + seconds)

    def due(self, wanted: Iterable[Submission], retry_seconds: int) -> list[tuple[Submission, int]]:
        """Which of the wanted submissions to send now, each with the number of earlier tries."""
        before, self._sent = self._sent, {}
        due = []
        for submission in wanted:
            tries, next_try = before.get(submission, (0, self.now))
            if self.now >= next_try:
                due.append((submission, tries))
                tries, next_try = tries + 1, self.now + retry_seconds
            self.reached(next_try)
            self._sent[submission] = tries, next_try
        return due

    def wants(self, submission: Submission) -> bool:
        return submission in self._sent

    @property
    def submitting(self) -> bool:
        return bool(self._sent)
