# From the DCQCN paper: the flow from VS to VR never meets the bottleneck at R, but pauses that
# spread from there reach it. With traffic.1.senders=6, H31 and H32 send too.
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
    [VS, T1], [VR, T2], [R, T4],
    [H11, T1], [H12, T1], [H13, T1], [H14, T1], [H31, T3], [H32, T3],
  ]
switch: {buffer: 6MB, alpha: 1, ecn_min: 5KB, ecn_max: 200KB, ecn_probability: 1%}
nic: {mtu: 1024}
traffic:
  - {kind: flow, from: VS, to: VR}
  - {kind: incast, from: [H11, H12, H13, H14, H31, H32], to: R, senders: 4}
