"""The author's kit: start a game, check it, and train on it. docs/kit.md is the manual.

The PettingZoo environment needs an extra, so it is in `channelkit.kit.zoo`.
"""

from channelkit.kit.checking import Report, check
from channelkit.kit.findings import Fault, Finding
from channelkit.kit.playout import Playout, Setup
from channelkit.kit.prices import Quote, quotes
from channelkit.kit.scaffold import scaffold

__all__ = ["Fault", "Finding", "Playout", "Quote", "Report", "Setup", "check", "quotes", "scaffold"]
