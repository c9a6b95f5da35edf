add_library(mixed_traffic OBJECT programs/traffic.cpp)
target_link_libraries(mixed_traffic PUBLIC softdpa_base rdmacm ibverbs)
add_executable(endurance_peer programs/peer.cpp)
target_link_libraries(endurance_peer PRIVATE mixed_traffic)

softdpa_add_test(endurance NEEDS_PREFIX LIBRARIES mixed_traffic DEPENDS endurance_peer)
target_compile_definitions(endurance_test PRIVATE ENDURANCE_PEER="$<TARGET_FILE:endurance_peer>")
