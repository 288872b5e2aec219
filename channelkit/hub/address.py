"""Where a hub is, and dialling it."""

from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from typing import Final
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from channelkit.errors import LinkError, UsageError, printable

DIAL_SECONDS: Final = 3
_MAX_REPLY_BYTES: Final = 4 * 1024 * 1024
_SCHEMES: Final = {"http": "http", "ws": "http", "https": "https", "wss": "https"}


def authority(host: str, port: int | None) -> str:
    """As a browser's `location.host`."""
    name = f"[{host}]" if ":" in host else host
    return name if port in (None, 80, 443) else f"{name}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_url(typed: str) -> str:
    text = typed.strip().strip("\ufeff'\" ")
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        if not parts.hostname or parts.username or parts.query or set(text) & set(" '\""):
            raise ValueError
        if not text.isprintable():
            raise ValueError
        parts.hostname.encode("idna")
        port = f":{parts.port}" if parts.port else ""
        place = authority(parts.hostname, None) + port + parts.path.rstrip("/")
        return f"{_SCHEMES[parts.scheme]}://{place}"
    except (ValueError, KeyError):
        raise UsageError(f"{typed!r} is not a hub's URL, such as https://hub.example") from None


def name_of(url: str) -> str:
    """What a sign-in is bound to."""
    parts = urlsplit(url)
    return authority(parts.hostname or "", parts.port)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """A hub may not send us on to some other server."""
        return exc


class HubAddress:
    """One URL, or several for the processes of one hub, separated by commas."""

    def __init__(self, typed: str) -> None:
        self._urls = [read_url(each) for each in typed.split(",")]
        self.url = self._urls[0]
        """The one that answered last."""

    def __str__(self) -> str:
        return ",".join(self._urls)

    async def dial(self, path: str) -> ClientConnection:
        """Raises ConnectionError if no process answers."""
        for url in sorted(self._urls, key=lambda each: each != self.url):
            try:
                socket = await _Connect(
                    f"ws{url.removeprefix('http')}{path}",
                    compression=None,
                    proxy=None if is_loopback(urlsplit(url).hostname or "") else True,
                    open_timeout=DIAL_SECONDS,
                    close_timeout=1,
                    ping_interval=5,
                    ping_timeout=10,
                    max_size=_MAX_REPLY_BYTES,
                )
            except (OSError, ValueError, WebSocketException) as error:
                failure = printable(str(error)) or "no reply"
            else:
                self.url = url
                return socket
        raise ConnectionError(f"the hub at {self} does not answer ({failure})")


@contextmanager
def link_errors() -> Iterator[None]:
    try:
        yield
    except ConnectionClosed as closed:
        reason = printable(closed.rcvd.reason) if closed.rcvd else ""
        raise LinkError(f"the hub hung up: {reason or 'no reason given'}") from None
    except TimeoutError:
        raise LinkError("the hub does not answer") from None
    except ConnectionError as error:
        raise LinkError(str(error)) from None
