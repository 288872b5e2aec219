"""The `[sui]` table of the configuration."""

from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BaseModel,
    ConfigDict,
    StringConstraints,
    model_validator,
)

from channelkit_backends.nodes import require_private
from channelkit_backends.sui.objects import SUI, canonical

_ADDRESS = "0[xX][0-9a-fA-F]{1,64}"

ObjectId = Annotated[str, StringConstraints(pattern=f"^{_ADDRESS}$")]
CoinType = Annotated[
    str, StringConstraints(pattern=rf"^{_ADDRESS}::\w+::\w+$"), AfterValidator(canonical)
]


class SuiSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    url: AnyHttpUrl
    """A full node's gRPC endpoint."""
    network: str
    """`mainnet`, `testnet`, or the chain id that the node must report."""
    registry: ObjectId | None = None
    """What `channelkit sui publish` printed."""
    coin: CoinType = SUI
    accounts: dict[str, str] = {}
    """The file that holds each account's key."""

    @model_validator(mode="after")
    def _check_url(self) -> Self:
        url = self.url
        if url.username or url.password or url.query or url.path not in (None, "/"):
            raise ValueError("url must be a scheme, a host and a port, and nothing else")
        require_private(url)
        return self

    @property
    def host(self) -> str:
        return (self.url.host or "").strip("[]")
