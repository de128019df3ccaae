"""Reads the rows that the benchmarks write with --rows."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field


@dataclass
class Case:
    setting: str
    table: str
    name: str
    size: float
    roles: dict[str, str] = field(default_factory=dict)  # of each contestant
    # By metric, and then by contestant.
    figures: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))

    def seconds(self, contestant: str) -> float | None:
        return self.figures["seconds"].get(contestant)

    def fastest(self, role: str, among: Collection[str] = ()) -> tuple[float, str] | None:
        """The time and name of the best contestant in a role."""
        times = self.figures["seconds"].items()
        return min(
            ((t, c) for c, t in times if self.roles[c] == role and (not among or c in among)),
            default=None,
        )


def read_cases(paths: Iterable[str]) -> list[Case]:
    """Where a figure was measured twice, the later one holds."""
    cases: dict[tuple[str, str, str], Case] = {}
    for path in paths:
        with open(path, encoding="utf-8") as rows:
            for row in rows:
                setting, table, name, size, contestant, role, metric, value = row.split("\t")
                key = (setting, table, name)
                case = cases.setdefault(key, Case(*key, float(size)))
                case.roles.setdefault(contestant, role)
                case.figures[metric][contestant] = float(value)
                if metric == "seconds":
                    case.figures["wrong"].pop(contestant, None)
                elif metric == "wrong":
                    case.figures["seconds"].pop(contestant, None)
    return list(cases.values())


def report_wrong_results(cases: Iterable[Case]) -> bool:
    """Names each. Returns whether all are of peers, which then have no part in a ratio."""
    only_peers = True
    for case in cases:
        for contestant in case.figures["wrong"]:
            is_peer = case.roles[contestant] == "peer"
            only_peers &= is_peer
            title = "Left out, for its wrong result" if is_peer else "WRONG RESULT"
            print(f"{title}: {contestant} in {case.setting}, {case.table}/{case.name}")
    return only_peers


def geometric_mean(values: Collection[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))
