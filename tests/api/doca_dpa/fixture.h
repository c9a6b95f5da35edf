// The tests here are host programs themselves. Settings are read once in a process, which is why
// each case has a process of its own.
#pragma once

#include <doca_dpa.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>
#include <tuple>
#include <vector>

#include "device/shared.h"

extern "C" doca_dpa_app *app_O0, *app_O2;

#define ASSERT_OK(call) ASSERT_EQ((call), DOCA_SUCCESS)
#define EXPECT_OK(call) EXPECT_EQ((call), DOCA_SUCCESS)

namespace softdpa::test {

/// A context on mlx5_0. It expects that softdpa printed nothing but what the test took.
class DpaTest : public testing::Test {
 protected:
  /// Opens the device and sets the app, after any setenv of the test's own.
  void create(doca_dpa_app* app = app_O2);
  void start(doca_dpa_app* app = app_O2);
  void TearDown() override;

  /// What went to stderr since the last call.
  static std::string take_reports();

  uint64_t allocate(size_t size);
  doca_sync_event* make_event();
  uint64_t handle_of(doca_sync_event* event);
  static void wait_for(doca_sync_event* event, uint64_t value);

  template <class T = uint64_t>
  T read(uint64_t address) {
    T value{};
    EXPECT_OK(doca_dpa_d2h_memcpy(dpa, &value, address, sizeof value));
    return value;
  }

  template <class T>
  void write(uint64_t address, const T& value) {
    EXPECT_OK(doca_dpa_h2d_memcpy(dpa, address, &value, sizeof value));
  }

  template <class... Args>
  doca_error_t try_call(doca_dpa_func_t* rpc, Args... arguments) {
    return doca_dpa_rpc(dpa, rpc, &result_, arguments...);
  }

  template <class... Args>
  uint64_t call(doca_dpa_func_t* rpc, Args... arguments) {
    EXPECT_OK(try_call(rpc, arguments...));
    return result_;
  }

  /// Adds 1 to `done` when it ends.
  template <class... Args>
  void launch(doca_sync_event* done, unsigned ranks, doca_dpa_func_t* kernel, Args... arguments) {
    EXPECT_OK(
        doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done, 1, ranks, kernel, arguments...));
  }

  doca_dev* device = nullptr;
  doca_dpa* dpa = nullptr;

 private:
  std::vector<doca_sync_event*> events_;
  uint64_t result_ = 0;
};

/// Runs on each engine, with device code built at each of -O0 and -O2.
class EveryBuild : public DpaTest,
                   public testing::WithParamInterface<std::tuple<const char*, const char*>> {
 protected:
  void SetUp() override;
};

#define FOR_EVERY_BUILD(Suite)                                                               \
  INSTANTIATE_TEST_SUITE_P(                                                                  \
      On, Suite,                                                                             \
      testing::Combine(testing::Values("interpreter", "auto"), testing::Values("O0", "O2")), \
      [](const auto& build) {                                                                \
        return std::string(std::get<0>(build.param)) + "_" + std::get<1>(build.param);       \
      })

/// "file.c:LINE" of the line of a device source that is marked @`mark`.
std::string place_of(const std::string& file, const std::string& mark);

}  // namespace softdpa::test
