"""Word lists: the bundled one and the players' own, each known by its Merkle root."""

import os
import re
from functools import cache
from pathlib import Path

from channelkit import UsageError, data_folder
from channelkit.hidden import MerkleSet

DEPTH = 14
BUNDLED = Path(__file__).with_name("words.txt")
BUNDLED_ROOT = bytes.fromhex("a13bd6adfec4307605ffac7f93abba70e9f89fa6568fe05aa9e0fc")


class WordList:
    def __init__(self, path: Path) -> None:
        self.words = read_words(path)
        self.set = MerkleSet([word.encode() for word in self.words], DEPTH)


def read_words(path: Path) -> tuple[str, ...]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"the word list {path} is not UTF-8 text; save it as UTF-8") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the word list: {error}") from None
    words = set()
    for number, line in enumerate(text.lower().splitlines(), 1):
        for word in re.findall(r'[^\s,;"]+', line):
            if not re.fullmatch("[a-z]{5}", word):
                raise UsageError(f"{path}, line {number}: {word[:20]!r} is not five letters a to z")
            words.add(word)
    if not 0 < len(words) <= 2**DEPTH:
        raise UsageError(f"{path} has {len(words):,} words; a list has 1 to {2**DEPTH:,}")
    return tuple(sorted(words))


def add_list(path: str | Path) -> bytes:
    """Keeps a copy of a list, for games that outlive the file. Returns its `words` term."""
    words = WordList(Path(os.path.expanduser(path)))  # noqa: PTH111 (Path's may raise)
    copy = data_folder() / "krunk" / f"{words.set.root.hex()}.txt"
    copy.parent.mkdir(parents=True, exist_ok=True)
    draft = copy.with_suffix(".part")
    draft.write_text("\n".join(words.words))
    draft.replace(copy)
    return words.set.root


@cache
def find_list(root: bytes) -> WordList:
    path = BUNDLED if root == BUNDLED_ROOT else data_folder() / "krunk" / f"{root.hex()}.txt"
    if not path.exists() or (words := WordList(path)).set.root != root:
        raise UsageError(
            f"only one player has the word list {root.hex()[:12]}; the other needs its file, and"
            " to run `channelkit krunk add FILE`. Then offer the game again"
        )
    return words
