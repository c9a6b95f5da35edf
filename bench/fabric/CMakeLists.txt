# Debian's ns-3, as a peer. Only scripts/bench builds it.
find_library(NS3_CORE ns3-core)
if(NS3_CORE)
  add_executable(ns3_peer EXCLUDE_FROM_ALL ns3_peer.cpp)
  target_link_libraries(ns3_peer PRIVATE ns3-applications ns3-internet ns3-nix-vector-routing
                        ns3-point-to-point ns3-traffic-control ns3-network ns3-core)
  set_target_properties(ns3_peer PROPERTIES CXX_STANDARD 17)  # its headers are not C++20
endif()
