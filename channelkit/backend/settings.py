"""Validating a backend's settings."""

from typing import TypeVar

from channelkit.backend.interface import Settings
from channelkit.errors import UsageError

Model = TypeVar("Model")


def parse_settings(model: type[Model], settings: Settings, backend: str) -> Model:
    """Check settings against a pydantic model or a dataclass, without echoing their values."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(model).validate_python(settings)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise UsageError(f"bad settings for {backend}: {'; '.join(faults)}") from None
