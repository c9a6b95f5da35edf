// What a frame costs as the rules grow in number, and what memory a long replay takes.
//
// Usage: ethernet_bench rules COUNT | replay GB
#include <arpa/inet.h>
#include <fmt/core.h>
#include <infiniband/verbs.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <ctime>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr uint32_t depth = 256;
constexpr uint32_t buffer_size = 2048;
constexpr uint32_t batch = 32;

std::atomic<uint64_t> allocations;

void require(bool condition) {
  if (!condition) throw std::runtime_error("a call failed");
}

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

struct RawQp {
  explicit RawQp(int device) {
    ibv_context* const context = ibv_open_device(ibv_get_device_list(nullptr)[device]);
    ibv_pd* const pd = ibv_alloc_pd(context);
    mr = ibv_reg_mr(pd, memory.data(), memory.size(), int{IBV_ACCESS_LOCAL_WRITE});
    cq = ibv_create_cq(context, depth, nullptr, nullptr, 0);
    ibv_qp_init_attr initial{
        .send_cq = cq, .recv_cq = cq, .cap = {depth, depth, 1, 1}, .qp_type = IBV_QPT_RAW_PACKET};
    qp = ibv_create_qp(pd, &initial);
    for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
      ibv_qp_attr attributes{.qp_state = state, .port_num = 1};
      require(ibv_modify_qp(qp, &attributes,
                            IBV_QP_STATE | (state == IBV_QPS_INIT ? IBV_QP_PORT : 0)) == 0);
    }
    for (uint32_t index = 0; index < depth; ++index) post_receive(index);
  }

  ibv_sge buffer(uint64_t index, uint32_t length) {
    return {reinterpret_cast<uint64_t>(&memory[index * buffer_size]), length, mr->lkey};
  }

  void post_receive(uint64_t index) {
    ibv_sge into = buffer(index, buffer_size);
    ibv_recv_wr request{.wr_id = index, .sg_list = &into, .num_sge = 1};
    require(ibv_post_recv(qp, &request, nullptr) == 0);
  }

  /// Returns how many completions there were.
  uint32_t drain() {
    std::array<ibv_wc, batch> done;
    const int count = ibv_poll_cq(cq, done.size(), done.data());
    for (int i = 0; i < count; ++i) {
      require(done[i].status == IBV_WC_SUCCESS);
      if (done[i].opcode == IBV_WC_RECV) post_receive(done[i].wr_id);
    }
    return count;
  }

  void take_frames_to(uint32_t address) const {
    struct {
      ibv_flow_attr attributes{.num_of_specs = 1, .port = 1};
      ibv_flow_spec_ipv4 ip{.type = IBV_FLOW_SPEC_IPV4, .size = sizeof ip, .mask = {0, ~0U}};
    } flow;
    flow.ip.val.dst_ip = htonl(address);
    require(ibv_create_flow(qp, &flow.attributes) != nullptr);
  }

  std::vector<uint8_t> memory = std::vector<uint8_t>(size_t{depth} * buffer_size);
  ibv_mr* mr;
  ibv_cq* cq;
  ibv_qp* qp;
};

void make_udp_frame(uint8_t* frame, uint16_t length, uint32_t address) {
  const uint16_t ip[] = {htons(0x0800), htons(0x4500), htons(length - 14), 0, 0, htons(0x4011)};
  address = htonl(address);
  std::memcpy(frame + 12, ip, sizeof ip);
  std::memcpy(frame + 30, &address, sizeof address);
}

/// Frames go to `flows` of the rules in turn.
double frame_cost(RawQp& sender, RawQp& receiver, uint32_t rules, uint32_t flows) {
  constexpr uint32_t frames = 1 << 18;
  std::array<ibv_sge, batch> pieces;
  std::array<ibv_send_wr, batch> requests;
  for (uint32_t i = 0; i < batch; ++i) {
    pieces[i] = sender.buffer(i, 64);
    requests[i] = {.next = requests.data() + i + 1,
                   .sg_list = &pieces[i],
                   .num_sge = 1,
                   .opcode = IBV_WR_SEND};
  }
  requests.back().next = nullptr;
  requests.back().send_flags = IBV_SEND_SIGNALED;
  double best = 1;
  for (int round = 0; round < 3; ++round) {
    const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (uint32_t sent = 0; sent < frames; sent += batch) {
      for (uint32_t i = 0; i < batch; ++i)
        make_udp_frame(&sender.memory[size_t{i} * buffer_size], 64,
                       (sent + i) % flows * 7919 % rules);
      require(ibv_post_send(sender.qp, requests.data(), nullptr) == 0);
      require(sender.drain() == 1 && receiver.drain() == batch);
    }
    best = std::min(best, (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / frames);
  }
  return best * 1e9;
}

/// Prints nanoseconds: for adding a rule, and for a frame of a few flows or of one for each rule.
void measure_steering(uint32_t rules) {
  RawQp receiver(0);
  RawQp sender(1);
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  for (uint32_t rule = 0; rule < rules; ++rule) receiver.take_frames_to(rule);
  const double add = (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) * 1e9 / rules;
  const double few = frame_cost(sender, receiver, rules, 64);
  const uint64_t before = allocations;
  const double all = frame_cost(sender, receiver, rules, rules);
  // The monitor's thread makes a few each second.
  if (allocations - before > 1000) throw std::runtime_error("frames allocate memory");
  fmt::print("add {}\nfew {}\nall {}\n", add, few, all);
}

void measure_replay(double gigabytes) {
  constexpr uint32_t length = 1514;
  constexpr uint32_t record_size = 16 + length;
  constexpr uint32_t per_write = 128;
  const uint64_t frames =
      static_cast<uint64_t>(gigabytes * 1e9 / record_size / per_write + 1) * per_write;
  int ends[2];
  require(pipe(ends) == 0);
  setenv("SOFTDPA_PCAP_IN", fmt::format("/dev/fd/{}", ends[0]).c_str(), 1);
  const std::jthread writer([&] {
    const uint32_t header[] = {0xa1b2c3d4, 4 << 16 | 2, 0, 0, 65535, 1};
    const uint32_t record[] = {0, 0, length, length};
    std::vector<uint8_t> records(size_t{per_write} * record_size);
    for (size_t at = 0; at < records.size(); at += record_size) {
      std::memcpy(&records[at], record, sizeof record);
      make_udp_frame(&records[at + sizeof record], length, 0);
    }
    require(write(ends[1], header, sizeof header) > 0);
    for (uint64_t written = 0; written < frames; written += per_write)
      require(write(ends[1], records.data(), records.size()) == std::ssize(records));
    close(ends[1]);
  });

  RawQp receiver(0);
  receiver.take_frames_to(0);
  fmt::print("| Replayed, GB | Frames | Seconds | Peak memory, MB |\n|---|---|---|---|\n");
  const double start = seconds_on(CLOCK_MONOTONIC);
  uint64_t received = 0;
  for (const uint64_t mark : {frames / 100, frames / 10, frames}) {
    while (received < mark) received += receiver.drain();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("| {:.1f} | {} | {:.1f} | {:.1f} |\n", received * 1e-9 * record_size, received,
               seconds_on(CLOCK_MONOTONIC) - start, usage.ru_maxrss / 1024.0);
  }
}

}  // namespace

[[gnu::noinline]] void* operator new(size_t size) {
  ++allocations;
  void* const memory = std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}

int main(int argc, char** argv) try {
  const double amount = argc == 3 ? std::strtod(argv[2], nullptr) : 0;
  if (amount <= 0) throw std::runtime_error("the arguments are rules COUNT, or replay GB");
  std::string_view(argv[1]) == "rules" ? measure_steering(std::ceil(amount))
                                       : measure_replay(amount);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
