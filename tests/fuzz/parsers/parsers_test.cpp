#include <gmock/gmock.h>

#include <random>

#include "rig/parsers.h"

namespace softdpa::test {
namespace {

void mutate(std::string& input, std::mt19937& random) {
  if (input.empty()) return;
  const size_t at = random() % input.size();
  const unsigned kind = random() % 16;
  if (kind == 0) {
    input.erase(at, 1 + random() % input.size());
  } else if (kind == 1) {
    input.insert(at, input.substr(random() % input.size(), 1 + random() % 16));
  } else if (kind < 6) {
    input[at] = input[random() % input.size()];
  } else {
    input[at] = static_cast<char>(kind < 12 ? input[at] ^ 1 << random() % 8 : random());
  }
}

class Parsers : public testing::TestWithParam<FuzzedParser> {};

TEST_P(Parsers, RefuseChangedInputsOrReadThemSoundly) {
  const FuzzedParser& parser = GetParam();
  std::mt19937 random(1);
  for (const std::string& seed : parser.seeds()) {
    EXPECT_TRUE(parser.accepts(seed));
    constexpr int rounds = 1000;
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
      std::string input = seed;
      for (int count = 0; count <= round % 4; ++count) mutate(input, random);
      ASSERT_NO_THROW(accepted += parser.accepts(input)) << "in round " << round;
    }
    EXPECT_GT(accepted, rounds / 100);
    EXPECT_LT(accepted, rounds);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Parsers,
                         testing::ValuesIn(fuzzed_parsers().begin(), fuzzed_parsers().end()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace softdpa::test
