version: 1
duration: 1ms
warmup: 0us
seed: 7
topology: {kind: leaf-spine, leaves: 2, spines: 2, hosts_per_leaf: 2, link: 25G, fabric_link: 50G, delay: 2us}
switch: {buffer: 4MB, pfc: on, ecn_min: 5KB, ecn_max: 100KB, ecn_probability: 5%}
nic: {mtu: 1024, cnp_interval: 20us}
traffic:
  - {kind: incast, senders: 3, size: 20KB}
  - {kind: flow, from: 3, to: 0, size: 10KB, start: 100us}
