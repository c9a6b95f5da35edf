"""What a benchmark is, and how its rounds are taken."""

import re
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from programs import Failure

Readings = dict[str, float]
Probe = Callable[[], Readings]
"""Measures once. Rows that name the same probe share its readings."""


@dataclass(frozen=True)
class Figure:
    probe: Probe
    key: str
    scale: float = 1


@dataclass(frozen=True)
class Target:
    bound: float
    is_ceiling: bool

    def is_met_by(self, ratio: float) -> bool:
        return ratio <= self.bound if self.is_ceiling else ratio >= self.bound


def at_most(bound: float) -> Target:
    return Target(bound, True)


def at_least(bound: float) -> Target:
    return Target(bound, False)


@dataclass(frozen=True)
class Row:
    """Our figure, as a ratio to a peer's.

    Keys may hold {}, which stands for any word. The row then shows the word with the highest ratio.
    """

    name: str
    work: str
    peer: str
    unit: str
    ours: Figure
    theirs: Figure
    target: Target | None = None


@dataclass(frozen=True)
class Benchmark:
    name: str
    rows: Sequence[Row] = ()
    rounds: int = 5
    further: Sequence[Callable[[], None]] = ()
    """Each prints a table of its own."""
    headings: tuple[str, str, str, str] = ("Work", "Peer", "softdpa", "The peer")


@dataclass
class Result:
    """A figure of each kind for each round."""

    row: Row
    case: str = ""
    ours: list[float] = field(default_factory=list)
    theirs: list[float] = field(default_factory=list)

    def ratios(self) -> list[float]:
        return [ours / theirs for ours, theirs in zip(self.ours, self.theirs)]


def take_rounds(name: str, probes: list[Probe], rounds: int) -> dict[Probe, list[Readings]]:
    """Leaves out a probe that fails. The order turns round each time, so none is always first."""
    taken: dict[Probe, list[Readings]] = {probe: [] for probe in probes}
    for turn in range(rounds):
        if sys.stderr.isatty():
            print(f"{name}: round {turn + 1} of {rounds}\033[K", end="\r", file=sys.stderr)
        for probe in list(taken)[:: -1 if turn % 2 else 1]:
            try:
                taken[probe].append(probe())
            except Failure as failure:
                print(f"{name}: {failure}", file=sys.stderr)
                del taken[probe]
    if sys.stderr.isatty():
        print("\033[K", end="", file=sys.stderr)
    return taken


def result_of(row: Row, taken: dict[Probe, list[Readings]]) -> Result:
    if row.ours.probe not in taken or row.theirs.probe not in taken:
        return Result(row)

    def series(figure: Figure, case: str) -> list[float]:
        return [figure.scale * each[figure.key.format(case)] for each in taken[figure.probe]]

    pattern = re.escape(row.ours.key).replace(r"\{\}", r"(\w+)")
    matches = (re.fullmatch(pattern, key) for key in taken[row.ours.probe][0])
    cases = ["".join(match.groups()) for match in matches if match]
    results = (Result(row, case, series(row.ours, case), series(row.theirs, case))
               for case in cases)
    return max(results, key=lambda result: statistics.median(result.ratios()))


def measure(name: str, rows: Sequence[Row], rounds: int) -> list[Result]:
    probes = [figure.probe for row in rows for figure in (row.ours, row.theirs)]
    taken = take_rounds(name, probes, rounds)
    return [result_of(row, taken) for row in rows]
