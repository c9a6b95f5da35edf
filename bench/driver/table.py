"""Results as Markdown."""

import math
from collections.abc import Sequence
from statistics import median

from model import Result


def number(value: float) -> str:
    """With three digits that count, or all of those before the point."""
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{max(decimals, 0)}f}"


def print_line(cells: Sequence[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_head(words: Sequence[str], figures: Sequence[str]) -> None:
    print_line([*words, *figures])
    print("|" + "---|" * len(words) + "--:|" * len(figures))


def print_result(result: Result, with_target: bool) -> None:
    row, ratios = result.row, result.ratios()
    cells = [row.work.format(result.case), row.peer]
    if ratios:
        cells += [f"{number(median(each))} {row.unit}" for each in (result.ours, result.theirs)]
        spread = f" ({number(min(ratios))} to {number(max(ratios))})" if len(ratios) > 1 else ""
        cells += [number(median(ratios)) + spread]
    else:
        cells += ["", "", "did not run"]
    if row.target:
        cells += [f"{'≤' if row.target.is_ceiling else '≥'} {row.target.bound:g}"]
        cells += ["yes" if ratios and row.target.is_met_by(median(ratios)) else "**no**"]
    elif with_target:
        cells += ["", ""]
    print_line(cells)
