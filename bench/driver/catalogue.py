"""Every benchmark that scripts/bench knows."""

import dpa
import nic
import scaling
import simulator

# Their rows that have a target make the main table.
MAIN = [dpa.ENGINE, dpa.THREADS, nic.TRANSPORT, nic.ECHO, nic.NETWORK, simulator.FABRIC, dpa.DPACC]

ALL = [
    *MAIN,
    scaling.SCALING,
    scaling.ETHERNET,
    dpa.HELLO,
    dpa.PROFILE,
    nic.INITIATORS,
    nic.REFLECTOR,
    simulator.DCQCN,
]
