#include "fixture.h"

#include <algorithm>

#include "base/file.h"
#include "runtime/environment.h"
#include "support/paths.h"

namespace softdpa::test {

void DpaTest::create(doca_dpa_app* app) {
  testing::internal::CaptureStderr();
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  ASSERT_OK(doca_devinfo_create_list(&list, &count));
  ASSERT_OK(doca_dev_open(list[0], &device));
  ASSERT_OK(doca_devinfo_destroy_list(list));
  ASSERT_OK(doca_dpa_create(device, &dpa));
  ASSERT_OK(doca_dpa_set_app(dpa, app));
}

void DpaTest::start(doca_dpa_app* app) {
  create(app);
  ASSERT_OK(doca_dpa_start(dpa));
}

void DpaTest::TearDown() {
  if (device == nullptr) return;
  if (dpa != nullptr) {
    EXPECT_OK(doca_dpa_destroy(dpa));
  }
  for (doca_sync_event* event : events_) EXPECT_OK(doca_sync_event_destroy(event));
  EXPECT_OK(doca_dev_close(device));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

std::string DpaTest::take_reports() {
  std::string text = testing::internal::GetCapturedStderr();
  testing::internal::CaptureStderr();
  return text;
}

uint64_t DpaTest::allocate(size_t size) {
  uint64_t address = 0;
  EXPECT_OK(doca_dpa_mem_alloc(dpa, size, &address));
  return address;
}

doca_sync_event* DpaTest::make_event() {
  doca_sync_event*& event = events_.emplace_back();
  EXPECT_OK(doca_sync_event_create(&event));
  EXPECT_OK(doca_sync_event_add_publisher_location_cpu(event, device));
  EXPECT_OK(doca_sync_event_add_subscriber_location_dpa(event, dpa));
  EXPECT_OK(doca_sync_event_start(event));
  return event;
}

uint64_t DpaTest::handle_of(doca_sync_event* event) {
  uint64_t handle = 0;
  EXPECT_OK(doca_sync_event_get_dpa_handle(event, dpa, &handle));
  return handle;
}

void DpaTest::wait_for(doca_sync_event* event, uint64_t value) {
  EXPECT_OK(doca_sync_event_wait_gt(event, value - 1, ~uint64_t{0}));
}

void EveryBuild::SetUp() {
  const auto [engine, level] = GetParam();
  setenv("SOFTDPA_ENGINE", engine, 1);
  ASSERT_EQ(runtime::environment().settings.engine, engine)
      << "run each case by itself, as ctest does";
  start(std::string_view(level) == "O0" ? app_O0 : app_O2);
}

std::string place_of(const std::string& file, const std::string& mark) {
  const std::string source = read_file(in_source("tests/api/doca_dpa/device") / file);
  const size_t at = std::min(source.find("@" + mark + " "), source.find("@" + mark + "\n"));
  const std::string before = source.substr(0, at);
  return fmt::format("{}:{}\n", std::filesystem::path(file).filename().string(),
                     1 + std::ranges::count(before, '\n'));
}

}  // namespace softdpa::test
