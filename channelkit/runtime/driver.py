"""Performs one participant's effects: store, then send, then submit, then report."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

import anyio
from anyio.streams.memory import MemoryObjectSendStream

from channelkit.backend import Account, Head, Observation, Submission, Submitter
from channelkit.errors import BackendError, ChannelkitError, Declined, Rejected, StorageError
from channelkit.play import events
from channelkit.play.cheater import Cheater
from channelkit.play.dealing import WorstCase
from channelkit.play.match import MatchStatus
from channelkit.play.participant import Participant
from channelkit.play.transcript import encode_line
from channelkit.runtime.asking import SUBMIT_SECONDS, asking
from channelkit.runtime.store import StoredChannel
from channelkit.transport import Send

if TYPE_CHECKING:
    from channelkit.runtime.client import Client

log = logging.getLogger("channelkit")


class ChannelDriver:
    def __init__(self, client: "Client", stored: StoredChannel, account: Account) -> None:
        record, options = stored.record, stored.setting.options
        self.client = client
        self.stored = stored
        self.account = account
        self.record = record
        programs = {name: client.store.program(each) for name, each in record.programs.items()}
        self.participant = (Cheater if options.cheat else Participant)(
            record,
            type(client.backend),
            self,
            programs=programs,
            catalog=client.catalog,
            options=options,
            entropy=client.entropy,
        )
        self.session = self.participant.session
        self.send: Send | None = None
        self.head: Head | None = None
        self.failure: Exception | None = None
        self.finished = anyio.Event()
        self.subscribers: list[MemoryObjectSendStream[events.Event]] = []
        self.submitting: set[Submission] = set()
        self._context = self.session.context
        self._stored_programs = len(programs)
        self._waiters: list[tuple[Callable[[], bool], anyio.Event]] = []
        self._last_trouble = ""
        if record.settlement:
            self.finished.set()

    # From the transport and the chain

    def connected(self, send: Send) -> None:
        self.send = send
        self.session.connected()
        self.participant.emit(events.Connected())
        self.step()

    def receive(self, frame: bytes) -> None:
        try:
            self.session.receive(frame)
        except Exception as error:
            self.halt(error)
        self.step()

    def disconnected(self) -> None:
        self.send = None
        self.session.disconnected()
        self.participant.emit(events.Disconnected())
        self.step()

    def observe(self, seen: Observation, head: Head) -> None:
        self.head = head
        try:
            self.participant.observe(seen, head.now)
        except Exception as error:
            self.halt(error)
        self.step()

    def trouble(self, text: str) -> None:
        """Something that is being retried; said once, not at each try."""
        if text != self._last_trouble:
            self._last_trouble = text
            if not self.record.funded and not self.subscribers:
                log.warning("%s", text)  # nobody can listen to a channel that is still opening
            self.participant.emit(events.News(text))
            self.step()

    def chain_failed(self, what: str, error: BackendError) -> None:
        """Once money is in the channel we try for ever. Until then, a failed disk ends the wait."""
        if isinstance(error.__cause__, StorageError) and not self.record.funded:
            self.halt(error.__cause__)
        else:
            self.trouble(f"{what}: {error}")

    # The effects

    def step(self) -> None:
        if self.failure:
            return
        participant, context = self.participant, self._context
        try:
            participant.advance()
            if context.changed:
                self._save()
        except Exception as error:
            self.halt(error)
            return
        if context.frames:
            if send := self.send:
                for frame in context.frames:
                    send(frame)
            context.frames.clear()
        if context.submissions:
            self._start_submissions()
        if participant.events:
            self._report()
        for condition, woken in self._waiters:
            if condition():
                woken.set()

    def _save(self) -> None:
        store, context, entries = self.client.store, self._context, self.participant.transcript
        lines = [*map(encode_line, entries)] if entries else ()
        if len(context.programs) != self._stored_programs:
            for program in context.programs.values():
                store.add_program(program)
            self._stored_programs = len(context.programs)
        store.save(self.stored.key, self.record, lines)
        entries.clear()
        context.changed = False

    def _start_submissions(self) -> None:
        for submission, attempt in self._context.submissions:
            if submission not in self.submitting:
                self.submitting.add(submission)
                self.client.tasks.start_soon(self._submit, submission, attempt)
        self._context.submissions.clear()

    async def _submit(self, submission: Submission, attempt: int) -> None:
        record, context = self.record, self._context
        by = Submitter(record.terms, record.me, context.signer, context.programs)
        try:
            async with self.client.turn_to_submit(self.stored.setting.account):
                if self.session.clock.wants(submission):
                    with asking(self.client.backend, SUBMIT_SECONDS):
                        await self.account.submit(by, submission, attempt)
        except BackendError as error:
            # A first refusal usually means that the opponent got there first.
            if attempt or not isinstance(error, Rejected):
                self.chain_failed(f"Still trying to send {type(submission).__name__}", error)
        finally:
            self.submitting.remove(submission)
        self.client.watcher.look_at(record.terms.id)

    def _report(self) -> None:
        for event in self.participant.events:
            for subscriber in self.subscribers:
                subscriber.send_nowait(event)
        self.participant.events.clear()
        if self.record.settlement:
            self._finish()

    def halt(self, failure: Exception) -> None:
        """Memory may be ahead of the disk, so nothing more may leave until the channel is resumed.

        The error goes to whoever waits on this channel. The client's others are not touched.
        """
        if not isinstance(failure, ChannelkitError):
            log.error("channel %s has stopped", self.record.terms.id.hex(), exc_info=failure)
        self.failure = self.failure or failure
        self._finish()

    def _finish(self) -> None:
        self.finished.set()
        for subscriber in self.subscribers:
            subscriber.close()
        self.subscribers.clear()
        for _, woken in self._waiters:
            woken.set()

    # For the user's tasks

    async def until(self, condition: Callable[[], bool]) -> None:
        while not self.failure and not condition():
            if self.finished.is_set():
                raise Declined("the channel has ended")
            waiter = (condition, anyio.Event())
            self._waiters.append(waiter)
            try:
                await waiter[1].wait()
            finally:
                self._waiters.remove(waiter)
        if self.failure:
            raise self.failure

    async def check_reserve(self, worst: WorstCase) -> None:
        matches = self.participant.matches.values()
        running = (
            each for each in matches if each.answered and each.status is not MatchStatus.OVER
        )
        work = worst.work + sum(each.worst_case.work for each in running)
        await self.account.check_funds(0, await self.client.backend.fee(work))
