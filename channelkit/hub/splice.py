"""A short cut for the relay under uvicorn: bytes go from one socket to another with no task."""

from collections.abc import Callable
from typing import Any, Final

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import apply_mask  # type: ignore[attr-defined]

from channelkit.hub.limits import MAX_MESSAGE_BYTES

EXTENSION: Final = "channelkit.splice"

_LINGER_SECONDS: Final = 5
_BINARY_STARTS: Final = frozenset({0x82, 0x02, 0x00, 0x80})  # whole, first, middle, last
_MASKED: Final = 0x80
_MAX_FRAGMENTS: Final = 4096


def _header(size: int, masked: int = 0) -> bytes:
    if size < 126:
        return bytes((0x82, masked | size))
    if size < 65536:
        return bytes((0x82, masked | 126)) + size.to_bytes(2)
    return bytes((0x82, masked | 127)) + size.to_bytes(8)


_HEADERS: Final = [_header(size) for size in range(4096)]


class SplicingProtocol(WebSocketsSansIOProtocol):
    """Until `splice` is called, and for all but binary frames after, this is uvicorn's own."""

    _sink: Callable[[bytes], None] | None = None
    _partial: bytes | bytearray = b""
    _wanted = 0

    async def run_asgi(self) -> None:
        extensions: dict[str, Any] = self.scope.setdefault("extensions", {})
        extensions[EXTENSION] = self
        try:
            await super().run_asgi()
        finally:
            # Closing waits for the client to read what is left, which it may never do.
            self.loop.call_later(_LINGER_SECONDS, self.transport.abort)

    def splice(self, sink: Callable[[bytes], None], max_backlog: int) -> None:
        """From now on the content of binary frames goes to `sink`, and `write` may be used."""
        self._sink = sink
        self.transport.set_write_buffer_limits(max_backlog)

    def pause_writing(self) -> None:
        if self._sink:
            self.transport.abort()
        else:
            super().pause_writing()

    def write(self, data: bytes) -> None:
        transport, size = self.transport, len(data)
        if self.close_sent or transport.is_closing():
            return
        if size < len(_HEADERS):
            transport.write(_HEADERS[size] + data)
        else:
            transport.write(_header(size) + data)

    def data_received(self, data: bytes) -> None:
        sink = self._sink
        if sink is None:
            self._leave_to_uvicorn(data)
        elif self._partial:
            self._partial += data
            if len(self._partial) >= self._wanted:
                data, self._partial = bytes(self._partial), b""
                self._split(data, sink)
        else:
            self._split(data, sink)

    def _split(self, data: bytes, sink: Callable[[bytes], None]) -> None:
        start, length = 0, len(data)
        while start < length:
            end = start + 2
            if end <= length:
                size, mask = data[start + 1] - _MASKED, start + 2
                if size >= 126:
                    mask += 2 if size == 126 else 8
                    size = int.from_bytes(data[start + 2 : mask])
                if not 0 <= size <= MAX_MESSAGE_BYTES:
                    self.transport.abort()
                    return
                end = mask + 4 + size
            if end > length:
                self._partial, self._wanted = bytearray(data[start:]), end - start
                return
            if data[start] in _BINARY_STARTS:
                sink(apply_mask(data[mask + 4 : end], data[mask : mask + 4]))
            else:
                self._leave_to_uvicorn(data[start:end])
            start = end

    def _leave_to_uvicorn(self, data: bytes) -> None:
        """It would answer pings that nobody reads, and gather empty fragments, without end."""
        super().data_received(data)
        unread = self.transport.get_write_buffer_size()
        if unread > 4 * MAX_MESSAGE_BYTES or len(self.frames) > _MAX_FRAGMENTS:
            self.transport.abort()
