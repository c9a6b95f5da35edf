// The tests here are host programs themselves, each case in a process of its own.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <span>
#include <thread>

#include "base/file.h"
#include "device/shared.h"
#include "flexio/common/steering.h"
#include "support/paths.h"

extern "C" {
extern flexio_app *flex_O0, *flex_O3;
flexio_func_t activate, add_to_total, attend, await_receive, choose_outbox, copy_between,
    double_word, give_up, load, meet, mix, perform, post_across, post_nops, say, send_frame, trace,
    try_lock_twice, watch_word;
}

#define EXPECT_OK(call) EXPECT_EQ((call), FLEXIO_STATUS_SUCCESS)
#define EXPECT_REFUSED(call, reason)                \
  do {                                              \
    EXPECT_EQ((call), FLEXIO_STATUS_FAILED);        \
    EXPECT_THAT(take_reports(), HasSubstr(reason)); \
  } while (false)

namespace softdpa::test {

using testing::AllOf;
using testing::HasSubstr;

/// A process on mlx5_0. It expects that softdpa printed nothing but what the test took.
class FlexIo : public testing::Test {
 protected:
  void start(flexio_app* app = flex_O3) {
    testing::internal::CaptureStderr();
    context = open_context("mlx5_0");
    ASSERT_EQ(flexio_process_create(context, app, nullptr, &process), FLEXIO_STATUS_SUCCESS);
  }

  void TearDown() override {
    if (context == nullptr) return;
    regions_.clear();
    EXPECT_OK(flexio_process_destroy(process));
    EXPECT_EQ(ibv_close_device(context), 0);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  }

  static std::string take_reports() {
    std::string text = testing::internal::GetCapturedStderr();
    testing::internal::CaptureStderr();
    return text;
  }

  template <class... Args>
  uint64_t call(flexio_func_t* rpc, Args... arguments) {
    uint64_t result = 0;
    EXPECT_OK(flexio_process_call(process, rpc, &result, arguments...));
    return result;
  }

  template <class T>
  uint64_t upload(const T& value) {
    uint64_t address = 0;
    EXPECT_OK(flexio_copy_from_host(process, &value, sizeof value, &address));
    return address;
  }

  template <class T = uint64_t>
  T read(uint64_t address) {
    T value{};
    copy_to_host(process, &value, address, sizeof value);
    return value;
  }

  template <class Condition>
  static void wait_until(const Condition& condition) {
    while (!condition()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }

  /// A `station` in device memory, whose handler has not been run.
  struct Station {
    flexio_event_handler* handler;
    flexio_cq* cq;
    flexio_sq* sq;
    uint64_t address;

    uint64_t ring() const { return address + offsetof(station, sq); }
  };

  Station make_station(
      habit manner, flexio_event_handler_attr attributes = {},
      const std::function<void(flexio_cq_attr&)>& adjust = [](auto&) {}) {
    Station made{};
    attributes.host_stub_func = attend;
    EXPECT_OK(flexio_event_handler_create(process, &attributes, &made.handler));
    station state{.habit = manner};
    flexio_cq_attr completions = describe_cq(process, 2, made.handler);
    adjust(completions);
    made.cq = create_cq(process, completions, &state.cq);
    made.sq = create_sq(process, &state.cq, &state.sq);
    made.address = upload(state);
    return made;
  }

  Station run_station(habit manner, const flexio_event_handler_attr& attributes = {}) {
    const Station made = make_station(manner, attributes);
    EXPECT_OK(flexio_event_handler_run(made.handler, made.address));
    return made;
  }

  /// Gives it completions, and waits until it has seen them.
  void feed(const Station& fed, uint32_t count = 1) {
    const uint64_t before = read<station>(fed.address).completions;
    call(post_nops, fed.ring(), count, 1);
    wait_until([&] { return read<station>(fed.address).completions == before + count; });
  }

  /// Lets its handler come to rest, and gives its last state.
  station retire(const Station& done) {
    EXPECT_OK(flexio_event_handler_destroy(done.handler));
    return read<station>(done.address);
  }

  /// A `host_window` in device memory, onto `words`.
  uint64_t window_onto(std::span<uint64_t> words, ibv_pd* region_pd = nullptr) {
    ibv_pd* const pd = flexio_process_get_pd(process);
    flexio_window* window = nullptr;
    EXPECT_OK(flexio_window_create(process, pd, &window));
    ibv_mr* const region = ibv_reg_mr(region_pd ? region_pd : pd, words.data(), words.size_bytes(),
                                      IBV_ACCESS_LOCAL_WRITE);
    regions_.emplace_back(region, ibv_dereg_mr);
    return upload(host_window{reinterpret_cast<uint64_t>(words.data()),
                              flexio_window_get_id(window), region->lkey});
  }

  /// "file.c:LINE" of the line of a device source that is marked @`mark`.
  static std::string place_of(const std::string& file, const std::string& mark) {
    const std::string source = read_file(in_source("tests/api/flexio/device") / file);
    const std::string before = source.substr(0, source.find("@" + mark + " "));
    return fmt::format("{}:{}\n", file, 1 + std::ranges::count(before, '\n'));
  }

  ibv_context* context = nullptr;
  flexio_process* process = nullptr;

 private:
  std::vector<std::unique_ptr<ibv_mr, int (*)(ibv_mr*)>> regions_;
};

/// Runs on each engine, with device code built at each of -O0 and -O3.
class EveryBuild : public FlexIo,
                   public testing::WithParamInterface<std::tuple<const char*, const char*>> {
 protected:
  void SetUp() override {
    const auto [engine, level] = GetParam();
    setenv("SOFTDPA_ENGINE", engine, 1);
    setenv("SOFTDPA_STALL_AFTER", "1000", 1);
    start(std::string_view(level) == "O0" ? flex_O0 : flex_O3);
  }
};

#define FOR_EVERY_BUILD(Suite)                                                               \
  INSTANTIATE_TEST_SUITE_P(                                                                  \
      On, Suite,                                                                             \
      testing::Combine(testing::Values("interpreter", "auto"), testing::Values("O0", "O3")), \
      [](const auto& build) {                                                                \
        return std::string(std::get<0>(build.param)) + "_" + std::get<1>(build.param);       \
      })

}  // namespace softdpa::test
