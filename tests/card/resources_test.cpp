#include "card/resources.h"

#include <gmock/gmock.h>

#include "support/environment.h"

namespace softdpa::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Resources, ReadTheSameInEverySpelling) {
  for (const char* text : {
           "version: 25.04\nother:\n  affinity_EUs: [9]\napp:\n  number_of_affinity_EUs: 4\n"
           "  affinity_EUs: [1-3, 8]\n  number_of_groups: 1\n  groups: [2]\n",
           "\xef\xbb\xbf"
           "app:\r\n    affinity_EUs:   1-3,8\r\n    groups:\r\n     - 2",
           "app:\r  eus: 1-3,8\r  groups: 2\r",
           "version: 25.04\n---\napp: {eus: [1-3, 8], groups: 2}",
           "apps:\n- name: app\n  eus: [8, 1, 2, 3]\n  eu_groups: 2\n",
           "app:\n- {affinity_EUs: '1 - 3, 8', groups: [2]}\n",
       }) {
    const card::Resources resources = card::parse_resources("app", text);
    EXPECT_THAT(resources.eus, ElementsAre(1, 2, 3, 8)) << text;
    EXPECT_THAT(resources.eu_groups, ElementsAre(2)) << text;
  }
  EXPECT_TRUE(card::parse_resources("app", "app:\n  eus: 1\n  groups:\n").eu_groups.empty());
  using namespace std::literals;
  EXPECT_THAT(card::parse_resources("a",
                                    "\xff\xfe"
                                    "a\0:\0\n\0 \0e\0u\0s\0:\0 \0"
                                    "7\0\0\0\0"sv)
                  .eus,
              ElementsAre(7));
}

TEST(Resources, MistakesAreNamed) {
  const auto refusal = [](const char* text) {
    return failure_of([&] { card::parse_resources("app", text); });
  };
  EXPECT_THAT(refusal(""), HasSubstr("no application 'app'; it has none"));
  EXPECT_THAT(refusal("a: {eus: 1}\nb: {eus: 2}"), HasSubstr("it has a, b"));
  EXPECT_THAT(refusal("app: {eus: 1}\napp: {eus: 2}"), HasSubstr("'app' twice"));
  EXPECT_THAT(refusal("app: {eus: [1"), HasSubstr("is not YAML"));
  EXPECT_THAT(refusal("app:\n eus:\n - 300"), HasSubstr("file:3: '300' is not an EU"));
  EXPECT_THAT(refusal("app:\n  eus: {a: 1}"), HasSubstr("file:2: this should list numbers"));
  EXPECT_THAT(refusal("app: {eus: 1-2, number_of_affinity_EUs: 3}"), HasSubstr("the list has 2"));
  EXPECT_THAT(refusal("&loop [*loop]"), HasSubstr("holds itself"));
}

}  // namespace
}  // namespace softdpa::test
