"""Chia's RPC: JSON over HTTPS, with each side's certificate signed by the user's private CA."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, TypeVar

from chia_rs.sized_bytes import bytes32
from msgspec import DecodeError, Struct, json

from channelkit.errors import BackendError, UsageError

if TYPE_CHECKING:
    import httpx

Reply = TypeVar("Reply")
_TIMEOUT_SECONDS: Final = 30


class Refusal(BackendError):
    """The service understood the request and turned it down, or does not have the method."""


class Hex(bytes):
    """Bytes that JSON holds in hexadecimal, with or without `0x`."""


class _Outcome(Struct):
    success: bool
    error: str | None = None


class Rpc:
    def __init__(self, client: "httpx.AsyncClient", name: str) -> None:
        self._client = client
        self.name = name

    async def call(self, method: str, reply: type[Reply], **request: object) -> Reply:
        import httpx

        try:
            response = await self._post(method, request)
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise BackendError(f"cannot reach {self.name}: {cause}") from None
        if response.status_code == httpx.codes.NOT_FOUND:
            raise Refusal(f"{self.name} has no method {method}")
        if not response.is_success:
            raise BackendError(f"{self.name} answered {method} with HTTP {response.status_code}")
        try:
            outcome = json.decode(response.content, type=_Outcome)
            if not outcome.success:
                raise Refusal(f"{self.name} refused {method}: {outcome.error!r:.300}")
            return json.decode(response.content, type=reply, dec_hook=_from_json)
        except (DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise BackendError(f"{self.name} gave a malformed {method}: {error}") from None

    async def _post(self, method: str, request: object) -> "httpx.Response":
        """A server may close a kept connection just as we use it. Every call is safe to repeat."""
        import httpx

        try:
            return await self._client.post(method, json=request)
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
            return await self._client.post(method, json=request)


@asynccontextmanager
async def open_rpc(service: str, url: str, certificates: Path | None = None) -> AsyncIterator[Rpc]:
    """`service` is `full_node` or `wallet`, and `certificates` Chia's `config/ssl` folder."""
    import httpx

    trust = _private_trust(service, certificates) if certificates else url.startswith("https")
    transport = httpx.AsyncHTTPTransport(verify=trust)
    async with httpx.AsyncClient(
        base_url=url, transport=transport, timeout=_TIMEOUT_SECONDS, trust_env=False
    ) as client:
        yield Rpc(client, f"the Chia {service.replace('_', ' ')} at {url}")


def _private_trust(service: str, folder: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Every Chia certificate is made out to chia.net. Only the private CA identifies the service.
    context.check_hostname = False
    own = folder / service / f"private_{service}"
    try:
        context.load_verify_locations(folder / "ca" / "private_ca.crt")
        context.load_cert_chain(own.with_suffix(".crt"), own.with_suffix(".key"))
    except OSError as error:
        needed = f"ca/private_ca.crt and {service}/{own.name}.crt and .key"
        raise UsageError(f"cannot load {needed} from {folder}: {error.strerror}") from None
    return context


def _from_json(kind: type[Any], value: Any) -> Any:
    """Bytes, and the types of chia_rs."""
    if kind in (bytes32, Hex):
        return kind(bytes.fromhex(str(value).removeprefix("0x")))
    try:
        return kind.from_json_dict(value)
    except (KeyError, OverflowError) as error:
        raise ValueError(f"bad {kind.__name__}: {error}") from None
