"""Two-player games in state channels.

This namespace is for those who run games. Authors also use `channelkit.rules`, `channelkit.hidden`
and `channelkit.zk`; `channelkit.backend` and `channelkit.transport` are for new chains and links.
"""

import lazy_loader

# The names are in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
