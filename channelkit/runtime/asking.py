"""Calls to a chain that the defence of a channel must outlive, whatever they do."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

import anyio

from channelkit.backend import Backend
from channelkit.errors import BackendError, ChannelkitError

READ_SECONDS: Final = 20
SUBMIT_SECONDS: Final = 120


@contextmanager
def asking(backend: Backend, seconds: float = READ_SECONDS) -> Iterator[None]:
    """A hang or any error becomes a BackendError, in time for another try before a deadline."""
    try:
        with anyio.fail_after(min(seconds, backend.limits.dispute_timeout.least / 3)):
            yield
    except BackendError:
        raise
    except TimeoutError:
        raise BackendError("no reply") from None
    except Exception as error:
        text = str(error) if isinstance(error, ChannelkitError) else repr(error)
        raise BackendError(text) from error
