#!/usr/bin/env python3
"""Draws one table of the benchmarks' rows as an SVG chart, on standard output.

Each case has a bar for each of plait's interfaces: the fastest peer's time over its own.
"""

import argparse
import math
import sys
from xml.sax.saxutils import escape

from rows import read_cases

COLOURS = ("#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#d55e00")
WIDTH, LABELS, MARGIN, TOP, BAR, GAP = 860, 250, 50, 70, 11, 10


def text(x, y, words, anchor="start", size=12):
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">'
        f"{escape(words)}</text>"
    )


def box(x, y, width, height, colour):
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'
    )


def draw(speedups, contestants):
    """The axis is logarithmic, and bars start at 1x, so that a loss points to the left."""
    values = [value for bars in speedups.values() for value in bars.values()]
    low = min(0, math.floor(math.log2(min(values))))
    high = max(1, math.ceil(math.log2(max(values))))
    step = BAR * len(contestants) + GAP
    bottom = TOP + step * len(speedups)

    def x_of(speedup):
        return LABELS + (WIDTH - LABELS - MARGIN) * (math.log2(speedup) - low) / (high - low)

    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}"'
        ' font-family="sans-serif" fill="#222">'
    )
    yield box(0, 0, WIDTH, bottom + 30, "white")
    yield text(LABELS, 24, "How many times faster than the fastest peer", size=15)
    for i, contestant in enumerate(contestants):
        yield box(LABELS + 95 * i, 38, BAR, BAR, COLOURS[i])
        yield text(LABELS + 95 * i + BAR + 5, 48, contestant)
    for power in range(low, high + 1):
        yield box(x_of(2**power), TOP - 5, 1, bottom - TOP + 5, "#ddd" if power else "#222")
        yield text(x_of(2**power), bottom + 16, f"{2**power:g}x", "middle")

    for row, (name, bars) in enumerate(speedups.items()):
        yield text(LABELS - 10, TOP + step * (row + 0.5), name, "end")
        for i, contestant in enumerate(contestants):
            if contestant in bars:
                y = TOP + step * row + BAR * i
                left, right = sorted((x_of(1), x_of(bars[contestant])))
                yield box(left, y, right - left, BAR - 1, COLOURS[i])
                yield text(right + 4, y + BAR - 2, f"{bars[contestant]:.1f}", size=10)
    yield "</svg>"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="+", help="files written with --rows")
    parser.add_argument("--table", default="copy")
    parser.add_argument("--setting", default="shared")
    parser.add_argument("--contestants", default="one-shot,own-arrays,stand-in")
    arguments = parser.parse_args()
    contestants = arguments.contestants.split(",")
    if len(contestants) > len(COLOURS):
        parser.error(f"at most {len(COLOURS)} contestants fit")

    speedups = {}
    for case in read_cases(arguments.rows):
        peer = case.fastest("peer")
        if peer and (case.setting, case.table) == (arguments.setting, arguments.table):
            speedups[case.name] = {
                c: peer[0] / case.seconds(c) for c in contestants if case.seconds(c)
            }
    if not any(speedups.values()):
        sys.exit("chart.py: the rows have no such case with both plait and a peer")
    print("\n".join(draw(speedups, contestants)))


if __name__ == "__main__":
    main()
