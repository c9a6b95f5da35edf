// The tests here are host programs themselves, each in a process of its own.
#pragma once

#include <gmock/gmock.h>
#include <infiniband/verbs.h>

#include <thread>

#include "base/file.h"
#include "check/tally.h"
#include "frames.h"

namespace softdpa::test {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;

/// Spins until `condition` holds, and throws if it never does.
template <class Condition>
void eventually(const Condition& condition) {
  using namespace std::chrono_literals;
  const auto limit = std::chrono::steady_clock::now() + 60s;
  for (u32 turn = 0; !condition(); ++turn) {
    if (std::chrono::steady_clock::now() > limit) throw std::runtime_error("waited in vain");
    if (turn > 20) std::this_thread::sleep_for(50us);
  }
}

struct Adapter : Pinned {
  explicit Adapter(int index) {
    ibv_device** const devices = ibv_get_device_list(nullptr);
    context = ibv_open_device(devices[index]);
    ibv_free_device_list(devices);
    pd = ibv_alloc_pd(context);
  }
  ~Adapter() { ibv_close_device(context); }

  ibv_context* context;
  ibv_pd* pd;
};

/// A RAW_PACKET queue pair with its receives posted.
class RawQp : Pinned {
 public:
  explicit RawQp(Adapter& adapter, u32 receives = 16, u32 buffer_size = 2048)
      : buffer_size_(buffer_size), memory_(max_send + size_t{receives} * buffer_size) {
    mr_ = ibv_reg_mr(adapter.pd, memory_.data(), memory_.size(), int{IBV_ACCESS_LOCAL_WRITE});
    send_cq = ibv_create_cq(adapter.context, 16, nullptr, nullptr, 0);
    receive_cq = ibv_create_cq(adapter.context, receives + 1, nullptr, nullptr, 0);
    ibv_qp_init_attr initial{.send_cq = send_cq,
                             .recv_cq = receive_cq,
                             .cap = {4, receives, 2, 1, 128},
                             .qp_type = IBV_QPT_RAW_PACKET,
                             .sq_sig_all = 1};
    qp = ibv_create_qp(adapter.pd, &initial);
    if (qp == nullptr) throw std::runtime_error("no raw QP");
    for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
      ibv_qp_attr attributes{.qp_state = state, .port_num = 1};
      EXPECT_EQ(
          ibv_modify_qp(qp, &attributes, IBV_QP_STATE | (state == IBV_QPS_INIT ? IBV_QP_PORT : 0)),
          0);
    }
    for (u32 index = 0; index < receives; ++index) post_receive(index);
  }
  ~RawQp() {
    for (ibv_flow* const flow : flows_) ibv_destroy_flow(flow);
    ibv_destroy_qp(qp);
  }

  template <class... Specs>
  ibv_flow* try_flow(ibv_flow_attr attributes, Specs... specs) {
    attributes.num_of_specs = sizeof...(specs);
    attributes.port = 1;
    ((specs.size = sizeof specs), ...);
    Bytes all;
    const auto append = [&](const auto& part) {
      const auto* const start = reinterpret_cast<const u8*>(&part);
      all.insert(all.end(), start, start + sizeof part);
    };
    append(attributes);
    (append(specs), ...);
    return ibv_create_flow(qp, reinterpret_cast<ibv_flow_attr*>(all.data()));
  }
  template <class... Specs>
  RawQp& flow(const ibv_flow_attr& attributes = {}, const Specs&... specs) {
    flows_.push_back(try_flow(attributes, specs...));
    EXPECT_NE(flows_.back(), nullptr);
    return *this;
  }

  /// In two pieces. Returns the status of its completion.
  ibv_wc_status send(const Bytes& frame, unsigned flags = 0, u32 key_error = 0) {
    std::ranges::copy(frame, memory_.begin());
    const u64 start = reinterpret_cast<u64>(memory_.data());
    ibv_sge pieces[] = {{start, 5, mr_->lkey},
                        {start + 5, u32(frame.size() - 5), mr_->lkey ^ key_error}};
    ibv_send_wr request{
        .sg_list = pieces, .num_sge = 2, .opcode = IBV_WR_SEND, .send_flags = flags};
    EXPECT_EQ(ibv_post_send(qp, &request, nullptr), 0);
    ibv_wc done{};
    eventually([&] { return ibv_poll_cq(send_cq, 1, &done) == 1; });
    return done.status;
  }

  /// What has come so far. The buffers are posted again.
  std::vector<Bytes> take() {
    std::vector<Bytes> frames;
    while (ibv_poll_cq(receive_cq, 1, &last) == 1) {
      frames.emplace_back(buffer(last.wr_id), buffer(last.wr_id) + last.byte_len);
      post_receive(last.wr_id);
    }
    return frames;
  }
  std::vector<Bytes> await(size_t count) {
    std::vector<Bytes> frames;
    eventually([&] {
      for (Bytes& frame : take()) frames.push_back(std::move(frame));
      return frames.size() >= count;
    });
    return frames;
  }

  ibv_qp* qp;
  ibv_cq* send_cq;
  ibv_cq* receive_cq;
  ibv_wc last{};

 private:
  static constexpr size_t max_send = 16 * KiB;

  u8* buffer(u64 index) { return &memory_[max_send + index * buffer_size_]; }
  void post_receive(u64 index) {
    ibv_sge into{reinterpret_cast<u64>(buffer(index)), buffer_size_, mr_->lkey};
    ibv_recv_wr request{.wr_id = index, .sg_list = &into, .num_sge = 1};
    EXPECT_EQ(ibv_post_recv(qp, &request, nullptr), 0);
  }

  u32 buffer_size_;
  Bytes memory_;
  ibv_mr* mr_;
  std::vector<ibv_flow*> flows_;
};

/// The process is part of a run, whose summary the test can read.
class InRun : public testing::Test {
 protected:
  InRun() { setenv(check::Tally::variable, tally_->address().c_str(), 1); }

  using Drops = std::map<std::string, u64>;
  Drops drops() const {
    constexpr std::string_view prefix = "frames dropped, ";
    Drops found;
    for (const auto& [name, total] : tally_->figures()) {
      if (name.starts_with(prefix)) found[name.substr(prefix.size())] = total;
    }
    return found;
  }

  std::string save(const Bytes& bytes, const std::string& name = "in.pcap") const {
    write_file(folder / name, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    return folder / name;
  }

  const TempDir folder;

 private:
  std::unique_ptr<check::Tally> tally_ = check::Tally::create({});
};

/// `sender` is on mlx5_1, and so reaches `adapter`, which is mlx5_0.
class Cabled : public InRun {
 protected:
  Adapter adapter{0};
  Adapter far_adapter{1};
  RawQp sender{far_adapter};
};

}  // namespace softdpa::test
