"""The `[starknet]` table of the configuration."""

from pathlib import Path
from typing import Annotated, Final

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, HttpUrl, PlainSerializer

from channelkit.errors import UsageError
from channelkit_backends.nodes import require_private
from channelkit_backends.starknet.felts import ADDRESS_LIMIT

# Both have these addresses on mainnet, Sepolia and devnet.
STRK: Final = 0x04718F5A0FC34CC1AF16A1CDEE98FFB20C31F5CD61D6AB07201858F4287C938D
ETH: Final = 0x049D36570D4E46F48E99674BD3FCC84644DDD6B96F7C741B1562B82F9E004DC7
TOKENS: Final = {"STRK": STRK, "ETH": ETH}
CURVE_ORDER: Final = 0x0800000000000010FFFFFFFFFFFFFFFFB781126DCAE7B2321E66A241ADC64D2F


def parse_address(value: object) -> int:
    """Takes the `0x` form, quoted or not. Raises ValueError."""
    try:
        number = int(value, 0) if isinstance(value, str) else value
    except ValueError:
        number = None
    if not isinstance(number, int) or not 0 < number < ADDRESS_LIMIT:
        raise ValueError("expected a Starknet address, such as 0x04ab...")
    return number


def _parse_token(value: object) -> int:
    return TOKENS.get(str(value).strip().upper()) or parse_address(value)


Address = Annotated[int, BeforeValidator(parse_address), PlainSerializer(hex)]
Token = Annotated[int, BeforeValidator(_parse_token), PlainSerializer(hex)]


class AccountSettings(BaseModel, extra="forbid", frozen=True):
    address: Address
    key_file: Path

    def private_key(self, home: Path) -> int:
        path = home / self.key_file.expanduser()
        try:
            key = int(path.read_text(encoding="utf-8-sig"), 16)
        except OSError as error:
            raise UsageError(f"cannot read the key file {path}: {error.strerror}") from None
        except ValueError:
            key = 0
        if not 0 < key < CURVE_ORDER:
            raise UsageError(f"{path} must hold one Starknet private key, in hexadecimal")
        return key


class NetworkSettings(BaseModel, extra="forbid", frozen=True):
    url: Annotated[HttpUrl, AfterValidator(require_private)]
    chain_id: Annotated[str, BeforeValidator(lambda name: str(name).strip())] = "SN_SEPOLIA"
    contract: Address | None = None
    """By default, where `channelkit starknet deploy` puts this version of the contract."""
    token: Token | None = None
    """By default STRK; on a devnet ETH, which keeps stakes apart from fees."""
    unit: Annotated[int, Field(gt=0, lt=2**128)] = 10**15
    confirmations: Annotated[int, Field(ge=0, le=10)] | None = None
    """Blocks after which one is final: by default 5, and none on a devnet."""
    sandbox: bool = False
    """Whether time may be skipped, which is only fair on a devnet that nobody else uses."""
    accounts: dict[str, AccountSettings] = Field(default_factory=dict)
