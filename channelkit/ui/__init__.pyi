from .screen import Palette, Screen, button, clickable
from .terminal.app import run_terminal

__all__ = ["Palette", "Screen", "button", "clickable", "run_terminal"]
