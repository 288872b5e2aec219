"""Task groups whose errors can be caught by their own type, and calls from outside a task."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context, copy_context

import anyio
import sniffio
from anyio.abc import TaskGroup

from channelkit.errors import ChannelkitError


def callback_context() -> Context:
    """A context in which the event loop's callbacks may use anyio, which looks for a task."""
    context = copy_context()
    context.run(sniffio.current_async_library_cvar.set, "asyncio")
    return context


@asynccontextmanager
async def background_tasks() -> AsyncIterator[TaskGroup]:
    """The tasks are cancelled when the block ends, and the first error is raised unwrapped."""
    with unwrapped_errors():
        async with anyio.create_task_group() as tasks:
            yield tasks
            tasks.cancel_scope.cancel()


@contextmanager
def unwrapped_errors() -> Iterator[None]:
    try:
        yield
    except BaseExceptionGroup as group:
        error, *others = _leaves(group)
        if not all(isinstance(each, ChannelkitError) for each in others):
            raise
        raise error from error.__cause__


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for each in error.exceptions:
            yield from _leaves(each)
    else:
        yield error
