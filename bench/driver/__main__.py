"""Measures softdpa beside its peers, and prints Markdown. See docs/performance.md."""

import argparse
import os
import sys
from dataclasses import replace

import catalogue
import table
from model import Benchmark, measure
from programs import Failure

INSIDE = "SOFTDPA_BENCH_INSIDE"


def parse_arguments() -> tuple[argparse.Namespace, list[Benchmark]]:
    known = {benchmark.name: benchmark for benchmark in catalogue.ALL}
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, epilog=(
        "With no name it prints the main table. The exit status is 1 if something did not run; a "
        "missed target does not change it."))
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"all the rows and further tables of: {', '.join(known)}")
    parser.add_argument("--rows", metavar="ROW,...", help="only these rows")
    parser.add_argument("--rounds", type=int, metavar="N", help="in place of each benchmark's own")
    parser.add_argument("--list", action="store_true", help="name the rows, and measure nothing")
    arguments = parser.parse_intermixed_args()
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    for name in set(arguments.names) - set(known):
        parser.error(f"there is no benchmark '{name}'; there are: {', '.join(known)}")

    chosen = [known[name] for name in arguments.names]
    if arguments.rows is not None:
        wanted = {name.strip() for name in arguments.rows.split(",")}
        chosen = chosen or list(catalogue.ALL)
        for index, benchmark in enumerate(chosen):
            rows = [row for row in benchmark.rows if row.name in wanted]
            wanted -= {row.name for row in rows}
            chosen[index] = replace(benchmark, rows=rows, further=())
        for name in wanted:
            parser.error(f"there is no row '{name}'; --list names those of a benchmark")
    return arguments, chosen or [
        replace(benchmark, rows=[row for row in benchmark.rows if row.target], further=())
        for benchmark in catalogue.MAIN]


def run(benchmarks: list[Benchmark], rounds: int | None) -> bool:
    """Returns whether everything ran. Neighbours with the same headings share a table."""
    all_ran = True
    with_target = any(row.target for benchmark in benchmarks for row in benchmark.rows)
    headings = None
    gap = ""
    for benchmark in benchmarks:
        if benchmark.rows and benchmark.headings != headings:
            headings = benchmark.headings
            print(end=gap)
            table.print_head(headings[:2],
                             [*headings[2:], "Ratio (range)", *["Target", "Met"] * with_target])
            gap = "\n"
        for result in measure(benchmark.name, benchmark.rows, rounds or benchmark.rounds):
            table.print_result(result, with_target)
            all_ran &= bool(result.ours)
        for print_table in benchmark.further:
            print(end=gap)
            headings, gap = None, "\n"
            try:
                print_table()
            except Failure as failure:
                print(f"{benchmark.name}: {failure}", file=sys.stderr)
                all_ran = False
    return all_ran


def main() -> int:
    arguments, benchmarks = parse_arguments()
    if arguments.list:
        for benchmark in benchmarks:
            for row in benchmark.rows:
                print(f"{benchmark.name:12}{row.name:23}{row.work.format('any')}; {row.peer}")
        return 0
    # The servers of the peers listen on every address, so they get a network of their own.
    if os.environ.pop(INSIDE, None) is None:
        os.execvp("bwrap", ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent",
                            "--setenv", INSIDE, "1", *sys.orig_argv])
    return 0 if run(benchmarks, arguments.rounds) else 1


if __name__ == "__main__":
    sys.exit(main())
