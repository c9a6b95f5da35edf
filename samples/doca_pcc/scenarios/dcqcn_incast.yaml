# From the DCQCN paper: many senders to one receiver, once their rates have settled.
version: 1
duration: 150ms
warmup: 100ms
topology: {kind: star, link: 40G}
switch: {buffer: 6MB, alpha: 1, ecn_min: 5KB, ecn_max: 200KB, ecn_probability: 1%}
nic: {mtu: 1024}
traffic:
  - {kind: incast, senders: 8}
