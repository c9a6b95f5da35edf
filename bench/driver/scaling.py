"""What one of a thing costs among the usual number of them, and among ten times as many."""

from collections.abc import Callable
from functools import partial

import dpa
import simulator
from model import Benchmark, Figure, Readings, Row, at_most
from nic import IDLE_QPS
from programs import BUILT, PREFIX, output_of, readings_of, show

SCALING_BENCH = BUILT / "scaling/scaling_bench"
ETHERNET_BENCH = BUILT / "ethernet/ethernet_bench"
HEADINGS = ("Cost", "Among", "Ten times as many", "The usual number")

# A cost that grew with the number would give 10. Caches alone can give 2.
ALLOWANCE = at_most(2.5)


def rows_of(name: str, things: str, usual: int, probe: Callable[[int], Readings],
            **costs: tuple[str, str]) -> list[Row]:
    """Each cost is a key of the probe's, with its description and its unit."""
    few, many = partial(probe, usual), partial(probe, 10 * usual)
    return [Row(f"{name}-{key}", work, f"{usual:,} {things}", unit, Figure(many, key),
                Figure(few, key), ALLOWANCE) for key, (work, unit) in costs.items()]


def objects(name: str, things: str, usual: int, one: str, use: str) -> list[Row]:
    return rows_of(name, things, usual, partial(readings_of, SCALING_BENCH, name),
                   create=(f"Making {one}", "µs"), use=(use, "µs"), destroy=("Destroying it", "µs"),
                   memory=("Its memory", "B"))


def program(lines: int) -> Readings:
    built = dpa.dpacc(lines, "-o", "app.a", "-hostcc=cc", "--hostcc-options=-fPIC")["seconds"]
    output_of("cc", "-shared", "-o", "app.so", "-Wl,--whole-archive", "app.a",
              "-Wl,--no-whole-archive", f"-L{PREFIX / 'lib'}", "-ldoca_dpa")
    loaded = readings_of(SCALING_BENCH, "load", "./app.so")["seconds"]
    return {"build": 1e6 * built / lines, "load": 1e6 * loaded / lines}


def flows_at_once(flows: int) -> Readings:
    return simulator.ours(simulator.fat_tree(8, flows // 128), "dcqcn", "2ms")


def flows_in_turn(flows: int) -> Readings:
    return simulator.simulate("dcqcn", "--topology", "fat-tree:8", "--poisson", "30%",
                              "--flows", flows)


STEERING = rows_of("rules", "rules", 10_000, partial(readings_of, ETHERNET_BENCH, "rules"),
                   add=("Adding a steering rule", "ns"), few=("A frame of one of 64 flows", "ns"),
                   all=("A frame, with a flow for each rule", "ns"))

SCALING = Benchmark("scaling", [
    *objects("threads", "threads", 256, "a DPA thread", "Waking it"),
    *objects("qps", "QPs", 4096, "a connected QP", "A write on it")[:-1],  # IDLE_QPS has memory.
    *objects("keys", "keys", 10_000, "a memory key", "A write with it"),
    *objects("heap", "allocations", 10_000, "a heap allocation", "Replacing it by another size"),
    *rows_of("program", "lines", 300, program, build=("dpacc, for each line", "µs"),
             load=("Starting a context, for each line", "µs")),
    *STEERING,
    *rows_of("concurrent", "flows at once", 1280, flows_at_once,
             hop=("A simulated packet-hop", "ns")),
    *rows_of("poisson", "flows in turn", 400, flows_in_turn, hop=("A simulated packet-hop", "ns")),
], rounds=3, further=[partial(show, SCALING_BENCH, "idle"), IDLE_QPS], headings=HEADINGS)

ETHERNET = Benchmark("ethernet", STEERING, further=[partial(show, ETHERNET_BENCH, "replay", "10")],
                     headings=HEADINGS)
