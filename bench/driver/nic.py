"""RDMA between two processes, beside UCX and libfabric."""

import re
from functools import partial

from model import Benchmark, Figure, Probe, Readings, Row, at_least, at_most
from programs import BUILT, SOFTDPA, Command, Failure, output_of, pair, scratch, show

PORT = 18515  # In a network namespace of our own.
MIB = 1 << 20
SHARED_MEMORY = ("UCX_TLS=posix,cma,self",)
TCP = ("UCX_TLS=tcp", "UCX_NET_DEVICES=lo")


def last_figures(output: str, **columns: int) -> Readings:
    """Columns of the last line of figures, counting from 1."""
    lines = re.findall(r"^ *(?:Final: *)?([0-9].*)$", output, re.MULTILINE)
    if not lines:
        raise Failure(f"there are no figures in: {output}")
    return {name: float(lines[-1].split()[column - 1]) for name, column in columns.items()}


def perftest(program: str, size: int, count: int, on_two_cards: bool = False) -> Readings:
    def end(side: int) -> Command:
        card = [f"SOFTDPA_ADDRESS=127.0.0.{side}", f"SOFTDPA_HOME={scratch(f'card{side}')}"]
        return ["env", *(card if on_two_cards else []), SOFTDPA, "run", "--",
                program, "-F", "-s", size, "-n", count, "-p", PORT]

    output = pair(PORT, end(1), [*end(2), "127.0.0.1"])
    if program.endswith("_lat"):
        return last_figures(output, median=5, mean=6)
    return last_figures(output, bandwidth=4, rate=5)


def ucx(transport: tuple[str, ...], test: str, size: int, count: int) -> Readings:
    server: Command = ["env", *transport, "ucx_perftest", "-f", "-t", test, "-s", size, "-n", count,
                       "-w", 100, "-p", PORT]
    readings = last_figures(pair(PORT, server, [*server, "127.0.0.1"]),
                            median=2, mean=4, bandwidth=6, rate=8)
    return readings | {"rate": readings["rate"] / 1e6}


def libfabric() -> Readings:
    common: Command = ["fi_pingpong", "-p", "shm", "-e", "rdm", "-m", "tagged", "-S", 8,
                       "-I", 100_000]
    return last_figures(pair(PORT, [*common, "-B", PORT], [*common, "-P", PORT, "127.0.0.1"]),
                        mean=7)


def echo(threads: int, round_trips: int) -> Readings:
    return {"mean": float(output_of(BUILT / "echo/echo_bench", threads, round_trips))}


def initiator(way: str, size: int, count: int) -> Readings:
    rate = float(output_of(BUILT / "initiators/initiators_bench", way, size, count))
    return {"rate": rate / 1e6, "bandwidth": rate * size / MIB}


def like_row(name: str, work: str, peer: str, key: str, ours: Probe, theirs: Probe,
             bound: float | None = None) -> Row:
    """The probes give the same key."""
    unit = {"rate": "M/s", "bandwidth": "MiB/s"}.get(key, "µs")
    target = None if bound is None else at_most(bound) if unit == "µs" else at_least(bound)
    return Row(name, work, peer, unit, Figure(ours, key), Figure(theirs, key), target)


send_latency = partial(perftest, "ib_send_lat", 8, 100_000)
small_writes = partial(perftest, "ib_write_bw", 8, 2_000_000)
large_writes = partial(perftest, "ib_write_bw", MIB, 3000)
ucx_latency = partial(ucx, SHARED_MEMORY, "tag_lat", 8, 100_000)
one_echo = partial(echo, 1, 50_000)

IDLE_QPS = partial(show, BUILT / "transport/idle_qps_bench")
TRANSPORT = Benchmark("transport", [
    like_row("latency", "`ib_send_lat`, 8 B, median", "UCX, shared memory", "median",
             send_latency, ucx_latency, 1.5),
    like_row("libfabric", "`ib_send_lat`, 8 B, mean", "libfabric, shared memory", "mean",
             send_latency, libfabric, 1),
    like_row("rate", "`ib_write_bw`, 8 B", "UCX, shared memory", "rate",
             small_writes, partial(ucx, SHARED_MEMORY, "tag_bw", 8, 2_000_000), 1),
    like_row("bandwidth", "`ib_write_bw`, 1 MiB", "UCX, shared memory", "bandwidth",
             large_writes, partial(ucx, SHARED_MEMORY, "tag_bw", MIB, 3000), 1),
], rounds=11, further=[IDLE_QPS])

ECHO = Benchmark("echo", [
    Row("echo", "DPA echo between processes, 8 B", "UCX's round trip, shared memory", "µs",
        Figure(one_echo, "mean"), Figure(ucx_latency, "mean", 2), at_most(3)),
    like_row("echo-128", "The same with 128 threads and QPs at each end", "One at each end", "mean",
             partial(echo, 128, 1000), one_echo),
], rounds=21)

NETWORK = Benchmark("network", [
    like_row("roce-latency", "RoCEv2, `ib_send_lat`, 8 B", "UCX over TCP", "median",
             partial(perftest, "ib_send_lat", 8, 20_000, True),
             partial(ucx, TCP, "tag_lat", 8, 20_000), 1),
    like_row("roce-bandwidth", "RoCEv2, `ib_write_bw`, 1 MiB", "UCX over TCP", "bandwidth",
             partial(perftest, "ib_write_bw", MIB, 1000, True),
             partial(ucx, TCP, "tag_bw", MIB, 1000), 1),
], rounds=9)

WAYS = {"rdmi": "RDMI, from a DPA kernel", "gpi": "GPI, from a CPU thread",
        "gpi-passive": "GPI, from a CPU thread that never runs the NIC"}
INITIATORS = Benchmark("initiators", [
    like_row(f"{way}-{key}", f"{work}, {label}", "`ib_write_bw`", key,
             partial(initiator, way, size, count), peer)
    for key, label, size, count, peer in (("rate", "8 B", 8, 500_000, small_writes),
                                          ("bandwidth", "1 MiB", MIB, 1024, large_writes))
    for way, work in WAYS.items()
])

REFLECTOR = Benchmark("reflector", further=[partial(show, BUILT / "reflector/reflector_bench")])
