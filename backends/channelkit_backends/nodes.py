"""What every backend asks of a node's address."""

from ipaddress import ip_address
from typing import TypeVar

from pydantic import AnyUrl

Url = TypeVar("Url", bound=AnyUrl)


def require_private(url: Url) -> Url:
    """Whoever can alter a node's answers can hide a dispute from us."""
    if url.scheme == "http" and not _is_loopback((url.host or "").strip("[]")):
        raise ValueError("use https, unless the node is on this machine")
    return url


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
