// What connected queue pairs cost while they are idle, at the usual number and at ten times it.
// Each has carried one message first.
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

#include "api/verbs/connect.h"

namespace {

constexpr uint32_t depth = 16;

void require(bool condition) {
  if (!condition) throw std::runtime_error("a verbs call failed");
}

double resident_bytes() {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize();
}

void write_nothing(ibv_qp* qp) {
  ibv_send_wr request{.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED};
  ibv_send_wr* bad = nullptr;
  ibv_wc completion{};
  require(ibv_post_send(qp, &request, &bad) == 0);
  while (ibv_poll_cq(qp->send_cq, 1, &completion) == 0) continue;
  require(completion.status == IBV_WC_SUCCESS);
}

void add_pair(ibv_pd* pd, ibv_cq* cq) {
  ibv_qp_init_attr attributes{
      .send_cq = cq, .recv_cq = cq, .cap = {depth, depth, 1, 1}, .qp_type = IBV_QPT_RC};
  ibv_qp* const left = ibv_create_qp(pd, &attributes);
  ibv_qp* const right = ibv_create_qp(pd, &attributes);
  require(left != nullptr && right != nullptr);
  require(softdpa::test::connect_qp(left, right->qp_num) == 0 &&
          softdpa::test::connect_qp(right, left->qp_num) == 0);
  write_nothing(left);
  write_nothing(right);
}

void measure() {
  using namespace std::chrono_literals;
  ibv_device** const devices = ibv_get_device_list(nullptr);
  require(devices != nullptr);
  ibv_context* const context = ibv_open_device(devices[0]);
  ibv_pd* const pd = ibv_alloc_pd(context);
  ibv_cq* const cq = ibv_create_cq(context, depth, nullptr, nullptr, 0);
  const double empty = resident_bytes();

  fmt::print(
      "| Idle QPs, {0} sends and {0} receives deep | Share of a core | Bytes each "
      "|\n|--:|--:|--:|\n",
      depth);
  uint32_t made = 0;
  for (const uint32_t count : {4096, 40960}) {
    for (; made < count; made += 2) add_pair(pd, cq);
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(2s);
    const double seconds = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
    fmt::print("| {} | {:.2f} % | {:.0f} |\n", count, 100 * seconds / 2,
               (resident_bytes() - empty) / count);
  }
  ibv_close_device(context);
  ibv_free_device_list(devices);
}

}  // namespace

int main() {
  try {
    measure();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "idle_qps_bench: %s\n", error.what());
    return 1;
  }
}
