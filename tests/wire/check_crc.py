"""Prints how many RoCE packets a capture has, and fails if scapy computes another ICRC for any."""

import sys

from scapy.contrib.roce import BTH
from scapy.layers.inet import IP
from scapy.layers.l2 import Ether
from scapy.utils import RawPcapReader


def main(path: str) -> None:
    count = 0
    for frame, _ in RawPcapReader(path):
        packet = Ether(frame)[IP]
        sent = bytes(packet)
        packet[BTH].icrc = None
        count += 1
        if bytes(packet) != sent:
            sys.exit(f"packet {count} has a wrong ICRC")
    print(count)


if __name__ == "__main__":
    main(sys.argv[1])
