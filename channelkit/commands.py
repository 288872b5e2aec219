"""For plugins that add a command, through the entry-point group `channelkit.commands`."""

from channelkit.cli import flags
from channelkit.cli.attending import Console
from channelkit.cli.network import Hosting, Joining
from channelkit.cli.tables import print_table
from channelkit.plugins import Catalog
from channelkit.runtime.plan import Plan

__all__ = ["Catalog", "Console", "Hosting", "Joining", "Plan", "flags", "print_table"]
