#include "trace/ring.h"

#include <thread>

#include "base/spool.h"
#include "watched.h"

namespace softdpa::test {
namespace {

TEST(Ring, AReaderSeesOnlyWholeEventsWhileTheyAreOverwritten) {
  const Spool spool("test");
  const std::filesystem::path path = add_part(spool.folder());
  EXPECT_EQ(trace::RingReader::open(path), nullptr);
  trace::RingWriter writer(path, 4 * KiB);
  const auto reader = trace::RingReader::open(path);
  constexpr u64 count = 20000;
  std::jthread writing([&] {
    for (u64 id = 1; id <= count; ++id)
      writer.add({.values = {id, id, id}, .name = writer.name(std::to_string(id % 7))});
  });
  for (bool is_last = false; !is_last;) {
    is_last = reader->at(count).has_value();
    for (trace::EventId id = reader->first(), end = reader->end(); id < end; ++id) {
      const std::optional<trace::Event> event = reader->at(id);
      ASSERT_TRUE(event || !is_last);
      if (!event) continue;
      ASSERT_THAT(event->values, ElementsAre(id, id, id));
      ASSERT_EQ(reader->name(event->name), std::to_string(id % 7));
    }
  }
  EXPECT_EQ(reader->end() - reader->first(), 64U);
  EXPECT_FALSE(reader->at(reader->first() - 1));
}

TEST(Ring, RareNamesLeaveRoomForOthers) {
  const Spool spool("test");
  trace::RingWriter writer(add_part(spool.folder()), 4 * KiB);
  int rare = 0;
  while (writer.name(fmt::format("{:1000}", rare), true) != 0) ++rare;
  EXPECT_GT(rare, 1000);
  EXPECT_NE(writer.name(std::string(1000, 'x')), 0U);
}

}  // namespace
}  // namespace softdpa::test
