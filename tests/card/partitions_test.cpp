#include "card/partitions.h"

#include <gmock/gmock.h>

#include <random>

#include "support/environment.h"

namespace softdpa::test {
namespace {

using card::parse_eu_list;
using card::Partitions;
using card::StoredSettings;

class Division : public testing::Test {
 protected:
  Division() { settings.home = folder.path(); }

  const card::Function& function(size_t vhca) const { return *card.all_functions().at(vhca); }

  const TempDir folder;
  Settings settings;
  const card::Card card{settings};
};

TEST_F(Division, APartitionCountsItsEusFromZero) {
  card::Home home(settings);
  Partitions partitions(card, StoredSettings(home));
  partitions.create(parse_eu_list("0"), parse_eu_list("10-11,40"), 1);
  partitions.create(parse_eu_list("1"), parse_eu_list("20"), 0);
  partitions.of(function(0)).add_group({.eus = parse_eu_list("1-2")});
  EXPECT_EQ(card::to_string(partitions.of(function(0)).affinity(1, true)), "11,40");
  EXPECT_EQ(card::to_string(partitions.of(function(0)).affinity(0, false)), "10");
  EXPECT_EQ(card::to_string(partitions.of(function(1)).affinity(0, false)), "20");
  EXPECT_EQ(card::to_string(partitions.of(function(2)).affinity(0, false)), "0");

  const auto refusal = [&](const char* functions, const char* eus, u32 groups) {
    return failure_of(
        [&] { partitions.create(parse_eu_list(functions), parse_eu_list(eus), groups); });
  };
  EXPECT_THAT(refusal("1,4", "1", 0), testing::HasSubstr("vHCA 1 is in partition 2"));
  EXPECT_THAT(refusal("2", "1", 0), testing::HasSubstr("vHCA 2 is the partition manager"));
  EXPECT_THAT(refusal("4", "19-20,190", 0), testing::HasSubstr("EUs 20,190 are in a group or"));
  EXPECT_THAT(refusal("4", "1", 12), testing::HasSubstr("the card has 12 left"));
  EXPECT_EQ(refusal("4", "1", 11), "");
}

std::string picture_of(const Partitions& partitions) {
  std::string text;
  for (const auto& [id, each] : partitions.all()) {
    text += fmt::format("{} {} {} {}\n", id, card::to_string(each.functions),
                        card::to_string(each.eus.on_card()), each.eus.group_limit());
    for (const card::EuGroup& group : each.eus.groups())
      text += fmt::format(" {} {} {}\n", group.id, group.name, card::to_string(group.eus));
  }
  return text;
}

void expect_whole(const Partitions& partitions) {
  card::EuSet seen;
  u32 groups = 0;
  for (const auto& [id, each] : partitions.all()) {
    EXPECT_TRUE((seen & each.eus.on_card()).none());
    seen |= each.eus.on_card();
    groups += each.eus.group_limit() + (id != 0);
    for (const card::EuGroup& group : each.eus.groups())
      EXPECT_TRUE((each.eus.affinity(group.id, true) & ~each.eus.on_card()).none());
  }
  EXPECT_EQ(card::to_string(seen), "0-189");
  EXPECT_EQ(groups, 15U);
}

TEST_F(Division, AnyChangesKeepTheCardWholeAndReadBack) {
  card::Home home(settings);
  StoredSettings stored(home);
  Partitions partitions(card, stored);
  std::mt19937 random(1);
  int accepted = 0;
  for (int step = 0; step < 300; ++step) {
    const card::EuSet eus = card::EuSet(random() % 64) << random() % 8 * (step % 3 * 4);
    const u32 vhca = random() % 6;
    const u32 small = random() % 4;
    const u32 action = random() % 4;
    accepted += failure_of([&] {
                  if (action == 0) partitions.create(card::EuSet().set(vhca), eus, small);
                  if (action == 1) partitions.destroy(small);
                  if (action == 2)
                    partitions.of(function(vhca)).add_group({0, fmt::format("\"%é {}", step), eus});
                  if (action == 3) partitions.of(function(vhca)).remove_group(small);
                }).empty();
    expect_whole(partitions);
    partitions.store(stored);
    ASSERT_EQ(picture_of(Partitions(card, stored)), picture_of(partitions)) << step;
  }
  EXPECT_GT(accepted, 50);
}

}  // namespace
}  // namespace softdpa::test
