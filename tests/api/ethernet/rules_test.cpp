// Direct rules, and the DevX commands behind their actions.
#include <infiniband/mlx5dv.h>

#include <functional>
#include <list>

#include "base/endian.h"
#include "ether/spread.h"
#include "rig.h"

namespace softdpa::test {
namespace {

/// Microsoft's "Verifying the RSS Hash Calculation".
struct RssVector {
  const char* from;
  u16 from_port;
  const char* to;
  u16 to_port;
  u32 of_addresses;
  u32 with_ports;
};
constexpr RssVector rss_vectors[] = {
    {"66.9.149.187", 2794, "161.142.100.80", 1766, 0x323e8fc2, 0x51ccc178},
    {"199.92.111.2", 14230, "65.69.140.83", 4739, 0xd718262a, 0xc626b0ea},
    {"24.19.198.95", 12898, "12.22.207.184", 38024, 0xd2d0a5de, 0x5c2b394a},
    {"38.27.205.30", 48228, "209.142.163.6", 2217, 0x82989176, 0xafc7327f},
    {"153.39.163.191", 44251, "202.188.127.2", 1303, 0x5d1809c5, 0x10e828a2},
    {"3ffe:2501:200:1fff::7", 2794, "3ffe:2501:200:3::1", 1766, 0x2cc18cd5, 0x40207d3d},
    {"3ffe:501:8::260:97ff:fe40:efab", 14230, "ff02::1", 4739, 0x0f0c461c, 0xdde51bbf},
    {"3ffe:1900:4545:3:200:f8ff:fe21:67cf", 44251, "fe80::200:f8ff:fe21:67cf", 38024, 0x4b61e985,
     0x02d1feef}};
constexpr u64 rss_key[] = {0x6d5a56da255b0ec2, 0x4167253d43a38fb0, 0xd0ca2bcbae7b30b4,
                           0x77cb2da38030f20c, 0x6a42b73bbeac01fa};

/// A mask or a value: some bytes at an offset of the outer headers.
struct Match {
  explicit Match(size_t offset = 0, const Bytes& bytes = {}) {
    std::ranges::copy(bytes, &data[offset]);
  }
  mlx5dv_flow_match_parameters* get() {
    return reinterpret_cast<mlx5dv_flow_match_parameters*>(this);
  }

  size_t size = 128;
  u8 data[128] = {};
};
constexpr size_t source_mac_end = 5, udp_destination = 30;

class DirectRules : public Cabled {
 protected:
  void TearDown() override {
    for (; !made.empty(); made.pop_back()) made.back()();
  }

  template <class T>
  T* own(T* object, int (*destroy)(T*)) {
    if (object == nullptr) throw std::runtime_error("it was refused");
    made.emplace_back([=] { EXPECT_EQ(destroy(object), 0); });
    return object;
  }
  mlx5dv_dr_action* own(mlx5dv_dr_action* action) { return own(action, mlx5dv_dr_action_destroy); }

  mlx5dv_dr_domain* domain(mlx5dv_dr_domain_type type, Adapter& on) {
    return own(mlx5dv_dr_domain_create(on.context, type), mlx5dv_dr_domain_destroy);
  }
  mlx5dv_dr_table* table(mlx5dv_dr_domain* in, u32 level) {
    return own(mlx5dv_dr_table_create(in, level), mlx5dv_dr_table_destroy);
  }
  mlx5dv_dr_matcher* matcher(mlx5dv_dr_table* in, Match mask = Match(), u16 priority = 0) {
    return own(mlx5dv_dr_matcher_create(in, priority, 1, mask.get()), mlx5dv_dr_matcher_destroy);
  }
  static mlx5dv_dr_rule* try_rule(mlx5dv_dr_matcher* in, Match value,
                                  std::vector<mlx5dv_dr_action*> actions) {
    return mlx5dv_dr_rule_create(in, value.get(), actions.size(), actions.data());
  }
  void rule(mlx5dv_dr_matcher* in, const Match& value, std::vector<mlx5dv_dr_action*> actions) {
    own(try_rule(in, value, std::move(actions)), mlx5dv_dr_rule_destroy);
  }
  mlx5dv_dr_action* to(const RawQp& qp) { return own(mlx5dv_dr_action_create_dest_ibv_qp(qp.qp)); }

  /// `words` are by their offset in bytes.
  static Bytes command(u16 opcode, size_t size, const std::map<size_t, u32>& words) {
    Bytes bytes(size);
    store_big_endian(bytes.data(), opcode);
    for (const auto& [offset, word] : words) store_big_endian(&bytes[offset], word);
    return bytes;
  }
  mlx5dv_devx_obj* try_object(const Bytes& in) {
    u8 out[16] = {};
    mlx5dv_devx_obj* const result =
        mlx5dv_devx_obj_create(adapter.context, in.data(), in.size(), out, sizeof out);
    number = load_big_endian<u32>(&out[8]);
    return result;
  }
  mlx5dv_devx_obj* object(const Bytes& in) { return own(try_object(in), mlx5dv_devx_obj_destroy); }

  std::vector<std::function<void()>> made;
  mlx5dv_dr_domain* const receiving = domain(MLX5DV_DR_DOMAIN_TYPE_NIC_RX, adapter);
  mlx5dv_dr_table* const root = table(receiving, 0);
  u32 number = 0;  ///< Of the last DevX object.
};

TEST_F(DirectRules, ToeplitzPicksTheQueuesOfMicrosoftsVectors) {
  constexpr u32 queues = 256;
  std::list<RawQp> receivers;
  std::map<size_t, u32> table_words{{52, queues}, {56, queues}};
  for (u32 i = 0; i < queues; ++i)
    table_words[272 + 4 * i] = receivers.emplace_back(adapter, 1).qp->qp_num;
  object(command(0x816, 16, {}));
  const u32 transport_domain = number;
  object(command(0x916, 272 + 4 * queues, table_words));
  const u32 queue_table = number;

  for (const RssVector& vector : rss_vectors) {
    const u32 ipv6 = std::strchr(vector.from, ':') != nullptr ? 1U << 31 : 0;
    const Bytes frame = Packet{.from = vector.from,
                               .to = vector.to,
                               .protocol = IPPROTO_TCP,
                               .from_port = vector.from_port,
                               .to_port = vector.to_port}
                            .frame();
    for (const auto& [fields, hash] :
         {std::pair{3, vector.of_addresses}, {15, vector.with_ports}}) {
      Bytes tir = command(0x900, 272,
                          {{36, 1 << 28},
                           {64, queue_table},
                           {68, 2 << 28 | transport_domain},
                           {112, ipv6 | fields}});
      for (size_t i = 0; i < 5; ++i) store_big_endian(&tir[72 + 8 * i], rss_key[i]);
      mlx5dv_dr_rule* const spread = try_rule(
          matcher(root), Match(), {own(mlx5dv_dr_action_create_dest_devx_tir(object(tir)))});
      sender.send(frame);
      EXPECT_EQ(std::next(receivers.begin(), hash % queues)->take().size(), 1U) << vector.from;
      EXPECT_EQ(mlx5dv_dr_rule_destroy(spread), 0);

      // The rest of the hash is only in the completion entry, which libibverbs does not show.
      const ether::Spread whole({1},
                                {.ipv4 = true, .ipv6 = true, .tcp = true, .fields = u32(fields)});
      EXPECT_EQ(whole.hash(ether::parse_headers(frame)), hash);
    }
  }
}

TEST_F(DirectRules, TablesLeadOnCountAndChangeTags) {
  RawQp first(adapter), second(adapter);
  mlx5dv_dr_table* const next = table(receiving, 1);
  mlx5dv_devx_obj* const counter = object(command(0x939, 16, {}));
  rule(matcher(root, Match(source_mac_end, {0xff})), Match(source_mac_end, {1}),
       {own(mlx5dv_dr_action_create_pop_vlan()),
        own(mlx5dv_dr_action_create_flow_counter(counter, 0)),
        own(mlx5dv_dr_action_create_dest_table(next))});
  mlx5dv_dr_action_dest_attr both[] = {{MLX5DV_DR_ACTION_DEST, {to(first)}},
                                       {MLX5DV_DR_ACTION_DEST, {to(second)}}};
  mlx5dv_dr_action_dest_attr* list[] = {both, both + 1};
  mlx5dv_dr_matcher* const by_port = matcher(next, Match(udp_destination, {0xff, 0xff}));
  rule(by_port, Match(udp_destination, {0, 1}), {to(first)});
  rule(by_port, Match(udp_destination, {0, 2}),
       {own(mlx5dv_dr_action_create_dest_array(receiving, 2, list))});
  rule(matcher(next, Match(), 1), Match(), {own(mlx5dv_dr_action_create_drop())});

  for (const u16 port : {1, 2, 3}) sender.send(Packet{.vlan = 9, .to_port = port}.frame());
  sender.send(Packet{.from_mac = {}, .to_port = 1}.frame());
  EXPECT_THAT(first.take(),
              ElementsAre(Packet{.to_port = 1}.frame(), Packet{.to_port = 2}.frame()));
  EXPECT_THAT(second.take(), ElementsAre(Packet{.to_port = 2}.frame()));
  EXPECT_EQ(drops(), (Drops{{"by a rule", 1}, {"no rule", 1}}));

  const Bytes query = command(0x93b, 32, {{24, 1U << 31}, {28, number}});
  for (const u64 frames : {3, 0}) {
    u8 out[32];
    ASSERT_EQ(mlx5dv_devx_obj_query(counter, query.data(), query.size(), out, sizeof out), 0);
    EXPECT_EQ(load_big_endian<u64>(&out[16]), frames);
    EXPECT_EQ(load_big_endian<u64>(&out[24]), frames * Packet().frame().size());
  }
}

TEST_F(DirectRules, SentFramesGoToTheWireUnlessARuleSaysOtherwise) {
  RawQp receiver(adapter);
  receiver.flow();
  mlx5dv_dr_domain* const eswitch = domain(MLX5DV_DR_DOMAIN_TYPE_FDB, far_adapter);
  mlx5dv_dr_table* const second = table(eswitch, 1);
  mlx5dv_dr_matcher* const by_port =
      matcher(table(eswitch, 0), Match(udp_destination, {0xff, 0xff}));
  rule(by_port, Match(udp_destination, {0, 1}), {own(mlx5dv_dr_action_create_dest_table(second))});
  rule(by_port, Match(udp_destination, {0, 2}), {own(mlx5dv_dr_action_create_drop())});
  rule(matcher(second), Match(),
       {own(mlx5dv_dr_action_create_push_vlan(eswitch, htonl(0x81000005))),
        own(mlx5dv_dr_action_create_dest_vport(eswitch, 0xffff))});
  for (const u16 port : {1, 2, 3}) sender.send(Packet{.to_port = port}.frame());
  EXPECT_THAT(receiver.take(),
              ElementsAre(Packet{.vlan = 5, .to_port = 1}.frame(), Packet{.to_port = 3}.frame()));
}

TEST_F(DirectRules, ACircleOfTablesOrAQueueThatHasGoneOnlyDrops) {
  mlx5dv_dr_table* const circle = table(receiving, 1);
  mlx5dv_dr_action* const again = own(mlx5dv_dr_action_create_dest_table(circle));
  rule(matcher(circle), Match(), {again});
  rule(matcher(root, Match(udp_destination, {0xff, 0xff})), Match(udp_destination, {0, 1}),
       {again});
  {
    const RawQp gone(adapter);
    rule(matcher(root, Match(), 1), Match(), {to(gone)});
  }
  for (const u16 port : {1, 2}) sender.send(Packet{.to_port = port}.frame());
  EXPECT_EQ(drops(), (Drops{{"by a rule", 1}, {"no buffer", 1}}));
}

TEST_F(DirectRules, MistakesAreRefused) {
  RawQp receiver(adapter);
  const auto refused = [](const void* result, int error) {
    return result == nullptr && errno == error;
  };
  testing::internal::CaptureStderr();
  mlx5dv_dr_matcher* const all = matcher(root);
  EXPECT_TRUE(refused(try_rule(all, Match(0, {1}), {to(receiver)}), EINVAL));
  EXPECT_TRUE(refused(try_rule(all, Match(), {to(receiver), to(receiver)}), EINVAL));
  EXPECT_TRUE(refused(try_rule(all, Match(), {to(sender)}), EINVAL));
  EXPECT_TRUE(refused(mlx5dv_dr_matcher_create(root, 0, 3, Match(64, {1}).get()), EOPNOTSUPP));
  EXPECT_TRUE(refused(mlx5dv_dr_action_create_dest_vport(receiving, 0xffff), EINVAL));
  EXPECT_TRUE(refused(mlx5dv_dr_action_create_dest_table(root), EINVAL));
  EXPECT_TRUE(refused(
      try_object(command(0x916, 276, {{52, 2}, {56, 2}, {272, receiver.qp->qp_num}})), EINVAL));
  EXPECT_TRUE(refused(try_object(command(0x900, 272, {{36, 1 << 28}, {64, 12345}})), EINVAL));
  EXPECT_TRUE(refused(try_object(command(0x500, 272, {})), EOPNOTSUPP));
  EXPECT_EQ(mlx5dv_dr_table_destroy(root), EBUSY);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("the table is still used by a matcher"));
}

}  // namespace
}  // namespace softdpa::test
