#include "dpa/flex/number_table.h"

#include <gtest/gtest.h>

namespace softdpa::test {
namespace {

TEST(NumberTable, ForgetsOnlyWhatWentLongAgo) {
  using Table = dpa::NumberTable<int>;
  Table table;
  const auto knows = [&](u32 number) { return table.use(number, [](int) {}); };
  const auto make_and_destroy = [&](u32 number) { const Table::Entry brief(table, number, 0); };

  make_and_destroy(1);
  const Table::Entry again(table, 1, 7);
  for (u32 number = 2; number <= 2 + Table::remembered; ++number) make_and_destroy(number);
  EXPECT_EQ(table.find(1), 7);
  EXPECT_FALSE(knows(2));
  EXPECT_TRUE(knows(3));
  EXPECT_EQ(table.find(3), std::nullopt);
}

}  // namespace
}  // namespace softdpa::test
