#include "isa/image.h"

#include <gmock/gmock.h>

#include <random>

#include "isa/debug_info.h"
#include "softdpa/app.h"
#include "support/environment.h"

extern "C" {
extern softdpa_app* embedded_app;
void embedded_add();
}

namespace softdpa::test {
namespace {

std::string_view embedded_bytes() {
  return {embedded_app->image, embedded_app->image_size};
}

std::string embedded_elf() {
  return isa::read_image(embedded_bytes()).elfs.at(0);
}

TEST(Image, DescribesTheApp) {
  EXPECT_EQ(embedded_app->magic, SOFTDPA_APP_MAGIC);
  EXPECT_STREQ(embedded_app->name, "embedded_app");
  ASSERT_EQ(embedded_app->function_count, 2);
  EXPECT_EQ(embedded_app->functions[0].stub, &embedded_add);
  EXPECT_DEATH(embedded_add(), "embedded_add is device code");

  const isa::Image image = isa::read_image(embedded_bytes());
  EXPECT_EQ(image.features, std::nullopt);
  EXPECT_THAT(image.targets, testing::ElementsAre(isa::Target{"nv-dpa-bf3", 0}));
  EXPECT_THAT(
      image.functions,
      testing::ElementsAre(isa::Function{"embedded_add", isa::FunctionKind::rpc, 2, 32,
                                         "uint64_t embedded_add(uint8_t extra, struct pair pair)"},
                           isa::Function{"embedded_greet", isa::FunctionKind::global, 0, 0,
                                         "void embedded_greet(void)"}));
  EXPECT_EQ(isa::write_image(image), embedded_bytes());
}

TEST(Image, RefusesEveryDamagedByteAndANewerFormat) {
  const std::string good =
      isa::write_image({"app", "1", "2", {{"Feature"}}, {{"t", 0}}, {"elf"}, {{"f"}}});
  EXPECT_EQ(isa::read_image(good).features, std::vector<std::string>{"Feature"});
  for (size_t at = 0; at < good.size(); ++at) {
    std::string bad = good;
    bad[at] ^= 0x10;
    EXPECT_NE(failure_of([&] { isa::read_image(bad); }), "") << at;
    EXPECT_NE(failure_of([&] { isa::read_image(good.substr(0, at)); }), "") << at;
  }
  std::string newer = good;
  newer[8] = 2;
  EXPECT_THAT(failure_of([&] { isa::read_image(newer); }), testing::HasSubstr("has format 2"));
  EXPECT_EQ(isa::find_images("x" + good.substr(0, 30) + good + "yz" + good).size(), 2);
}

TEST(DeviceElf, HasTheAgreedLayout) {
  const isa::DeviceElf elf(embedded_elf());
  ASSERT_EQ(elf.segments().size(), 2);
  const isa::Segment& text = elf.segments()[0];
  const isa::Segment& data = elf.segments()[1];
  EXPECT_EQ(text.address, u64{1} << 40);
  EXPECT_TRUE(text.executable && !text.writable && data.writable && !data.executable);
  EXPECT_THAT(std::string(text.bytes), testing::HasSubstr("hello, world"));
  EXPECT_GE(data.address, text.end() + 64 * KiB);
  EXPECT_EQ(data.address % 4096, 0);
  EXPECT_EQ(data.size - data.bytes.size(), 100);
  EXPECT_EQ(elf.symbol_at(data.end() - 1)->name, "zeroed");
  EXPECT_EQ(elf.symbol_at(data.end()), nullptr);

  // Only the stub that is used is linked.
  ASSERT_EQ(elf.imports().size(), 1);
  EXPECT_EQ(elf.imports()[0].name, "doca_dpa_dev_log");
  EXPECT_EQ(elf.bytes_at(elf.imports()[0].address).substr(0, 6),
            std::string_view("\x73\0\0\0\x82\x80", 6));
}

TEST(DeviceElf, SurvivesDamage) {
  const std::string good = embedded_elf();
  std::mt19937_64 random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bad = good;
    for (int count = 0; count < 4; ++count) {
      // The headers at either end, or anything after the code.
      const size_t places[] = {random() % 256, bad.size() - 1 - random() % 2048,
                               4096 + random() % (bad.size() - 4096)};
      bad[places[random() % 3]] = static_cast<char>(random());
    }
    if (round % 50 == 0) bad.resize(random() % bad.size());
    refused += !failure_of([&] {
                  const isa::DeviceElf elf(bad);
                  const isa::DebugInfo info(elf);
                  const u64 pc = isa::link_address + round % 64 * 2;
                  EXPECT_FALSE(info.source_frames(pc).empty());
                  EXPECT_FALSE(info.unwind(pc, {}, [&](u64) { return pc; }).empty());
                }).empty();
  }
  EXPECT_GT(refused, 200);
  EXPECT_LT(refused, 1800);
}

}  // namespace
}  // namespace softdpa::test
