"""The `[chia]` table of the configuration."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, model_validator

from channelkit_backends.chia.limits import MOST_CONFIRMATIONS
from channelkit_backends.nodes import require_private


def _private(url: HttpUrl) -> HttpUrl:
    if url.username or url.password:
        raise ValueError("settings are stored with each channel, so a URL cannot hold a password")
    return require_private(url)


_Url = Annotated[HttpUrl, AfterValidator(_private)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class AccountConfig(_Table):
    key_file: Path | None = None
    wallet: _Url | None = None
    certificates: Path | None = None
    fingerprint: int | None = None
    payout: str | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.key_file is None) == (self.wallet is None):
            raise ValueError("give either key_file or wallet")
        if (self.wallet is None) != (self.fingerprint is None):
            raise ValueError("wallet and fingerprint go together")
        return self


class Config(_Table):
    network: Annotated[str, AfterValidator(str.lower)]
    node: _Url
    certificates: Path | None = None
    confirmations: Annotated[int, Field(ge=1, le=MOST_CONFIRMATIONS)] = 8
    max_fee_rate: Annotated[int, Field(ge=5)] = 100
    contract: str | None = None
    """Stored with each channel, so that a release with other puzzles can tell."""
    accounts: dict[str, AccountConfig] = {}
