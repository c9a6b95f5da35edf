// DOCA Verbs' Ethernet queues, on the host and on the DPA, behind DOCA Flow.
#include <doca_dev.h>
#include <doca_dpa.h>
#include <doca_flow.h>
#include <doca_verbs_bridge.h>

#include <functional>

#include "rig.h"

extern "C" doca_dpa_app* ethernet_app;
extern "C" doca_dpa_func_t post_receives, reflect, queue_numbers;

#define EXPECT_OK(call) EXPECT_EQ((call), DOCA_SUCCESS)

namespace softdpa::test {
namespace {

class DocaEthernet : public Cabled {
 protected:
  DocaEthernet() {
    EXPECT_OK(doca_verbs_bridge_verbs_context_import(adapter.context, 0, &context));
    own(context, doca_verbs_context_destroy);
    EXPECT_OK(doca_verbs_pd_create(context, &pd));
    own(pd, doca_verbs_pd_destroy);
    EXPECT_OK(doca_verbs_pd_as_doca_dev(pd, &device));
    own(device, doca_dev_close);
    mr = ibv_reg_mr(doca_verbs_bridge_verbs_pd_get_ibv_pd(pd), memory.data(), memory.size(),
                    int{IBV_ACCESS_LOCAL_WRITE});
    undo.emplace_back([this] { ibv_dereg_mr(mr); });

    doca_flow_cfg* config = nullptr;
    EXPECT_OK(doca_flow_cfg_create(&config));
    own(config, doca_flow_cfg_destroy);
    EXPECT_OK(doca_flow_cfg_set_pipe_queues(config, 1));
    EXPECT_OK(doca_flow_cfg_set_mode_args(config, "vnf,hws"));
    EXPECT_OK(doca_flow_cfg_set_cb_entry_process(
        config,
        [](doca_flow_pipe_entry*, u16, doca_flow_entry_status, doca_flow_entry_op op, void* list) {
          static_cast<std::vector<doca_flow_entry_op>*>(list)->push_back(op);
        }));
    EXPECT_OK(doca_flow_init(config));
    undo.emplace_back(doca_flow_destroy);
    doca_flow_port_cfg* port_config = nullptr;
    EXPECT_OK(doca_flow_port_cfg_create(&port_config));
    own(port_config, doca_flow_port_cfg_destroy);
    EXPECT_OK(doca_flow_port_cfg_set_dev(port_config, device));
    EXPECT_OK(doca_flow_port_start(port_config, &port));
  }

  void TearDown() override {
    for (; !undo.empty(); undo.pop_back()) undo.back()();
  }

  template <class T>
  void own(T* object, doca_error_t (*destroy)(T*)) {
    undo.emplace_back([=] { EXPECT_OK(destroy(object)); });
  }

  doca_verbs_cq* make_cq() {
    doca_verbs_cq_attr* attributes = nullptr;
    doca_verbs_cq* cq = nullptr;
    EXPECT_OK(doca_verbs_cq_attr_create(&attributes));
    own(attributes, doca_verbs_cq_attr_destroy);
    EXPECT_OK(doca_verbs_cq_attr_set_cq_size(attributes, 64));
    EXPECT_OK(doca_verbs_cq_create(context, attributes, &cq));
    own(cq, doca_verbs_cq_destroy);
    return cq;
  }

  doca_verbs_eth_rq_init_attr* rq_attributes(u16 id, u32 size) {
    doca_verbs_eth_rq_init_attr* attributes = nullptr;
    EXPECT_OK(doca_verbs_eth_rq_init_attr_create(&attributes));
    own(attributes, doca_verbs_eth_rq_init_attr_destroy);
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_pd(attributes, pd));
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_wr_num(attributes, size));
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_queue_id(attributes, id));
    return attributes;
  }

  doca_verbs_eth_sq_init_attr* sq_attributes() {
    doca_verbs_eth_sq_init_attr* attributes = nullptr;
    EXPECT_OK(doca_verbs_eth_sq_init_attr_create(&attributes));
    own(attributes, doca_verbs_eth_sq_init_attr_destroy);
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_pd(attributes, pd));
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_wr_num(attributes, 2));
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_l3_chksum_offload(attributes, 1));
    EXPECT_OK(doca_verbs_eth_sq_init_attr_set_l4_chksum_offload(attributes, 1));
    return attributes;
  }

  /// A host queue, all of whose receives are the start of `memory`.
  doca_verbs_cq* make_receiver(u16 id) {
    doca_verbs_cq* const cq = make_cq();
    doca_verbs_eth_rq_init_attr* const attributes = rq_attributes(id, 64);
    doca_verbs_eth_rq* rq = nullptr;
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_cq(attributes, cq));
    EXPECT_OK(doca_verbs_eth_rq_create(context, attributes, &rq));
    own(rq, doca_verbs_eth_rq_destroy);
    ibv_sge into{reinterpret_cast<u64>(memory.data()), 2048, mr->lkey};
    ibv_recv_wr request{.sg_list = &into, .num_sge = 1};
    for (int i = 0; i < 64; ++i)
      EXPECT_EQ(doca_verbs_bridge_eth_rq_post_recv(rq, &request, nullptr), 0);
    return cq;
  }

  static int count(doca_verbs_cq* cq) {
    ibv_wc done[64];
    return doca_verbs_bridge_poll_cq(cq, 64, done);
  }

  doca_flow_pipe* make_pipe(doca_flow_pipe_type type, bool is_root, const doca_flow_match& match,
                            const doca_flow_match* mask, const doca_flow_fwd* forward,
                            const doca_flow_fwd* miss = nullptr) {
    doca_flow_pipe_cfg* config = nullptr;
    doca_flow_pipe* pipe = nullptr;
    EXPECT_OK(doca_flow_pipe_cfg_create(&config, port));
    own(config, doca_flow_pipe_cfg_destroy);
    EXPECT_OK(doca_flow_pipe_cfg_set_type(config, type));
    EXPECT_OK(doca_flow_pipe_cfg_set_is_root(config, is_root));
    EXPECT_OK(doca_flow_pipe_cfg_set_match(config, &match, mask));
    refusal = doca_flow_pipe_create(config, forward, miss, &pipe);
    return pipe;
  }

  doca_flow_pipe_entry* add_entry(doca_flow_pipe* pipe, const doca_flow_match& match = {},
                                  const doca_flow_fwd* forward = nullptr) {
    const doca_flow_monitor monitor{DOCA_FLOW_RESOURCE_TYPE_NON_SHARED};
    doca_flow_pipe_entry* entry = nullptr;
    refusal = doca_flow_pipe_basic_add_entry(0, pipe, &match, 0, nullptr, &monitor, forward, 0,
                                             &told, &entry);
    return entry;
  }

  doca_flow_fwd to_queues(u16 first, int number = 1) {
    return {.type = DOCA_FLOW_FWD_RSS,
            .rss_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
            .rss = {.outer_flags = DOCA_FLOW_RSS_IPV4 | DOCA_FLOW_RSS_TCP,
                    .queues_array = &ids[first],
                    .nr_queues = number}};
  }

  std::vector<std::function<void()>> undo;
  std::vector<doca_flow_entry_op> told;
  std::array<u16, 4> ids{0, 1, 2, 3};
  Bytes memory = Bytes(8192);
  doca_error_t refusal = DOCA_SUCCESS;
  doca_verbs_context* context = nullptr;
  doca_verbs_pd* pd = nullptr;
  doca_dev* device = nullptr;
  doca_flow_port* port = nullptr;
  ibv_mr* mr = nullptr;
};

TEST_F(DocaEthernet, ABasicPipeHasIgnoredConstantAndChangeableFields) {
  doca_verbs_cq* const queues[] = {make_receiver(0), make_receiver(1), make_receiver(2)};
  doca_flow_match pattern{};
  pattern.outer.l3_type = DOCA_FLOW_L3_TYPE_IP4;
  pattern.outer.ip4.dst_ip = htonl(0x0a000002);
  pattern.outer.l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_TRANSPORT;
  pattern.outer.transport.dst_port = 0xffff;
  const doca_flow_fwd changeable{.type = DOCA_FLOW_FWD_CHANGEABLE}, miss = to_queues(2);
  doca_flow_pipe* const pipe =
      make_pipe(DOCA_FLOW_PIPE_BASIC, true, pattern, nullptr, &changeable, &miss);
  doca_flow_pipe_entry* entry = nullptr;
  for (const u16 queue : {0, 1}) {
    doca_flow_match match{};
    match.outer.transport.dst_port = htons(80 + queue);
    const doca_flow_fwd forward = to_queues(queue);
    entry = add_entry(pipe, match, &forward);
  }
  EXPECT_EQ(doca_flow_pipe_entry_get_status(entry), DOCA_FLOW_ENTRY_STATUS_IN_PROCESS);
  EXPECT_OK(doca_flow_entries_process(port, 0, 0, 0));
  EXPECT_EQ(doca_flow_pipe_entry_get_status(entry), DOCA_FLOW_ENTRY_STATUS_SUCCESS);

  const auto queue_of = [&](const Packet& packet) {
    sender.send(packet.frame());
    return std::ranges::find_if(queues, count) - queues;
  };
  EXPECT_EQ(queue_of({.to_port = 80}), 0);
  EXPECT_EQ(queue_of({.from = "1.2.3.4", .protocol = IPPROTO_TCP, .to_port = 81}), 1);
  EXPECT_EQ(queue_of({.to = "10.0.0.3", .to_port = 81}), 2);
  EXPECT_EQ(queue_of({.to_port = 82}), 2);
  doca_flow_resource_query query{};
  EXPECT_OK(doca_flow_resource_query_entry(entry, &query));
  EXPECT_EQ(query.counter.total_pkts, 1U);
  EXPECT_EQ(query.counter.total_bytes, 67U);

  EXPECT_OK(doca_flow_pipe_remove_entry(0, DOCA_FLOW_ENTRY_FLAGS_NO_WAIT, entry));
  EXPECT_OK(doca_flow_entries_process(port, 0, 0, 1));
  EXPECT_EQ(queue_of({.to_port = 81}), 2);
  EXPECT_THAT(told,
              ElementsAre(DOCA_FLOW_ENTRY_OP_ADD, DOCA_FLOW_ENTRY_OP_ADD, DOCA_FLOW_ENTRY_OP_DEL));
}

TEST_F(DocaEthernet, AControlPipeLeadsToAMaskedPipeThatSpreads) {
  doca_verbs_cq* const queues[] = {make_receiver(0), make_receiver(1), make_receiver(2),
                                   make_receiver(3)};
  doca_flow_match subnet{}, mask{}, tcp{};
  subnet.outer.l3_type = DOCA_FLOW_L3_TYPE_IP4;
  subnet.outer.ip4.src_ip = htonl(0x42000000);
  mask.outer.ip4.src_ip = htonl(0xff000000);
  tcp.parser_meta.outer_l4_type = DOCA_FLOW_L4_META_TCP;
  const doca_flow_fwd spread = to_queues(0, 4), drop{.type = DOCA_FLOW_FWD_DROP};
  const doca_flow_fwd onward{
      .type = DOCA_FLOW_FWD_PIPE,
      .next_pipe = make_pipe(DOCA_FLOW_PIPE_BASIC, false, subnet, &mask, &spread)};
  add_entry(onward.next_pipe);
  doca_flow_pipe* const root = make_pipe(DOCA_FLOW_PIPE_CONTROL, true, {}, nullptr, nullptr);
  const auto add = [&](const doca_flow_match* match, u32 priority, const doca_flow_fwd& forward) {
    EXPECT_OK(doca_flow_pipe_control_add_entry(0, root, match, nullptr, nullptr, nullptr, nullptr,
                                               nullptr, nullptr, priority, &forward, &told,
                                               nullptr));
  };
  add(nullptr, 1, drop);
  add(&tcp, 0, onward);

  // The first of Microsoft's vectors, whose hash is 0x51ccc178.
  Packet packet{.from = "66.9.149.187",
                .to = "161.142.100.80",
                .protocol = IPPROTO_TCP,
                .from_port = 2794,
                .to_port = 1766};
  sender.send(packet.frame());
  EXPECT_EQ(count(queues[0]), 1);
  for (packet.from_port = 0; packet.from_port < 64; ++packet.from_port) sender.send(packet.frame());
  for (doca_verbs_cq* const queue : queues) EXPECT_EQ(count(queue), 16);
  sender.send(Packet{.protocol = IPPROTO_TCP}.frame());
  sender.send(Packet{.from = "66.0.0.1"}.frame());
  EXPECT_EQ(drops(), (Drops{{"by a rule", 1}, {"no rule", 1}}));
}

TEST_F(DocaEthernet, MistakesAreRefused) {
  make_receiver(0);
  testing::internal::CaptureStderr();
  const doca_flow_fwd unknown = to_queues(1);
  make_pipe(DOCA_FLOW_PIPE_BASIC, true, {}, nullptr, &unknown);
  EXPECT_EQ(refusal, DOCA_ERROR_NOT_FOUND);
  add_entry(make_pipe(DOCA_FLOW_PIPE_BASIC, true, {}, nullptr, nullptr));
  EXPECT_EQ(refusal, DOCA_ERROR_INVALID_VALUE);
  make_pipe(DOCA_FLOW_PIPE_BASIC, true, {}, nullptr, nullptr);
  EXPECT_EQ(refusal, DOCA_ERROR_ALREADY_EXIST);
  doca_verbs_eth_rq* rq = nullptr;
  doca_verbs_eth_rq_init_attr* const same_id = rq_attributes(0, 1);
  EXPECT_EQ(doca_verbs_eth_rq_create(context, same_id, &rq), DOCA_ERROR_INVALID_VALUE);
  EXPECT_OK(doca_verbs_eth_rq_init_attr_set_cq(same_id, make_cq()));
  EXPECT_EQ(doca_verbs_eth_rq_create(context, same_id, &rq), DOCA_ERROR_ALREADY_EXIST);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("has no receive queue with ID 1"));
}

TEST_F(DocaEthernet, TheHostSendsWithChecksums) {
  doca_verbs_cq* const cq = make_cq();
  doca_verbs_eth_sq_init_attr* const attributes = sq_attributes();
  doca_verbs_eth_sq* sq = nullptr;
  EXPECT_OK(doca_verbs_eth_sq_init_attr_set_cq(attributes, cq));
  EXPECT_OK(doca_verbs_eth_sq_create(context, attributes, &sq));
  own(sq, doca_verbs_eth_sq_destroy);
  sender.flow();
  const Bytes frame = Packet{.checksums = false}.frame();
  std::ranges::copy(frame, memory.begin());
  ibv_sge from{reinterpret_cast<u64>(memory.data()), u32(frame.size()), mr->lkey};
  ibv_send_wr request{
      .sg_list = &from, .num_sge = 1, .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED};
  EXPECT_EQ(doca_verbs_bridge_eth_sq_post_send(sq, &request, nullptr), 0);
  EXPECT_EQ(count(cq), 1);
  EXPECT_THAT(sender.take(), ElementsAre(Packet().frame()));
}

TEST_F(DocaEthernet, TheDpaReflectsFrames) {
  doca_dpa* dpa = nullptr;
  EXPECT_OK(doca_dpa_create(device, &dpa));
  own(dpa, doca_dpa_destroy);
  EXPECT_OK(doca_dpa_set_app(dpa, ethernet_app));
  EXPECT_OK(doca_dpa_start(dpa));
  doca_dpa_completion* completion = nullptr;
  EXPECT_OK(doca_dpa_completion_create(dpa, 4, &completion));
  own(completion, doca_dpa_completion_destroy);
  EXPECT_OK(doca_dpa_completion_start(completion));

  doca_verbs_eth_rq_init_attr* const receiving = rq_attributes(0, 4);
  doca_verbs_eth_rq* rq = nullptr;
  EXPECT_OK(doca_verbs_eth_rq_init_attr_set_dpa(receiving, dpa));
  EXPECT_OK(doca_verbs_eth_rq_init_attr_set_dpa_completion(receiving, completion));
  EXPECT_OK(doca_verbs_eth_rq_init_attr_set_external_datapath_en(receiving, 1));
  EXPECT_OK(doca_verbs_eth_rq_create(context, receiving, &rq));
  own(rq, doca_verbs_eth_rq_destroy);
  doca_verbs_eth_sq_init_attr* const sending = sq_attributes();
  doca_verbs_eth_sq* sq = nullptr;
  EXPECT_OK(doca_verbs_eth_sq_init_attr_set_dpa_completion(sending, completion));
  EXPECT_OK(doca_verbs_eth_sq_init_attr_set_external_datapath_en(sending, 1));
  EXPECT_OK(doca_verbs_eth_sq_create(context, sending, &sq));
  own(sq, doca_verbs_eth_sq_destroy);
  const doca_flow_fwd forward = to_queues(0);
  add_entry(make_pipe(DOCA_FLOW_PIPE_BASIC, true, {}, nullptr, &forward));
  sender.flow();

  u64 rq_handle = 0, sq_handle = 0, completions = 0, result = 0;
  const u64 buffers = reinterpret_cast<u64>(memory.data());
  EXPECT_OK(doca_verbs_eth_rq_get_dpa_handle(rq, dpa, &rq_handle));
  EXPECT_OK(doca_verbs_eth_sq_get_dpa_handle(sq, dpa, &sq_handle));
  EXPECT_OK(doca_dpa_completion_get_dpa_handle(completion, &completions));
  EXPECT_OK(doca_dpa_rpc(dpa, queue_numbers, &result, rq_handle, sq_handle));
  EXPECT_EQ(result, u64{doca_verbs_eth_rq_get_rqn(rq)} << 32 | doca_verbs_eth_sq_get_sqn(sq));
  EXPECT_OK(doca_dpa_rpc(dpa, post_receives, &result, rq_handle, buffers, mr->lkey));
  EXPECT_EQ(result, 4U);
  for (u16 i = 0; i < 10; ++i) {
    const Bytes frame = Packet{.to_port = i, .checksums = false}.frame();
    sender.send(frame);
    EXPECT_OK(doca_dpa_rpc(dpa, reflect, &result, rq_handle, sq_handle, completions,
                           buffers + i % 4 * 2048, mr->lkey, u32(frame.size())));
    EXPECT_EQ(result, i + 1U);
    EXPECT_THAT(sender.take(), ElementsAre(Packet{.to_port = i}.frame()));
  }

  testing::internal::CaptureStderr();
  EXPECT_NE(doca_dpa_rpc(dpa, queue_numbers, &result, sq_handle, rq_handle), DOCA_SUCCESS);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("stale-handle"));
}

}  // namespace
}  // namespace softdpa::test
