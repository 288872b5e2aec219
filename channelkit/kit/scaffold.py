"""`channelkit new`: a working game package to start from."""

import keyword
import re
import sys
from importlib.resources import files
from pathlib import Path
from string import Template

from channelkit.errors import UsageError
from channelkit.plugins import installed

_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "init.py": "$name/__init__.py",
    "rules.py": "$name/rules.py",
    "bots.py": "$name/bots.py",
    "test_game.py": "tests/test_$name.py",
}
# Names that the package itself uses, or that would hide something it imports.
_TAKEN = {"channelkit", "tests", "pytest", "anyio", "game", "state", "move", "terms", "step"}
_TAKEN |= {
    "player",
    "record",
    "range",
    "annotated",
    "bot",
    "sensible",
    "sequence",
    "none",
    "true",
    "false",
}


def scaffold(name: str, parent: Path) -> Path:
    """Makes the package in a new folder under `parent`, and returns that folder."""
    words = re.split(r"[\s_-]+", name.strip().lower())
    package = "_".join(words)
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", package) or len(package) > 32:
        raise UsageError("a game's name is up to 32 letters and digits, starting with a letter")
    if keyword.iskeyword(package) or package in {
        *sys.stdlib_module_names,
        *_TAKEN,
        *installed("games"),
    }:
        raise UsageError(f"the name {package} is taken; try my_{package}")
    folder = parent / package
    values = {"name": package, "Name": "".join(map(str.capitalize, words))}
    try:
        folder.mkdir(exist_ok=True)
        if any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty; choose another name")
        for source, target in _FILES.items():
            text = files("channelkit.kit").joinpath("template", f"{source}.in").read_text("utf-8")
            path = folder / Template(target).substitute(values)
            path.parent.mkdir(exist_ok=True)
            path.write_text(Template(text).substitute(values), "utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {error.filename}: {error.strerror}") from None
    return folder
