# From the DCQCN paper: a second flow joins one that has the link to itself.
version: 1
duration: 300ms
warmup: 200ms
topology: {kind: star, link: 40G}
switch: {buffer: 6MB, alpha: 1, ecn_min: 5KB, ecn_max: 200KB, ecn_probability: 1%}
nic: {mtu: 1024}
traffic:
  - {kind: staggered, senders: 2, interval: 10ms}
