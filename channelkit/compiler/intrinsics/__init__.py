"""The built-in functions and methods that rules may call. Importing a module registers its own."""

from channelkit.compiler.intrinsics import containers, scalars
from channelkit.compiler.intrinsics.containers import LIST_CHANGES
from channelkit.compiler.intrinsics.registry import INTRINSICS

__all__ = ["INTRINSICS", "LIST_CHANGES", "containers", "scalars"]
