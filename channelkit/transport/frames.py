"""Frames on a byte stream: a four-byte length and then the bytes."""


def framed(frame: bytes) -> bytes:
    return len(frame).to_bytes(4) + frame


def take_frame(received: bytearray, limit: int) -> bytes | None:
    """Removes the first frame, once it is whole. One over the limit is refused at its length."""
    if len(received) < 4:
        return None
    end = 4 + int.from_bytes(received[:4])
    if end > 4 + limit:
        raise ConnectionAbortedError(f"a frame is over the limit of {limit} bytes")
    if len(received) < end:
        return None
    frame = bytes(received[4:end])
    del received[:end]
    return frame
