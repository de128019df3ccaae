#!/usr/bin/env python3
"""Prints the benchmarks' figures, worst first, beside their targets.

The exit status is 1 if a result was wrong, save a peer's.
"""

import argparse
import sys

from goals import SECTIONS, Outcome, outcomes
from rows import Case, read_cases, report_wrong_results

TIMINGS = ("seconds", "set-up", "first", "memory", "scratch", "wrong", "hidden", "messages")


def print_cases(outcome: Outcome, shown: int | None) -> None:
    goal = outcome.goal
    print(f"\n{goal.work} ({goal.setting}, {goal.contestant})")
    for value, line in outcome.figures[:shown]:
        mark = "!" if goal.target and not goal.meets(value, goal.target[0]) else " "
        print(f"  {goal.show(value):>7} {mark} {line}")


def print_summary(section: str, found: list[Outcome]) -> None:
    print(f"\n{section:44} cases   worst target    mean target")
    for each in found:
        show = each.goal.show
        worst, mean = map(show, each.goal.target) if each.goal.target else ("-", "-")
        print(
            f"{each.goal.work:44} {len(each.figures):5} {show(each.worst):>7} {worst:>6}"
            f" {show(each.mean):>7} {mean:>6}  {'MISSED' if each.missed else ''}"
        )


def print_growth(cases: list[Case]) -> None:
    by_name = {(case.setting, case.name): case for case in cases if case.table == "growth"}
    for (setting, name), small in by_name.items():
        large = by_name.get((setting, name + "0")) if name.endswith("@1") else None
        if not large:
            continue
        print(f"\nGrowth from {small.size / 1e6:.0f} to {large.size / 1e6:.0f} MB: {name[:-3]}")
        for contestant in small.figures["seconds"].keys() & large.figures["seconds"].keys():
            rates = [1e12 * c.figures["seconds"][contestant] / c.size for c in (small, large)]
            print(f"  {contestant:12} {rates[0]:8.1f} to {rates[1]:8.1f} ms per GB")
        for title, metric, scale, unit in (
            ("planning", "set-up", 1e3, "ms"),
            ("scratch", "scratch", 1e-6, "MB"),
        ):
            both = [scale * c.figures[metric].get("plan", 0) for c in (small, large)]
            print(f"  {title:12} {both[0]:8.3f} to {both[1]:8.3f} {unit}")


def print_notes(cases: list[Case]) -> None:
    print()
    for case in cases:
        for metric, values in case.figures.items():
            for contestant, value in values.items() if metric not in TIMINGS else ():
                print(f"{value:9.3g} {metric}: {case.setting}, {case.name}, {contestant}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="+", help="files written with --rows")
    parser.add_argument("--worst", type=int, metavar="N", help="show only N cases in each list")
    arguments = parser.parse_args()
    cases = read_cases(arguments.rows)
    sections = {name: outcomes(goals, cases) for name, goals in SECTIONS.items()}

    for found in sections.values():
        for each in found:
            print_cases(each, arguments.worst)
    print_growth(cases)
    print_notes(cases)
    for name, found in sections.items():
        if found:
            print_summary(name, found)

    return 0 if report_wrong_results(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
