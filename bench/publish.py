#!/usr/bin/env python3
"""Writes the benchmarks' figures into the README and the performance page, and draws its chart.

A table stands between the comments <!-- figures: NAME --> and <!-- end -->.
"""

import argparse
import re
from pathlib import Path

from chart import chart
from goals import ONE_HOST, SECTIONS, TWO_HOSTS, Goal, outcomes
from rows import Case, read_cases, report_wrong_results

SOURCE = Path(__file__).resolve().parent.parent
TABLE = re.compile(r"(<!-- figures: ([a-z-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def markdown(heading: list[str], rows: list[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n"


def section(goals: list[Goal], cases: list[Case]) -> str:
    rows = []
    for each in outcomes(goals, cases):
        show = each.goal.show
        target = ", ".join(map(show, each.goal.target)) if each.goal.target else "-"
        figures = [str(len(each.figures)), show(each.worst), show(each.mean)]
        verdict = target + (" (missed)" if each.missed else "")
        rows.append([each.goal.work, each.goal.against or "-", *figures, verdict])
    return markdown(["Work", "Against", "Cases", "Worst", "Mean", "Target"], rows)


def headline(cases: list[Case]) -> str:
    rows = [
        [place, each.goal.work, each.goal.against, f"{each.mean:.2f}x", f"{each.worst:.2f}x"]
        for place, goals in (("One host", ONE_HOST), ("Two hosts", TWO_HOSTS))
        for each in outcomes((goal for goal in goals if goal.headline), cases)
    ]
    return markdown(["Where", "Work", "Against", "Mean", "Worst"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="+", help="files written with --rows")
    cases = read_cases(parser.parse_args().rows)
    if not report_wrong_results(cases):
        parser.error("the rows have a wrong result of plait's")
    tables = {name: section(goals, cases) for name, goals in SECTIONS.items()}
    tables["headline"] = headline(cases)
    for page in (SOURCE / "README.md", SOURCE / "docs/performance.md"):
        text = page.read_text(encoding="utf-8")
        page.write_text(TABLE.sub(lambda m: m[1] + tables[m[2]] + m[3], text), encoding="utf-8")
    (SOURCE / "docs/speed.svg").write_text(chart(cases), encoding="utf-8")


if __name__ == "__main__":
    main()
