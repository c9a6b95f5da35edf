# Flows of many sizes on a leaf-spine fabric, with an incast in their midst.
version: 1
topology: {kind: leaf-spine, leaves: 4, spines: 4, hosts_per_leaf: 8, link: 100G, fabric_link: 200G}
traffic:
  - {kind: poisson, load: 40%, size: websearch, flows: 1000}
  - {kind: incast, senders: 16, size: 500KB, start: 3ms}
