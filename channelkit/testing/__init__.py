"""For testing games, backends and the protocol. docs/testing.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from channelkit.testing.conformance import BackendConformance
    from channelkit.testing.simulation import Breach, Report, Simulator

__all__ = ["BackendConformance", "Breach", "Report", "Simulator"]

# Imported on first use, since only the conformance suite needs pytest.
_HOMES = {
    "BackendConformance": "conformance",
    "Breach": "simulation",
    "Report": "simulation",
    "Simulator": "simulation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
