#include "traffic.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <memory>
#include <random>
#include <span>
#include <thread>

#include "base/status.h"

namespace softdpa::test {
namespace {

constexpr u32 longest = 128 * KiB;
constexpr u32 receives = 4;
using Buffer = std::array<u8, longest>;

struct Registered {
  u64 counter = 0;  ///< The peer adds to this, and writes and reads `target`.
  Buffer target{};
  Buffer outgoing{};
  Buffer fetched{};
  std::array<Buffer, receives> incoming{};
};

struct Invitation {
  u64 address;
  u32 key;
};

/// Its length and its bytes follow from its number.
std::span<u8> make_message(u64 number, Buffer& buffer) {
  std::minstd_rand random(number + 1);
  random.discard(2);
  const u32 limit = longest >> random() % 14;
  const std::span message = std::span(buffer).first(1 + random() % limit);
  std::ranges::generate(message, [&] { return static_cast<u8>(random() >> 8); });
  return message;
}

class Exchange : Pinned {
 public:
  explicit Exchange(rdma_cm_id* id) : id_(id) {
    if (region_ == nullptr) fail_errno("ibv_reg_mr");
    for (u32 slot = 0; slot < receives; ++slot) post_receive(slot);
  }

  ~Exchange() {
    rdma_destroy_qp(id_);
    ibv_dereg_mr(region_);
    rdma_destroy_ep(id_);
  }

  bool meet(bool accepts) {
    const Invitation ours{reinterpret_cast<u64>(memory_.get()), region_->rkey};
    rdma_conn_param terms{&ours, sizeof ours, 1, 1, 0, 7, 7};
    if (!accepts && rdma_connect(id_, &terms) != 0) return false;
    std::memcpy(&peer_, id_->event->param.conn.private_data, sizeof peer_);
    return !accepts || rdma_accept(id_, &terms) == 0;
  }

  /// False once the connection has failed.
  bool run_round(u64 number) {
    const std::span message = make_message(number, memory_->outgoing);
    const std::span fetched = std::span(memory_->fetched).first(message.size());
    if (!perform(IBV_WR_RDMA_WRITE, message) || !perform(IBV_WR_RDMA_READ, fetched)) return false;
    if (!std::ranges::equal(message, fetched)) fail(Status::unexpected, "read {} is wrong", number);
    if (!perform(IBV_WR_ATOMIC_FETCH_AND_ADD, {fetched.data(), sizeof number})) return false;
    if (std::memcmp(fetched.data(), &number, sizeof number) != 0)
      fail(Status::unexpected, "atomic {} is wrong", number);
    return perform(IBV_WR_SEND, message);
  }

 private:
  ibv_sge piece(std::span<u8> bytes) const {
    return {reinterpret_cast<u64>(bytes.data()), static_cast<u32>(bytes.size()), region_->lkey};
  }

  void post_receive(u32 slot) {
    ibv_sge sge = piece(memory_->incoming.at(slot));
    ibv_recv_wr request{.wr_id = slot, .sg_list = &sge, .num_sge = 1};
    ibv_recv_wr* refused = nullptr;
    if (ibv_post_recv(id_->qp, &request, &refused) != 0) fail_errno("ibv_post_recv");
  }

  void take_receive() {
    ibv_wc done{};
    if (ibv_poll_cq(id_->recv_cq, 1, &done) != 1 || done.status != IBV_WC_SUCCESS) return;
    const std::span got = std::span(memory_->incoming.at(done.wr_id)).first(done.byte_len);
    if (!std::ranges::equal(got, make_message(received_, *expected_)))
      fail(Status::unexpected, "message {} is wrong", received_);
    ++received_;
    post_receive(done.wr_id);
  }

  bool perform(ibv_wr_opcode opcode, std::span<u8> bytes) {
    ibv_sge sge = piece(bytes);
    ibv_send_wr request{.sg_list = &sge, .num_sge = 1, .opcode = opcode};
    if (opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
      request.wr.atomic = {peer_.address, 1, 0, peer_.key};
    } else {
      request.wr.rdma = {peer_.address + offsetof(Registered, target), peer_.key};
    }
    ibv_send_wr* refused = nullptr;
    if (ibv_post_send(id_->qp, &request, &refused) != 0) fail_errno("ibv_post_send");
    const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    ibv_wc done{};
    for (take_receive(); ibv_poll_cq(id_->send_cq, 1, &done) == 0; take_receive()) {
      if (std::chrono::steady_clock::now() > limit) fail(Status::timed_out, "a request hangs");
      std::this_thread::yield();
    }
    return done.status == IBV_WC_SUCCESS;
  }

  rdma_cm_id* id_;
  std::unique_ptr<Registered> memory_ = std::make_unique<Registered>();
  std::unique_ptr<Buffer> expected_ = std::make_unique<Buffer>();
  ibv_mr* region_ = ibv_reg_mr(id_->pd, memory_.get(), sizeof(Registered),
                               IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                                   IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC);
  Invitation peer_{};
  u64 received_ = 0;
};

}  // namespace

rdma_cm_id* make_endpoint(bool listens, u16 port) {
  const rdma_addrinfo hints{.ai_flags = listens ? RAI_PASSIVE : 0, .ai_port_space = RDMA_PS_TCP};
  rdma_addrinfo* address = nullptr;
  if (rdma_getaddrinfo("127.0.0.1", std::to_string(port).c_str(), &hints, &address) != 0)
    fail_errno("rdma_getaddrinfo");
  ibv_qp_init_attr attributes{.cap = {1, receives, 1, 1, 0}, .sq_sig_all = 1};
  rdma_cm_id* id = nullptr;
  const int result = rdma_create_ep(&id, address, nullptr, &attributes);
  rdma_freeaddrinfo(address);
  if (result != 0 || (listens && rdma_listen(id, 16) != 0)) fail_errno("rdma_create_ep");
  return id;
}

u64 exchange_traffic(rdma_cm_id* id, bool accepts, const std::function<void()>& after_round) {
  Exchange exchange(id);
  u64 rounds = 0;
  if (!exchange.meet(accepts)) return rounds;
  for (; exchange.run_round(rounds); ++rounds) after_round();
  return rounds;
}

}  // namespace softdpa::test
