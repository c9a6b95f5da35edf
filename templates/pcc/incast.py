"""Usage: incast.py SOFTDPA ALGORITHM

Simulates four senders and a receiver. They must fill the link, share it, and keep its queue short.
"""

import json
import subprocess
import sys


def main(softdpa: str, algorithm: str) -> int:
    scenario = ["--incast", "4", "--link", "100G", "--duration", "10ms", "--set", "warmup=5ms"]
    output = subprocess.check_output([softdpa, "pcc", "sim", algorithm, *scenario, "--json"])
    result = json.loads(output)
    goodput = result["total_goodput_gbps"]
    fairness = result["jain_index"]
    queue = result["queue_p99_bytes"]
    print(f"{goodput:.1f} Gb/s, fairness {fairness:.3f}, queue {queue} bytes")
    return 0 if goodput > 80 and fairness > 0.9 and queue < 1_000_000 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
