"""Device code, its threads, and its compiler."""

import os
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from model import Benchmark, Figure, Readings, Row, at_least, at_most
from programs import (BUILT, PREFIX, SOURCES, Failure, output_of, readings_of, scratch, seconds_of,
                      show)

ENGINE_BENCH = BUILT / "engine/engine_bench"
THREADS_BENCH = BUILT / "threads/threads_bench"
RUNNERS = ("native", "qemu", "translated", "interpreter")


def kernels() -> Readings:
    lines = [line.split() for line in output_of(ENGINE_BENCH, "round").splitlines()]
    readings: Readings = {}
    for column, runner in enumerate(RUNNERS, 1):
        times = {f"{line[0]} {runner}": float(line[column]) for line in lines}
        readings |= times | {runner: geometric_mean(times.values())}
    return readings


def engine_row(name: str, work: str, peer: str, ours: str, theirs: str, bound: float) -> Row:
    return Row(name, work, peer, "ms", Figure(kernels, ours), Figure(kernels, theirs),
               at_most(bound))


ENGINE = Benchmark("engine", [
    engine_row("qemu", "Device code, geomean of the kernels", "qemu-riscv64",
               "translated", "qemu", 0.5),
    engine_row("qemu-worst", "The kernel that gains least: {}", "qemu-riscv64",
               "{} translated", "{} qemu", 1),
    engine_row("native", "Device code, geomean", "Native scalar `-O2`", "translated", "native", 2),
    engine_row("interpreter", "The interpreter, geomean", "Native scalar `-O2`",
               "interpreter", "native", 10),
], further=[partial(show, ENGINE_BENCH)])


def second_core(kind: str) -> Readings:
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    if len(cores) < 2:
        raise Failure("there is no second core")
    one, two = (readings_of("taskset", "-c", ",".join(cores[:count]), THREADS_BENCH, kind)
                for count in (1, 2))
    return {"gain": one["seconds"] / two["seconds"]}


def calls() -> Readings:
    return readings_of(THREADS_BENCH, "calls")


def call_row(name: str, work: str, bound: float) -> Row:
    return Row(name, work, "A condition variable's round trip", "µs", Figure(calls, name),
               Figure(calls, "condition"), at_most(bound))


THREADS = Benchmark("threads", [
    Row("second-core", "Gain of 64 busy DPA threads from a second core", "Native threads", "times",
        Figure(partial(second_core, "busy-dpa"), "gain"),
        Figure(partial(second_core, "busy-native"), "gain"), at_least(0.9)),
    call_row("rpc", "An empty RPC", 0.1),
    call_row("launch", "A launch and the wait for it", 0.5),
    call_row("wake", "One DPA thread waking another", 0.02),
], rounds=11, further=[partial(show, THREADS_BENCH, "spinners")])


def device_source(lines: int) -> Path:
    """RPCs of ten lines each."""
    path = scratch(f"rpcs_{lines}.c")
    path.write_text("#include <doca_dpa_dev.h>\n" + "".join(f"""\
__dpa_rpc__ uint64_t rpc_{i}(doca_dpa_dev_uintptr_t data, uint32_t count, uint64_t seed) {{
  uint64_t* words = (uint64_t*)data;
  for (uint32_t k = 0; k < count; ++k) {{
    seed = (seed ^ words[k]) * {i * 2654435761 + 1} + (seed >> {i % 31 + 1});
    if (seed % {i + 2} == 0) words[seed % count] += k;
    if (seed < {i}) DOCA_DPA_DEV_LOG_INFO("{i}: %u %lu\\n", k, seed);
  }}
  return seed;
}}

""" for i in range(1, lines // 10 + 1)))
    return path


def dpacc(lines: int, *options: str) -> Readings:
    return {"seconds": seconds_of(PREFIX / "tools/dpacc", "-flto", device_source(lines),
                                  "--app-name=app", *options)}


def bare_compile() -> Readings:
    return {"seconds": seconds_of(PREFIX / "tools/dpa-clang", "-flto", device_source(300),
                                  "-o", "bare.elf")}


FOUR_CPUS = "-mcpu=nv-dpa-bf3,nv-dpa-cx7,nv-dpa-cx8,nv-dpa-cx9"
DPACC = Benchmark("dpacc", [
    Row("dpacc", "dpacc on 300 lines", "clang and lld alone", "s",
        Figure(partial(dpacc, 300), "seconds"), Figure(bare_compile, "seconds"), at_most(10)),
    Row("dpacc-four", "The same for four `-mcpu` values", "clang and lld alone", "s",
        Figure(partial(dpacc, 300, FOUR_CPUS), "seconds"), Figure(bare_compile, "seconds")),
])

PROFILE = Benchmark("profile", further=[partial(show, BUILT / "profile/profile_bench")])

HELLO = Benchmark("hello", further=[partial(show, SOURCES / "startup/hello.sh")])
