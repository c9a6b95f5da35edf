#include "card/card.h"

#include <gmock/gmock.h>

#include "support/environment.h"

namespace softdpa::test {
namespace {

using card::Card;
using testing::HasSubstr;

std::string card_refusal(std::string_view key, std::string_view value) {
  Settings settings;
  settings.set(key, value);
  return failure_of([&] { const Card card(settings); });
}

TEST(Card, IsFoundByEveryName) {
  const Card card{Settings()};
  ASSERT_EQ(card.functions().size(), 2U);
  for (const char* name :
       {"mlx5_0", "03:00.0", "0000:03:00.0", "enp3s0f0np0", "/dev/mst/mt41692_pciconf0"}) {
    EXPECT_EQ(card.find(name), card.functions().data()) << name;
  }
  EXPECT_EQ(card.function("/dev/mst/mt41692_pciconf0.1").name, "mlx5_1");
  EXPECT_EQ(card.find(card::Ipv4{127, 0, 0, 1})->name, "mlx5_0");
  for (const char* name : {"", "mlx5_2", "03:00.8", "3:0.0", "0001:03:00.0"}) {
    EXPECT_EQ(card.find(name), nullptr) << name;
  }
  EXPECT_THAT(failure_of([&] { card.function("eth0"); }), HasSubstr("mlx5_1 (0000:03:00.1)"));
}

TEST(Card, EveryGidLeadsToItsPort) {
  Settings settings;
  settings.addresses = "10.1.2.3";
  const Card card(settings);
  const auto gids = card.function("mlx5_0").gids();
  EXPECT_EQ(card::to_string(gids[0].gid), "fe80:0000:0000:0000:00da:0aff:fe01:0203");
  EXPECT_EQ(card::to_string(gids[3].gid), "0000:0000:0000:0000:0000:ffff:0a01:0203");
  EXPECT_EQ(card.function("mlx5_0").guid(), 0x00da0afffe010203U);
  for (const card::Function& function : card.functions()) {
    for (const card::GidEntry& entry : function.gids()) {
      EXPECT_EQ(card::ipv4_of(entry.gid), function.ipv4);
    }
  }
  EXPECT_EQ(card::ipv4_of(card::link_local_gid({0xa0, 0x88, 0xc2, 1, 2, 3})), std::nullopt);
}

TEST(Card, ArmSideHasSubfunctionsAndRepresentors) {
  Settings settings;
  settings.side = "dpu";
  const Card card(settings);
  ASSERT_EQ(card.functions().size(), 4U);
  EXPECT_EQ(card.function("03:00.1").name, "mlx5_1");
  EXPECT_EQ(card.function("mlx5_3").type, card::FunctionType::sf);
  const auto representors = card.representors(card.function("mlx5_1"));
  ASSERT_EQ(representors.size(), 2U);
  EXPECT_EQ(representors[0].function->side, card::Side::host);
  EXPECT_EQ(representors[1].function, &card.function("mlx5_3"));
  EXPECT_TRUE(card.representors(card.function("mlx5_3")).empty());
}

TEST(Card, HasUsableEusAndGroups) {
  Settings settings;
  settings.eu_groups = " rx = 0-3, 8 ; 4-7; ";
  const Card card(settings);
  EXPECT_EQ(card.eus().count(), 190U);
  EXPECT_TRUE(card.eus().is_usable(0) && card.eus().is_usable(189));
  EXPECT_FALSE(card.eus().is_usable(190));
  EXPECT_FALSE(card.eus().is_usable(1000));
  EXPECT_EQ(card.eus().find_group(1)->name, "rx");
  EXPECT_EQ(card::to_string(card.eus().find_group(1)->eus), "0-3,8");
  EXPECT_EQ(card::to_string(card.eus().find_group(2)->eus), "4-7");
  EXPECT_EQ(card.eus().find_group(0), nullptr);
  EXPECT_EQ(card.eus().find_group(3), nullptr);
}

TEST(Card, ImpossibleSettingsAreRefused) {
  EXPECT_THAT(card_refusal("eu_groups", "0-4;4-8"), HasSubstr("groups 1 and 2 share EUs 4"));
  EXPECT_THAT(card_refusal("eu_groups", "188-191"),
              HasSubstr("190-191, but the default partition offers 0-189"));
  EXPECT_THAT(card_refusal("eu_groups", "a=1;a=2"), HasSubstr("two EU groups are named"));
  EXPECT_THAT(card_refusal("eu_groups", "a="), HasSubstr("has no EUs"));
  for (const char* range : {"7-3", "x", "256", "-1", "1-"}) {
    EXPECT_THAT(card_refusal("eu_groups", range), HasSubstr("is not an EU")) << range;
  }
  EXPECT_THAT(card_refusal("addresses", "10.0.0"), HasSubstr("not a unicast IPv4"));
  EXPECT_THAT(card_refusal("addresses", "127.0.0.2"), HasSubstr("two functions have"));
}

}  // namespace
}  // namespace softdpa::test
