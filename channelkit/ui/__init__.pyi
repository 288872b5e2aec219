from .screen import Palette, Screen, button, clickable
from .terminal.app import run_terminal
from .terms import offer_rows
from .web.lobby import run_lobby
from .web.match import run_web, show_match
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
    "offer_rows",
    "open_site",
    "run_lobby",
    "run_terminal",
    "run_web",
    "run_web_replay",
    "show_match",
    "until_left",
]
