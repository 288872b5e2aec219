from .screen import Palette, Screen, button, clickable

__all__ = ["Palette", "Screen", "button", "clickable"]
