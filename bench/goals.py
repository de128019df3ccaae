"""What the benchmarks are judged by. The report and the manual's tables both come from here."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from rows import Case, geometric_mean


@dataclass(frozen=True)
class Goal:
    work: str
    against: str
    tables: str  # separated by commas
    contestant: str = "one-shot"  # or several, of which each table has one
    setting: str = "shared"
    # "ratio" is the fastest peer's time over plait's, and "limit" plait's over the hardware's.
    # "messages" is that peer's count over plait's.
    measure: Literal["ratio", "limit", "hidden", "messages"] = "ratio"
    target: tuple[float, float] | None = None  # for the worst case, and for the mean
    sizes: tuple[float, float] = (0, math.inf)
    peers: tuple[str, ...] = ()  # unless empty, the only ones that count
    cases: str = ""  # unless empty, a pattern that their names must start with
    headline: bool = False  # the README repeats it

    def figure(self, case: Case) -> tuple[float, str] | None:
        """A case's figure and the times behind it, if the case counts."""
        seconds = next(filter(None, map(case.seconds, self.contestant.split(","))), None)
        if (
            seconds is None
            or case.setting != self.setting
            or case.table not in self.tables.split(",")
            or not self.sizes[0] <= case.size < self.sizes[1]
            or not re.match(self.cases, case.name)
        ):
            return None
        line = f"{case.table}/{case.name}: {1e3 * seconds:.4g} ms"
        if self.measure == "hidden":
            return case.figures["hidden"][self.contestant], line
        other = case.fastest("limit" if self.measure == "limit" else "peer", self.peers)
        if other is None:
            return None
        if self.measure == "messages":
            ours, theirs = (case.figures["messages"][name] for name in (self.contestant, other[1]))
            return theirs / ours, f"{case.table}/{case.name}: {ours:.0f}, {other[1]} {theirs:.0f}"
        value = other[0] / seconds if self.measure == "ratio" else seconds / other[0]
        return value, f"{line}, {other[1]} {1e3 * other[0]:.4g} ms"

    def meets(self, value: float, target: float) -> bool:
        return value <= target if self.measure == "limit" else value >= target

    def show(self, value: float) -> str:
        return f"{value:.0%}" if self.measure == "hidden" else f"{value:.3g}"


@dataclass(frozen=True)
class Outcome:
    goal: Goal
    figures: list[tuple[float, str]]  # the worst first

    @property
    def worst(self) -> float:
        return self.figures[0][0]

    @property
    def mean(self) -> float:
        values = [value for value, _ in self.figures]
        if self.goal.measure == "hidden":
            return sum(values) / len(values)
        return geometric_mean(values)

    @property
    def missed(self) -> bool:
        goal = self.goal
        return goal.target is not None and not (
            goal.meets(self.worst, goal.target[0]) and goal.meets(self.mean, goal.target[1])
        )


def outcomes(goals: Iterable[Goal], cases: list[Case]) -> list[Outcome]:
    """Of those goals for which there are rows."""
    found = []
    for goal in goals:
        figures = [figure for case in cases if (figure := goal.figure(case))]
        if figures:
            found.append(Outcome(goal, sorted(figures, reverse=goal.measure == "limit")))
    return found


PEERS = "ScaLAPACK, MKL, COSTA"
EIGENSOLVERS = tuple(f"p{kind}{end}" for kind in ("dsyev", "zheev") for end in "drx")
SCALAPACK = ("ScaLAPACK", "p?gemr2d", "p?trmr2d", "p?geadd", "p?tradd", "p?tran", "p?tranu")
SMALL_CALLS = "Small copies, and levels 1 and 2 at n = 400"
COPIES = "copy,add,irregular"
FAST_LINK = "hosts-10gbit"
SLOW_LINK = "hosts-2gbit"
LARGE = (1e7, math.inf)

# fmt: off
ONE_HOST = [
    Goal("Copies and transposes, on your memory", PEERS, "copy", target=(2, 4), headline=True),
    Goal("The same on plait's memory", PEERS, "copy", "own-arrays", target=(2, 5), headline=True),
    Goal("The same through the stand-in", PEERS, "copy", "stand-in", target=(2, 3.5)),
    Goal("The same as a plan", PEERS, "copy", "plan", target=(2, 4)),
    Goal("The same as a batch", PEERS, "copy", "batch", target=(2, 4)),
    Goal("The same, started", "COSTA", "copy", "started", target=(1, 1.3), peers=("COSTA",)),
    Goal("The same without shared memory", PEERS, "copy", setting="mpi", target=(1, 1.5)),
    Goal("The same on one rank with 2 threads", "COSTA", "copy", setting="threads", target=(2, 2.5),
         peers=("COSTA",)),
    Goal("Scaled and transposed adds", PEERS, "add", target=(2, 4)),
    Goal("Uneven slabs and tiles", "COSTA", "irregular", target=(2, 4)),
    Goal(SMALL_CALLS, "ScaLAPACK", "small,linalg-small", "one-shot,plait", target=(0.5, 1.8),
         peers=SCALAPACK),
    Goal("Only the copies, of 1 to 50 kB", PEERS, "small"),
    Goal("Only dot and norm", "ScaLAPACK", "linalg-small", "plait", cases="dot|nrm2"),
    Goal("Only gemv, symv and ger", "ScaLAPACK", "linalg-small", "plait", target=(1, 1),
         cases="ge|symv"),
    Goal("Drawn shapes under 100 kB", PEERS, "drawn", target=(0.5, 1.8), sizes=(0, 1e5)),
    Goal("Drawn shapes from 100 kB", PEERS, "drawn", target=(2, 4), sizes=(1e5, math.inf)),
    Goal("Multivector collectives, on your memory", "MPI's", "collective", target=(1, 2)),
    Goal("The same on plait's memory", "MPI's", "collective", "own-arrays", target=(2, 4)),
    Goal("Index maps", "PetscSF", "map", target=(1, 2.5), headline=True),
    Goal("The same on plait's memory", "PetscSF", "map", "own-arrays"),
    Goal("The same as a plan", "PetscSF", "map", "plan"),
    Goal("The same, started", "PetscSF", "map", "started", target=(1, 1.3)),
    Goal("Making a map", "PetscSF", "map-create", target=(0.5, 1)),
    Goal("Particles: a new map, one scatter", "`MPI_Alltoallv`", "particles", target=(1, 1.3)),
    Goal("An all-to-all with limits", "`MPI_Alltoallv`", "alltoall-up-to"),
    Goal("Assembly", "PETSc", "assembly", "one-flush", target=(1, 1), peers=("PETSc",)),
    Goal("3D pencils", "`MPI_Alltoallw`, FFTW", "pencils", "plan", target=(1.3, 2.5),
         headline=True),
    Goal("The same on plait's memory", "`MPI_Alltoallw`, FFTW", "pencils", "own-arrays",
         target=(1.3, 2.5)),
    Goal("Ghost cells", "`MPI_Sendrecv`, DMDA", "ghosts", "plan", target=(1.3, 2.5)),
    Goal("A whole 3D FFT", "FFTW-MPI", "fft", "plait", target=(1.3, 1.3)),
    Goal("gemm, Cholesky, LU and QR", "ScaLAPACK", "linalg", "plait", target=(1.1, 1.6),
         headline=True),
    Goal("Unblocked algorithms; Q times a column", "ScaLAPACK", "linalg-unblocked", "plait",
         target=(1, 1)),
    Goal("Other linear algebra", "ScaLAPACK", "linalg-more", "plait"),
    Goal("Eigenproblems and the SVD", "ScaLAPACK, ELPA", "spectral", "plait", target=(1.15, 1.5),
         headline=True),
    Goal("The lowest tenth of a spectrum", "ScaLAPACK", "spectral-tenth", "plait", target=(2, 2),
         peers=EIGENSOLVERS),
    Goal("The same", "ELPA", "spectral-tenth", "plait", peers=("ELPA1", "ELPA2")),
    Goal("The stand-in's linear algebra", "ScaLAPACK", "stand-in", "stand-in", target=(1, 1)),
    Goal("Saving and loading 100 MB", "MPI-IO's darray", "save,load,write", "plait",
         target=(1.2, 3)),
    Goal("A plan of 1 MB from Fortran", "C", "binding", "Fortran", target=(0.95, 0.95)),
    Goal("A plan of 1 MB from Python", "C", "binding", "Python", target=(0.95, 0.95)),
]

TWO_HOSTS = [
    Goal("Copies and transposes", PEERS, COPIES, setting=FAST_LINK, target=(1.05, 1.6),
         headline=True),
    Goal(SMALL_CALLS, "ScaLAPACK", "small,linalg-small", "one-shot,plait", FAST_LINK,
         target=(0.9, 1.4), peers=SCALAPACK),
    Goal("Only the copies, of 1 to 50 kB", PEERS, "small", setting=FAST_LINK),
    Goal("Only dot, norm, gemv, symv and ger", "ScaLAPACK", "linalg-small", "plait", FAST_LINK),
    Goal("Unblocked algorithms; Q times a column", "ScaLAPACK", "linalg-unblocked", "plait",
         FAST_LINK),
    Goal("gemm, Cholesky, LU and QR", "ScaLAPACK", "linalg", "plait", FAST_LINK, target=(1, 1.6),
         headline=True),
    Goal("The same, in messages instead of time", "ScaLAPACK", "linalg", "plait", FAST_LINK,
         "messages", (1, 1)),
    Goal("The same with look-ahead", "plait without", "linalg-look-ahead", "plait", FAST_LINK),
    Goal("The same at 2 Gbit/s", "plait without", "linalg-look-ahead", "plait", SLOW_LINK),
    Goal("Eigenproblems and the SVD", "ScaLAPACK, ELPA", "spectral,spectral-tenth", "plait",
         FAST_LINK, target=(1, 1), headline=True),
    Goal("Index maps", "PetscSF", "map", setting=FAST_LINK),
    Goal("3D pencils and ghost cells", "`MPI_Alltoallw`, FFTW, `MPI_Sendrecv`, DMDA",
         "pencils,ghosts", "plan", FAST_LINK, target=(1, 1)),
]

LIMITS = [
    Goal("Copies of 10 MB and more, at 10 Gbit/s", "`MPI_Sendrecv`", COPIES, setting=FAST_LINK,
         measure="limit", target=(1.1, 1.05), sizes=LARGE),
    Goal("The same at 2 Gbit/s", "`MPI_Sendrecv`", COPIES, setting=SLOW_LINK, measure="limit",
         target=(1.1, 1.05), sizes=LARGE),
    Goal("Copies of 10 MB and more, on one host", "`memcpy`", "copy", measure="limit", sizes=LARGE),
    Goal("The same on plait's memory", "`memcpy`", "copy", "own-arrays", measure="limit",
         sizes=LARGE),
    Goal("The same on one rank with 2 threads", "`memcpy` on 2 threads", "copy", setting="threads",
         measure="limit", sizes=LARGE),
    Goal("Blocks of 1 to 11 entries, 200 MB", "`memcpy`", "fine", measure="limit", target=(3, 1.6)),
]

OVERLAP = [
    Goal("With no call from the program", "", "overlap", "without-test", SLOW_LINK, "hidden",
         (0.7, 0.7), LARGE),
    Goal("With `plait_test`", "", "overlap", "with-test", SLOW_LINK, "hidden", (0.75, 0.75), LARGE),
    Goal("Bare MPI messages, with nothing to pack", "", "overlap", "bare-messages", SLOW_LINK,
         "hidden", sizes=LARGE),
]
# fmt: on

SECTIONS = {"one-host": ONE_HOST, "two-hosts": TWO_HOSTS, "limits": LIMITS, "overlap": OVERLAP}
