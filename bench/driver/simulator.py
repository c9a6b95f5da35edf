"""The fabric simulator beside ns-3. Both read the HPCC simulator's files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from model import Benchmark, Figure, Readings, Row, at_least
from programs import BUILT, SOFTDPA, SOURCES, output_of, readings_of, scratch, show

Pairs = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Network:
    """The nodes count from 0, hosts first. Each flow outlasts the run."""

    hosts: int
    links: Pairs
    flows: Pairs

    def write(self) -> tuple[Path, Path]:
        nodes = 1 + max(node for link in self.links for node in link)
        topology, flows = scratch("topology"), scratch("flows")
        topology.write_text("\n".join([
            f"{nodes} {nodes - self.hosts} {len(self.links)}",
            " ".join(map(str, range(self.hosts, nodes))),
            *(f"{a} {b} 100Gbps 1us 0" for a, b in self.links), ""]))
        flows.write_text("\n".join([
            str(len(self.flows)), *(f"{a} {b} 3 100 {10**12} 0" for a, b in self.flows), ""]))
        return topology, flows


def incast(senders: int) -> Network:
    return Network(senders + 1, [(host, senders + 1) for host in range(senders + 1)],
                   [(host, senders) for host in range(senders)])


def fat_tree(k: int, flows_of_a_host: int = 1) -> Network:
    """Hosts send to those in the opposite half."""
    half, tier, hosts = k // 2, k * k // 2, k**3 // 4

    def links() -> Iterator[tuple[int, int]]:
        for i in range(tier):
            for j in range(half):
                yield i * half + j, hosts + i
                yield hosts + i, hosts + tier + i - i % half + j
                yield hosts + tier + i, hosts + 2 * tier + i % half * half + j

    return Network(hosts, list(links()), [
        (host, (host + hosts // 2 + flow % (hosts // 4)) % hosts)
        for host in range(hosts) for flow in range(flows_of_a_host)])


def simulate(*arguments: str | Path | int) -> Readings:
    summary = readings_of("time", "-o", "/dev/stdout", "-f", "kilobytes %M",
                          SOFTDPA, "pcc", "sim", "-q", *arguments)
    rate = summary["packet_hops"] / summary["wall_seconds"]
    return summary | {"rate": rate / 1e6, "hop": 1e9 / rate}


def ours(network: Network, algorithm: str, duration: str) -> Readings:
    topology, flows = network.write()
    return simulate(algorithm, "--duration", duration, "--hpcc-topology", topology,
                    "--hpcc-flows", flows)


def ns3(network: Network, megabits: int, seconds: float) -> Readings:
    """The rate must fit the one path that ns-3 gives all flows."""
    rate = output_of(BUILT / "fabric/ns3_peer", *network.write(), megabits, seconds)
    return {"rate": float(rate) / 1e6}


def rows_of(name: str, work: str, network: Network, duration: str, megabits: int,
            seconds: float) -> list[Row]:
    peer = Figure(partial(ns3, network, megabits, seconds), "rate")
    return [Row(f"{name}{suffix}", f"{label}, {work}", "ns-3, constant-rate UDP", "M hops/s",
                Figure(partial(ours, network, algorithm, duration), "rate"), peer, target)
            for suffix, label, algorithm, target in (("", "Simulated DCQCN", "dcqcn", at_least(40)),
                                                     ("-none", "No algorithm", "none", None))]


def large_run() -> None:
    summary = simulate("dcqcn", "--topology", "fat-tree:16", "--poisson", "30%", "--flows", 100_000)
    print(f"100,000 web-search flows among 1,024 hosts, with DCQCN: "
          f"{summary['flows_completed']:.0f} completed, {summary['kilobytes'] / 1024:.0f} MiB, "
          f"{summary['wall_seconds']:.0f} s")


FABRIC = Benchmark("fabric", [
    *rows_of("star", "8 to 1 on a star", incast(8), "500ms", 12_000, 0.01),
    *rows_of("fat-tree", "a fat-tree of 128 hosts", fat_tree(8), "10ms", 5000, 0.001),
], further=[large_run])

DCQCN = Benchmark("dcqcn", further=[partial(show, SOURCES / "dcqcn/dcqcn.sh")])
