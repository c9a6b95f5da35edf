add_executable(ethernet_bench main.cpp)
target_link_libraries(ethernet_bench PRIVATE ibverbs fmt::fmt Threads::Threads)
