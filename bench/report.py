#!/usr/bin/env python3
"""Prints the benchmarks' ratios, worst first, beside their targets.

A ratio is the fastest peer's time over plait's. The exit status is 1 if a result was wrong.
"""

import argparse
import sys
from collections import defaultdict

from rows import geometric_mean, read_cases

COPY_TABLES = ("copy", "add", "irregular", "drawn")
LARGE_BYTES = 32e6  # beyond the caches
MOST_MEMCPYS = 1.5


def target(setting, table, contestant):
    """The least ratio for every case, and for their geometric mean; None if there is none."""
    if contestant == "started":
        return (1, 1.3) if setting == "shared" else None
    if table in COPY_TABLES:
        if setting != "shared":
            return (1, 1.5)
        return {"own-arrays": (2, 5), "stand-in": (2, 3.5)}.get(contestant, (2, 4))
    if setting != "shared":
        return None
    others = {"collective": (1, 2), "map": (1, 2.5), "map-create": (0.5, 1), "linalg": (1.1, 1.6)}
    return others.get(table)


def plait_times(case):
    return [(c, t) for c, t in case.figures["seconds"].items() if case.roles[c] == "plait"]


def peer_ratios(cases):
    groups = defaultdict(list)
    for case in cases:
        if case.table == "equal":  # judged by memcpy alone
            continue
        for contestant, seconds in plait_times(case):
            # Of the peers, only COSTA has a buffered form to set against a started copy.
            among = {"COSTA"} if contestant == "started" and case.table in COPY_TABLES else None
            peer = case.fastest("peer", among)
            if peer:
                line = f"{case.name}: {1e3 * seconds:.4g} ms, {peer[1]} {1e3 * peer[0]:.4g} ms"
                groups[case.setting, case.table, contestant].append((peer[0] / seconds, line))
    return {key: sorted(ratios) for key, ratios in groups.items()}


def print_cases(groups, shown):
    for key, ratios in groups.items():
        least = (target(*key) or (0,))[0]
        print("\n" + ", ".join(key))
        for ratio, line in ratios[:shown]:
            print(f"  {ratio:7.2f}x {'!' if ratio < least else ' '} {line}")


def print_summary(groups):
    def shortfall(key):
        least, mean = target(*key) or (1e-9, 1e-9)
        ratios = [ratio for ratio, _ in groups[key]]
        return min(ratios[0] / least, geometric_mean(ratios) / mean)

    print(f"\n{'Summary':36} cases   worst target    mean target")
    for key in sorted(groups, key=shortfall):
        ratios = [ratio for ratio, _ in groups[key]]
        least, mean = (f"{goal:g}x" for goal in target(*key)) if target(*key) else ("-", "-")
        print(
            f"{', '.join(key):36} {len(ratios):5} {ratios[0]:6.2f}x {least:>6}"
            f" {geometric_mean(ratios):6.2f}x {mean:>6}  {'MISSED' if shortfall(key) < 1 else ''}"
        )


def print_worst(title, lines, shown):
    if lines:
        print("\n" + title)
        for _, line in sorted(lines, reverse=True)[:shown]:
            print("  " + line)


def limit_lines(cases):
    for case in cases:
        memcpy = case.seconds("memcpy")
        if memcpy and case.setting == "shared" and case.size >= LARGE_BYTES:
            for contestant in ("one-shot", "own-arrays"):
                if case.seconds(contestant):
                    ratio = case.seconds(contestant) / memcpy
                    mark = "!" if ratio > MOST_MEMCPYS else " "
                    yield ratio, f"{ratio:7.2f} {mark} {contestant:10} {case.table}/{case.name}"


def cost_lines(cases):
    for case in cases:
        planning = case.figures["set-up"].get("plan")
        if planning and case.seconds("one-shot") and "scratch" in case.figures:
            yield planning, (
                f"{1e3 * planning:9.3f} {1e3 * case.figures['first']['one-shot']:9.3f}"
                f" {1e3 * case.seconds('one-shot'):9.3f} {case.figures['scratch']['plan'] / 1e6:7.2f}"
                f" {case.figures['memory']['one-shot'] / 1e6:7.2f}"
                f"  {case.setting}, {case.table}/{case.name}"
            )


def print_growth(cases):
    by_name = {(case.setting, case.name): case for case in cases if case.table == "growth"}
    for (setting, name), small in by_name.items():
        large = by_name.get((setting, name + "0")) if name.endswith("@1") else None
        if not large:
            continue
        print(f"\nGrowth from {small.size / 1e6:.0f} to {large.size / 1e6:.0f} MB: {name[:-3]}")
        for contestant in small.figures["seconds"]:
            if large.seconds(contestant):
                rates = [1e3 * c.seconds(contestant) / (c.size / 1e9) for c in (small, large)]
                print(f"  {contestant:12} {rates[0]:8.1f} to {rates[1]:8.1f} ms per GB")
        for title, metric, scale, unit in (
            ("planning", "set-up", 1e3, "ms"),
            ("scratch", "scratch", 1e-6, "MB"),
        ):
            both = [c.figures[metric].get("plan") for c in (small, large)]
            if None not in both:
                print(f"  {title:12} {scale * both[0]:8.3f} to {scale * both[1]:8.3f} {unit}")


def note_lines(cases):
    for case in cases:
        for metric, values in case.figures.items():
            if metric not in ("seconds", "set-up", "first", "memory", "scratch", "wrong"):
                for contestant, value in values.items():
                    yield -value, (
                        f"{value:9.3g} {metric}: {case.setting}, {case.table}/{case.name},"
                        f" {contestant}"
                    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="+", help="files written with --rows")
    parser.add_argument("--worst", type=int, metavar="N", help="show only N cases in each list")
    arguments = parser.parse_args()
    cases = read_cases(arguments.rows)
    groups = peer_ratios(cases)

    print_cases(groups, arguments.worst)
    print_worst(
        f"Large copies, in memcpys of a rank's share (at most {MOST_MEMCPYS})",
        list(limit_lines(cases)),
        arguments.worst,
    )
    print_worst(
        "Planning, first call and later calls in ms; scratch and measured growth in MB",
        list(cost_lines(cases)),
        arguments.worst,
    )
    print_growth(cases)
    print_worst("Other figures", list(note_lines(cases)), None)
    print_summary(groups)

    wrong = [(case, contestant) for case in cases for contestant in case.figures["wrong"]]
    for case, contestant in wrong:
        print(f"WRONG RESULT: {contestant} in {case.setting}, {case.table}/{case.name}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
