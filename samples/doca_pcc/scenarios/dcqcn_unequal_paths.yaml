# From the DCQCN paper: H4 has a port of R's switch to itself, and the others share two. PFC alone
# shares the link among ports, not flows. The seed chooses the paths.
version: 1
duration: 100ms
warmup: 60ms
topology:
  kind: custom
  link: 40G
  switches: [T1, T2, T3, T4, L1, L2, L3, L4, S1, S2]
  links: [
    [T1, L1], [T1, L2], [T2, L1], [T2, L2], [T3, L3], [T3, L4], [T4, L3], [T4, L4],
    [L1, S1], [L1, S2], [L2, S1], [L2, S2], [L3, S1], [L3, S2], [L4, S1], [L4, S2],
    [H1, T1], [H2, T2], [H3, T3], [H4, T4], [R, T4],
  ]
switch: {buffer: 6MB, alpha: 1, ecn_min: 5KB, ecn_max: 200KB, ecn_probability: 1%}
nic: {mtu: 1024}
traffic:
  - {kind: incast, from: [H1, H2, H3, H4], to: R}
