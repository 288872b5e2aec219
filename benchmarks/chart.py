"""Draws docs/images/speed.svg from the table of peers in docs/performance.md."""

import re
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).parent.parent / "docs"
ROW = re.compile(r"^\| ([^|]+) \| ([^|]+) \|[^|]+\|[^|]+\| \*\*([\d.]+)×\*\* \|", re.MULTILINE)  # noqa: RUF001
LEFT, WIDTH, ROW_HEIGHT = 400, 360, 28


def chart(rows: list[tuple[str, str, str]]) -> str:
    scale, height = WIDTH / max(float(ratio) for *_, ratio in rows), ROW_HEIGHT * len(rows) + 44
    parts = [f'<rect width="{LEFT + WIDTH + 60}" height="{height}" fill="white"/>']
    for index, (work, peer, ratio) in enumerate(rows):
        y, length = 12 + ROW_HEIGHT * index, float(ratio) * scale
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 14}" text-anchor="end">'
            f"{escape(work)}, against {escape(peer)}</text>",
            f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="19" fill="#2a9d8f"/>',
            f'<text x="{LEFT + length + 6:.0f}" y="{y + 14}">{ratio}&#215;</text>',
        ]
    parts += [
        f'<path d="M{LEFT + scale:.0f} 6V{height - 28}" stroke="black" stroke-dasharray="3"/>',
        f'<text x="{LEFT + scale:.0f}" y="{height - 12}" text-anchor="middle">the peer</text>',
    ]
    size = f'width="{LEFT + WIDTH + 60}" height="{height}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, *parts, "</svg>", ""])


if __name__ == "__main__":
    rows = ROW.findall((DOCS / "performance.md").read_text())
    (DOCS / "images" / "speed.svg").write_text(chart(rows))
