#include <gmock/gmock.h>

#include "base/file.h"
#include "base/user_json.h"
#include "base/user_text.h"
#include "base/user_yaml.h"
#include "support/environment.h"

namespace softdpa::test {
namespace {

using namespace std::literals;
using testing::EndsWith;
using testing::StartsWith;

TEST(UserText, IsTheSameHoweverItIsSaved) {
  for (const std::string_view saved :
       {"é\n\n🙂"sv, "\xef\xbb\xbfé\r\n\r\n🙂"sv, "é\r\r🙂"sv,
        "\xff\xfe\xe9\0\r\0\n\0\n\0\x3d\xd8\x42\xde"sv, "\xfe\xff\0\xe9\0\n\0\n\xd8\x3d\xde\x42"sv})
    EXPECT_EQ(plain_text(saved, "f"), "é\n\n🙂");
}

TEST(UserText, ThatIsNoTextIsRefusedAtItsLine) {
  for (const std::string_view saved :
       {"x\r\ny\0"sv, "\xff\xfe\n\0x"sv, "\xff\xfe\n\0\x42\xdex\0"sv})
    EXPECT_THAT(failure_of([&] { plain_text(saved, "f"); }), StartsWith("f:2: this is not UTF-8"));
}

TEST(UserJson, IsReadUpToItsLimitsAndNoFurther) {
  const TempDir folder;
  const auto refusal = [&](const std::string& text) {
    write_file(folder / "f", text);
    return failure_of([&] { read_user_json(folder / "f"); });
  };
  EXPECT_EQ(refusal(std::string(16, '[') + "1 /* c */" + std::string(16, ']')), "");
  EXPECT_THAT(refusal("\n" + std::string(MiB, '[')), EndsWith("f:2: it is nested too deeply"));
  EXPECT_THAT(refusal("{\"a\": {\"a\": 1},\r\n\r\n\"a\": 2}"),
              EndsWith("f:3: \"a\" is given twice"));
  std::string items;
  for (int count = 1; count < 19'999; ++count) items += "1,";
  EXPECT_EQ(refusal("[" + items + "1]"), "");
  EXPECT_THAT(refusal("[" + items + "1,1]"), EndsWith("more than 20000 values"));
  EXPECT_THAT(refusal(std::string(max_user_file + 1, ' ')), EndsWith("larger than 16777216 bytes"));
}

TEST(UserYaml, IsOneDocumentOfBoundedDepth) {
  const auto refusal = [](const std::string& text) {
    return failure_of([&] { parse_user_yaml(text, {"f"}); });
  };
  EXPECT_EQ(parse_user_yaml("---\n# c\n---\na: 1\n...\n", {"f"})["a"].Scalar(), "1");
  EXPECT_TRUE(parse_user_yaml("# c", {"f"}).IsNull());
  EXPECT_EQ(refusal(std::string(16, '[') + std::string(16, ']')), "");
  EXPECT_EQ(refusal("\n" + std::string(10'000, '[')), "f:2: it is nested too deeply");
  EXPECT_EQ(refusal(std::string(2 * MiB + 1, '[')), "f is larger than 2097152 bytes");
  EXPECT_THAT(refusal("a: 1\n---\nb: 2"), StartsWith("f:3: a second document"));
  for (const char* const stray : {"\n,", "{a: 1}\n, {b: 2}"})
    EXPECT_THAT(refusal(stray), StartsWith("f:2: this is not YAML"));
}

}  // namespace
}  // namespace softdpa::test
