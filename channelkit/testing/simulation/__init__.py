"""A seeded, deterministic simulator of whole channels. docs/testing.md is the manual."""

from channelkit.testing.simulation.auditor import Breach
from channelkit.testing.simulation.simulator import Report, Simulator

__all__ = ["Breach", "Report", "Simulator"]
