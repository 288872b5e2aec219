"""Compile the puzzles into the backend's package: `python contracts/chia/build.py`."""

from pathlib import Path

import chialisp

SOURCES = Path(__file__).parent
COMPILED = SOURCES.parents[1] / "backends/channelkit_backends/chia/compiled"


def compile_all() -> dict[str, str]:
    """The contents of each compiled file, by name."""
    include = [str(SOURCES / "include")]
    return {
        f"{source.stem}.hex": chialisp.compile(source.read_text(), include) + "\n"
        for source in sorted(SOURCES.glob("*.clsp"))
    }


if __name__ == "__main__":
    for name, text in compile_all().items():
        (COMPILED / name).write_text(text)
        print(f"{name}: {len(text) // 2:,} bytes")
