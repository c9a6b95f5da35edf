// RDMI's PRM commands. Fields are set bit by bit, as the manual describes them.
#include <softdpa_conn_info.h>

#include <set>

#include "rig.h"

namespace softdpa::test {
namespace {

struct Bits {
  u32 offset;
  u32 width;
  u32 value;
};

constexpr u32 context_bit = 24 * 8;

Bytes prm_command(u16 opcode, const std::vector<Bits>& fields = {}, size_t size = 256) {
  Bytes bytes(std::max<size_t>(size, 2));
  bytes[0] = opcode >> 8;
  bytes[1] = opcode;
  for (const auto& [offset, width, value] : fields) {
    for (u32 bit = 0; bit < width; ++bit) {
      const u32 place = context_bit + offset + bit;
      bytes[place / 8] |= (value >> (width - 1 - bit) & 1) << (7 - place % 8);
    }
  }
  bytes.resize(size);
  return bytes;
}

class Commands : public Initiators {
 protected:
  /// Returns the status in its reply.
  u8 run(u32 op_type, const Bytes& command) const {
    std::array<u8, 16> reply{};
    ok(doca_rdmi_connection_set_input(end.connection, op_type, command.data(), command.size()));
    ok((op_type == 0x500
            ? doca_rdmi_connection_set_qp_create_out
            : doca_rdmi_connection_set_qp_modify_out)(end.connection, reply.data(), reply.size()));
    return reply[0];
  }

  Bytes query() const {
    Bytes reply(272, 0xff);
    ok(doca_rdmi_connection_set_qp_query_out(end.connection, reply.data(), reply.size()));
    return reply;
  }

  RdmiEnd end;
};

TEST_F(Commands, ConnectAQpAndAQueryGivesBackEveryField) {
  end = make_end(Datapath::host);
  const RdmiEnd peer = make_end(Datapath::host);
  const Bytes details = peer.details();
  softdpa_conn_info theirs{};
  ok(softdpa_conn_info_unpack(details.data(), details.size(), &theirs));
  std::vector<Bits> fields{
      {0x51, 4, 3},  {0x1e8, 8, 1},          {0x490, 1, 1},          {0x492, 1, 1},  {0x40, 3, 2},
      {0x108, 8, 3}, {0xa8, 24, theirs.qpn}, {0x4a3, 5, 9},          {0x100, 5, 17}, {0x38d, 3, 5},
      {0x390, 3, 6}, {0x3c8, 24, 0xfffffe},  {0x4a8, 24, theirs.psn}};
  for (u32 i = 0; i < 16; ++i) fields.push_back({0x140 + 8 * i, 8, theirs.gid[i]});
  u32 state = 0;
  for (const u16 opcode : {0x500, 0x502, 0x503, 0x504}) {
    EXPECT_EQ(run(opcode, prm_command(opcode, fields)), 0);
    EXPECT_EQ(query()[24] >> 4, state++);
  }
  fields.push_back({0, 4, 3});
  EXPECT_EQ(query(), prm_command(0, fields, 272));

  std::array<u8, 16> created{};
  ok(doca_rdmi_connection_set_qp_create_out(end.connection, created.data(), created.size()));
  softdpa_conn_info own = theirs;
  own.qpn = created[9] << 16 | created[10] << 8 | created[11];
  own.psn = 0xfffffe;
  own.mtu_bytes = 512;
  Bytes blob(64);
  size_t size = blob.size();
  ok(softdpa_conn_info_pack(&own, blob.data(), &size));
  peer.connect(blob);
  end.start();
  peer.start();
  end.post(between(write_op, *end.memory, *peer.memory, 0, 5000));
  EXPECT_EQ(next_completion(end.send_cq).status, IBV_WC_SUCCESS);
  EXPECT_EQ(peer.memory->part(0, 5000), end.memory->part(0, 5000));

  // It allows reads, and no writes.
  peer.post(between(read_op, *peer.memory, *end.memory, 6000, 8));
  EXPECT_EQ(next_completion(peer.send_cq).status, IBV_WC_SUCCESS);
  peer.post(between(write_op, *peer.memory, *end.memory, 0, 8));
  EXPECT_EQ(next_completion(peer.send_cq).status, IBV_WC_REM_INV_REQ_ERR);
  EXPECT_THAT(take_reports(), HasSubstr("access flags"));
}

TEST_F(Commands, OneThatIsRejectedChangesNothingAndIsAFinding) {
  end = make_end(Datapath::host);
  const Bits port{0x1e8, 8, 1};
  const auto expect_rejection = [&](u32 op_type, const Bytes& command, u8 status,
                                    const char* text) {
    const Bytes before = query();
    EXPECT_EQ(run(op_type, command), status) << text;
    EXPECT_EQ(query(), before) << text;
    EXPECT_THAT(take_reports(), AllOf(HasSubstr("warning: rejected-command: "), HasSubstr(text)));
  };
  expect_rejection(0x501, prm_command(0x501), 0x02, "are 0x501: no QP command");
  expect_rejection(0x503, prm_command(0x502, {port}), 0x03, "its buffer holds RST2INIT_QP");
  expect_rejection(0x502, prm_command(0x502, {port}, 255), 0x50, "has 255 bytes, and needs 256");
  expect_rejection(0x50a, prm_command(0x50a, {}, 15), 0x50, "needs 16");
  expect_rejection(0x50b, prm_command(0x50b, {}, 1), 0x50, "only 1 byte");
  expect_rejection(0x500, prm_command(0x500, {{0x8, 8, 2}, {0x51, 4, 9}}), 0x03, "its st");
  expect_rejection(0x504, prm_command(0x504), 0x09, "the QP is in RESET, and not in RTR");
  expect_rejection(0x502, prm_command(0x502), 0x03, "vhca_port_num is 0");
  EXPECT_EQ(run(0x502, prm_command(0x502, {port})), 0);
  expect_rejection(0x503, prm_command(0x503, {{0x40, 3, 6}}), 0x03, "mtu is 6");
  expect_rejection(0x503, prm_command(0x503, {{0x40, 3, 1}, {0x108, 8, 4}}), 0x03,
                   "src_addr_index is 4");

  EXPECT_EQ(run(0x507, prm_command(0x507, {}, 16)), 0);
  EXPECT_EQ(end.info().qp_state, 6);
  EXPECT_EQ(run(0x50a, prm_command(0x50a, {}, 16)), 0);
  EXPECT_EQ(end.info().qp_state, 0);

  const Bytes command = prm_command(0x500);
  ok(doca_rdmi_poster_set_input(end.poster, 0x500, command.data(), command.size()));
  EXPECT_THAT(take_reports(), HasSubstr("a poster takes only CREATE_CQ"));
}

TEST_F(Commands, RandomOnesEitherSucceedOrChangeNothing) {
  end = make_end(Datapath::host);
  std::mt19937 random(1);
  std::set<u32> states;
  for (int round = 0; round < 2000; ++round) {
    Bytes command = random_bytes(random() % 8 == 0 ? 1 + random() % 300 : 256, round);
    const u16 opcode = 0x500 + random() % (random() % 4 == 0 ? 12 : 5);
    if (command.size() >= 256) {
      command[0] = opcode >> 8;
      command[1] = opcode;
      for (const u32 bit : {0x8, 0x108, 0x1e8}) command[(context_bit + bit) / 8] %= 2;
    }
    const Bytes before = query();
    if (run(opcode, command) != 0) {
      ASSERT_EQ(query(), before);
    }
    states.insert(end.info().qp_state);
  }
  EXPECT_EQ(states, (std::set<u32>{0, 1, 2, 3, 6}));
  take_reports();
}

TEST_F(Commands, DamagedDetailsConnectNothing) {
  end = make_end(Datapath::host);
  const Bytes good = make_gpi().details();
  for (size_t index = 0; index < good.size(); ++index) {
    Bytes bad = good;
    bad[index] ^= 0x10;
    EXPECT_EQ(softdpa_rdmi_connection_connect(end.connection, bad.data(), bad.size()),
              DOCA_ERROR_CONNECTION_ABORTED);
  }
  end.connect(good);
  take_reports();
}

}  // namespace
}  // namespace softdpa::test
