from .screen import Palette, Screen, button, clickable
from .terminal.app import run_terminal
from .web.match import run_web
from .web.replay import run_web_replay
from .web.server import open_site, until_left
from .web.site import Scene, Site

__all__ = [
    "Palette",
    "Scene",
    "Screen",
    "Site",
    "button",
    "clickable",
    "open_site",
    "run_terminal",
    "run_web",
    "run_web_replay",
    "until_left",
]
