// Usage: endurance_peer PORT. It runs until it is killed, and so fails if it ends by itself.
#include <cstdio>
#include <string>

#include "traffic.h"

int main(int /*argc*/, char** argv) {
  using namespace softdpa::test;
  try {
    exchange_traffic(make_endpoint(false, std::stoi(argv[1])), false, [] {});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
  return 1;
}
