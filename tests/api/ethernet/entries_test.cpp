// What only a program that fills the rings itself can see, and the tables against a model.
#include <infiniband/mlx5dv.h>

#include <list>
#include <random>

#include "ether/ethernet.h"
#include "nic/queue_pair.h"
#include "rig.h"
#include "runtime/nic.h"

namespace softdpa::test {
namespace {

/// Both ends of the cable, with rings in the layouts of mlx5dv.h.
class RawRings : public InRun {
 protected:
  RawRings() {
    sq.connect({});
    rq.connect({});
    mlx5dv_set_data_seg(&memory.receive, sizeof memory.in, key_in.key(), address(memory.in));
    memory.record.receive = 1;
  }

  static u64 address(const void* pointer) { return reinterpret_cast<u64>(pointer); }

  /// Sends `frame` with its first `inlined` bytes in the entry, and returns what came.
  Bytes send(const Bytes& frame, u16 inlined, u16 inline_size, u16 start = 0) {
    std::ranges::copy(frame, memory.out);
    auto* const ethernet = reinterpret_cast<mlx5_wqe_eth_seg*>(&memory.sends[16]);
    ethernet->inline_hdr_sz = htons(inline_size);
    store_big_endian(ethernet->inline_hdr_start, start);
    std::copy_n(frame.begin(), inlined, &memory.sends[30]);
    const u8 segments = align_up(30 + inlined, 16) / 16;
    mlx5dv_set_data_seg(reinterpret_cast<mlx5_wqe_data_seg*>(&memory.sends[size_t{16} * segments]),
                        frame.size() - inlined, key_out.key(), address(memory.out + inlined));
    mlx5dv_set_ctrl_seg(reinterpret_cast<mlx5_wqe_ctrl_seg*>(memory.sends), 0, MLX5_OPCODE_SEND, 0,
                        sq.number(), 0, segments + 1, 0, 0);
    sq.ring(segments / 4 + 1, nic::Payload::at_doorbell);
    return {memory.in, memory.in + ntohl(memory.done.byte_cnt)};
  }

  struct alignas(64) {
    u8 sends[256];
    mlx5_cqe64 done;
    mlx5_wqe_data_seg receive;
    nic::DoorbellRecord record;
    u8 out[256];
    u8 in[256];
  } memory{};
  nic::Nic& card = runtime::nic();
  nic::ProtectionDomain near = card.new_domain(card.card().functions()[0]);
  nic::ProtectionDomain far = card.new_domain(card.card().functions()[1]);
  nic::Region all{nic::Place::of(&memory), sizeof memory, nic::access::local_write};
  nic::MemoryKey key_in{near, all};
  nic::MemoryKey key_out{far, all};
  nic::CompletionQueue cq{
      card, {.ring = nic::Place::of(&memory.done), .size = 1, .ignore_overrun = true}};
  nic::ReceiveQueue receives{near,
                             {.ring = nic::Place::of(&memory.receive),
                              .size = 1,
                              .doorbell = nic::Place::of(&memory.record)}};
  nic::QueuePair sq{far, ether::raw(far, nic::QpConfig{.send_ring = nic::Place::of(memory.sends),
                                                       .send_blocks = 4,
                                                       .send_cq = &cq})};
  nic::QueuePair rq{
      near, ether::raw(
                near, nic::QpConfig{.receives = &receives, .receive_cq = &cq, .strip_vlan = true})};
  ether::FlowRule rule{card,
                       *near.function,
                       ether::Stage::receive,
                       {.actions = {.receivers = {std::make_shared<ether::Spread>(rq.number())}}}};
};

TEST_F(RawRings, AnInlineHeaderRunsIntoTheNextBlock) {
  const Bytes frame = Writer().add(Packet().frame()).put(0x010203, 3).bytes;
  EXPECT_EQ(send(frame, 42, 42), frame);
  EXPECT_EQ(mlx5dv_get_cqe_opcode(&memory.done), MLX5_CQE_RESP_SEND);
  EXPECT_EQ(memory.done.hds_ip_ext, MLX5_CQE_L2_OK | MLX5_CQE_L3_OK | MLX5_CQE_L4_OK);
  EXPECT_EQ(memory.done.l4_hdr_type_etc, 0x20 | MLX5_CQE_L3_HDR_TYPE_IPV4 << 2);
  EXPECT_EQ(load_big_endian<u16>(memory.done.rsvd20 + 2),
            u16(~internet_checksum({frame.begin() + 14, frame.end()})));
}

TEST_F(RawRings, ATagIsInsertedAndStripped) {
  EXPECT_EQ(send(Packet().frame(), 0, 0x8000, 0x2005), Packet().frame());
  EXPECT_EQ(ntohs(memory.done.vlan_info), 0x2005);
  EXPECT_EQ(memory.done.l4_hdr_type_etc & 1, 1);
}

TEST_F(RawRings, AnInlineHeaderBeyondTheEntryFailsTheQueue) {
  testing::internal::CaptureStderr();
  send(Packet().frame(), 0, 500);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("segment count is too small"));
  EXPECT_EQ(mlx5dv_get_cqe_opcode(&memory.done), MLX5_CQE_REQ_ERR);
  EXPECT_EQ(sq.state(), nic::QpState::error);
}

TEST(Steering, ATableFindsWhatASearchOfAllRulesDoes) {
  std::minstd_rand random(1);
  const auto fields = [&](u8 low) {
    ether::Fields made;
    made.source_mac[0] = random() % 4;
    made.protocol = random() % 4;
    made.destination_ip[15] = random() % 4 | low;
    return made;
  };
  ether::Table table;
  std::list<ether::Table::Entry> entries;
  for (int turn = 0; turn < 3000; ++turn) {
    table.add(entries.emplace_back(ether::Table::Entry{{fields(1), fields(0), u32(random() % 5)}}));
    while (entries.size() > 20 + turn % 1000 / 5U) {
      const auto victim = std::next(entries.begin(), random() % entries.size());
      table.remove(*victim);
      entries.erase(victim);
    }
    const ether::Fields frame = fields(0);
    const ether::Table::Entry* best = nullptr;
    for (const ether::Table::Entry& entry : entries) {
      u64 differences = 0;
      for (size_t i = 0; i < 8; ++i)
        differences |=
            (frame.words()[i] ^ entry.spec.value.words()[i]) & entry.spec.mask.words()[i];
      if (differences == 0 && (best == nullptr || entry.spec.priority < best->spec.priority))
        best = &entry;
    }
    ASSERT_EQ(table.find(frame), best) << turn;
  }
}

TEST(Steering, AnyBytesAreParsedAndGetChecksumsThatHold) {
  std::minstd_rand random(1);
  const Bytes seeds[] = {Packet{.vlan = 1}.frame(), Packet{.protocol = IPPROTO_TCP}.frame(),
                         Packet{.from = "::1", .to = "::2"}.frame()};
  for (int turn = 0; turn < 20000; ++turn) {
    const Bytes& seed = seeds[turn % 3];
    Bytes frame(seed.begin(), seed.end() - (turn % 2 == 0 ? 0 : random() % (seed.size() - 13)));
    for (int i = 0; i < 3; ++i) frame[random() % frame.size()] = random() % 2 * random();
    ether::fill_checksums(frame, true, true);
    const ether::Headers headers = ether::parse_headers(frame);
    ASSERT_EQ(headers.fields.checks & 3, headers.fields.checks >> 2 & 3) << turn;
    ASSERT_EQ(headers.sum, u16(~internet_checksum({frame.begin() + headers.network, frame.end()})))
        << turn;
  }
}

TEST(Steering, ASymmetricHashIsTheSameBothWays) {
  const ether::Spread spread({1}, {.ipv4 = true, .udp = true, .fields = 15, .symmetric = true});
  const auto hash = [&](const Packet& packet) {
    return spread.hash(ether::parse_headers(packet.frame()));
  };
  EXPECT_EQ(hash({}),
            hash({.from = "10.0.0.2", .to = "10.0.0.1", .from_port = 2000, .to_port = 1000}));
  EXPECT_NE(hash({}), hash({.to_port = 1}));
}

}  // namespace
}  // namespace softdpa::test
