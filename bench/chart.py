"""Draws the copies on one host as an SVG chart.

Each case has a bar for each of plait's interfaces: the fastest peer's time over its own.
"""

import math
from collections.abc import Iterator
from xml.sax.saxutils import escape

from rows import Case

CONTESTANTS = ("one-shot", "own-arrays", "stand-in")
COLOURS = ("#0072b2", "#009e73", "#e69f00")
WIDTH, LABELS, MARGIN, TOP, BAR, GAP = 860, 250, 50, 70, 11, 10


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">'
        f"{escape(words)}</text>"
    )


def box(x: float, y: float, width: float, height: int, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(speedups: dict[str, dict[str, float]]) -> Iterator[str]:
    """The axis is logarithmic, and bars start at 1x, so that a loss points to the left."""
    values = [value for bars in speedups.values() for value in bars.values()]
    low = min(0, math.floor(math.log2(min(values))))
    high = max(1, math.ceil(math.log2(max(values))))
    step = BAR * len(CONTESTANTS) + GAP
    bottom = TOP + step * len(speedups)

    def x_of(speedup: float) -> float:
        return LABELS + (WIDTH - LABELS - MARGIN) * (math.log2(speedup) - low) / (high - low)

    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}"'
        ' font-family="sans-serif" fill="#222">'
    )
    yield box(0, 0, WIDTH, bottom + 30, "white")
    yield text(LABELS, 24, "How many times faster than the fastest peer", size=15)
    for i, contestant in enumerate(CONTESTANTS):
        yield box(LABELS + 95 * i, 38, BAR, BAR, COLOURS[i])
        yield text(LABELS + 95 * i + BAR + 5, 48, contestant)
    for power in range(low, high + 1):
        yield box(x_of(2**power), TOP - 5, 1, bottom - TOP + 5, "#ddd" if power else "#222")
        yield text(x_of(2**power), bottom + 16, f"{2**power:g}x", "middle")

    for row, (name, bars) in enumerate(speedups.items()):
        yield text(LABELS - 10, TOP + step * (row + 0.5), name, "end")
        for i, contestant in enumerate(CONTESTANTS):
            if contestant in bars:
                y = TOP + step * row + BAR * i
                left, right = sorted((x_of(1), x_of(bars[contestant])))
                yield box(left, y, right - left, BAR - 1, COLOURS[i])
                yield text(right + 4, y + BAR - 2, f"{bars[contestant]:.1f}", size=10)
    yield "</svg>"


def chart(cases: list[Case]) -> str:
    speedups = {
        case.name: {c: peer[0] / seconds for c in CONTESTANTS if (seconds := case.seconds(c))}
        for case in cases
        if (case.setting, case.table) == ("shared", "copy") and (peer := case.fastest("peer"))
    }
    return "\n".join(draw(speedups)) + "\n"
