"""Real-time rooms, where many play at once and a hub keeps the clock. See docs/rooms.md."""

import lazy_loader

# The names are in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
