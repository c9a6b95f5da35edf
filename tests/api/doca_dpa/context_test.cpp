#include <sys/wait.h>

#include <array>

#include "base/file.h"
#include "base/text.h"
#include "fixture.h"
#include "support/paths.h"
#include "support/user_program.h"

extern "C" doca_dpa_func_t count_calls, on_event, set_event, store_rank;

namespace softdpa::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Context : public DpaTest {
 protected:
  static void expect_refusal(doca_error_t result, doca_error_t expected,
                             const std::string& reason) {
    EXPECT_EQ(result, expected) << reason;
    EXPECT_THAT(take_reports(), HasSubstr(reason));
  }
};

TEST_F(Context, CallsOutOfOrderSayWhatIsMissing) {
  create();
  uint64_t address = 1;
  expect_refusal(doca_dpa_mem_alloc(dpa, 8, &address), DOCA_ERROR_BAD_STATE,
                 "call doca_dpa_start first");
  EXPECT_EQ(address, 0U);
  EXPECT_OK(doca_dpa_stop(dpa));
  ASSERT_OK(doca_dpa_start(dpa));
  expect_refusal(doca_dpa_start(dpa), DOCA_ERROR_BAD_STATE, "already started");
  expect_refusal(doca_dpa_set_app(dpa, app_O0), DOCA_ERROR_BAD_STATE, "before doca_dpa_start");
  expect_refusal(doca_dev_close(device), DOCA_ERROR_IN_USE, "DPA context");

  doca_dpa_thread* thread = nullptr;
  ASSERT_OK(doca_dpa_thread_create(dpa, &thread));
  expect_refusal(doca_dpa_thread_start(thread), DOCA_ERROR_BAD_STATE,
                 "call doca_dpa_thread_set_func_arg first");
  expect_refusal(doca_dpa_thread_run(thread), DOCA_ERROR_BAD_STATE,
                 "call doca_dpa_thread_start first");
  expect_refusal(doca_dpa_stop(dpa), DOCA_ERROR_IN_USE, "DPA thread");
  ASSERT_OK(doca_dpa_thread_set_func_arg(thread, on_event, 0));
  ASSERT_OK(doca_dpa_thread_start(thread));
  ASSERT_OK(doca_dpa_destroy(dpa));
  expect_refusal(doca_dpa_start(std::exchange(dpa, nullptr)), DOCA_ERROR_INVALID_VALUE,
                 "destroyed");
  expect_refusal(doca_dpa_thread_destroy(thread), DOCA_ERROR_BAD_STATE,
                 "its DPA context was destroyed first");
}

TEST_F(Context, BadArgumentsAreRefused) {
  create();
  std::array<uint64_t, 8> no_app{};
  expect_refusal(doca_dpa_set_app(dpa, reinterpret_cast<doca_dpa_app*>(no_app.data())),
                 DOCA_ERROR_INVALID_VALUE, "--app-name");
  expect_refusal(doca_dpa_set_log_level(dpa, static_cast<doca_dpa_dev_log_level_t>(20)),
                 DOCA_ERROR_INVALID_VALUE, "20 is no");
  ASSERT_OK(doca_dpa_start(dpa));
  expect_refusal(doca_dpa_rpc(dpa, count_calls, nullptr), DOCA_ERROR_INVALID_VALUE, "NULL");
  for (const unsigned ranks : {0, 129}) {
    expect_refusal(
        doca_dpa_kernel_launch_update_set(dpa, nullptr, 0, nullptr, 0, ranks, store_rank, 0UL, 0UL),
        DOCA_ERROR_INVALID_VALUE, "1 to 128 threads");
  }
  expect_refusal(doca_dpa_kernel_launch_update_set(dpa, make_event(), 255, nullptr, 0, 1,
                                                   store_rank, 0UL, 0UL),
                 DOCA_ERROR_INVALID_VALUE, "at most 254");

  std::array<char, 7> name{};
  uint32_t length = 6;
  expect_refusal(doca_dpa_app_get_name(app_O2, name.data(), &length), DOCA_ERROR_INVALID_VALUE,
                 "doca_dpa_app_get_name");
  length = 7;
  ASSERT_OK(doca_dpa_app_get_name(app_O2, name.data(), &length));
  EXPECT_EQ(std::string(name.data(), length), "app_O2");
}

TEST_F(Context, AnExtensionSharesTheProgramAndHoldsItsBase) {
  start();
  doca_dpa* extension = nullptr;
  ASSERT_OK(doca_dpa_device_extend(dpa, device, &extension));
  uint64_t value = 0, handle = 0;
  ASSERT_OK(doca_dpa_rpc(extension, count_calls, &value));
  EXPECT_EQ(call(count_calls), value + 1);
  ASSERT_OK(doca_dpa_get_dpa_handle(extension, &handle));
  doca_sync_event* const event = make_event();
  call(set_event, handle, handle_of(event), 5UL);
  ASSERT_OK(doca_sync_event_get(event, &value));
  EXPECT_EQ(value, 5U);
  expect_refusal(doca_dpa_destroy(dpa), DOCA_ERROR_IN_USE, "extended DPA context");
  EXPECT_OK(doca_dpa_destroy(extension));
}

TEST_F(Context, TheWholeHeapCanBeUsedAgainAndAgainAtNoCost) {
  start();
  const auto resident_bytes = [] {
    return parse_size(split(read_file("/proc/self/statm"), " ")[1]).value() * getpagesize();
  };
  const u64 before = resident_bytes();
  for (int round = 0; round < 5; ++round) {
    const uint64_t all = allocate(GiB);
    uint64_t more = 0;
    expect_refusal(doca_dpa_mem_alloc(dpa, 1, &more), DOCA_ERROR_DRIVER, "no room");
    EXPECT_EQ(read(all + GiB / 2), 0U);
    write(all + GiB / 2, ~0UL);
    EXPECT_OK(doca_dpa_mem_free(dpa, all));
  }
  EXPECT_LT(resident_bytes(), before + 32 * MiB);
}

TEST_F(Context, StrictMakesFreshMemoryJunk) {
  setenv("SOFTDPA_STRICT", "1", 1);
  start();
  EXPECT_NE(read(allocate(8)), 0U);
}

TEST_F(Context, AForkedChildCanMakeItsOwnButNotUseOurs) {
  if (sanitizers() == "thread") GTEST_SKIP() << "TSan allows no threads after a fork";
  start();
  doca_sync_event* const done = make_event();
  launch(done, 4, store_rank, allocate(32), 0UL);
  wait_for(done, 1);
  ASSERT_OK(doca_dpa_stop(dpa));
  ASSERT_OK(doca_dpa_start(dpa));
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = try_call(count_calls) == DOCA_ERROR_BAD_STATE;
    const bool started = doca_dpa_create(device, &dpa) == DOCA_SUCCESS &&
                         doca_dpa_set_app(dpa, app_O2) == DOCA_SUCCESS &&
                         doca_dpa_start(dpa) == DOCA_SUCCESS;
    _exit(refused && started && call(count_calls) == 41 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(take_reports(), HasSubstr("before a fork"));
}

UserProgram& with_main(UserProgram& program, std::string_view body) {
  program.device("dev.c",
                 "#include <doca_dpa_dev.h>\n__dpa_global__ void forever(void) { for (volatile int "
                 "i = 0;; i++); }\n");
  return program
      .host("host.c", fmt::format(R"(#include <doca_dpa.h>
    extern struct doca_dpa_app* app;
    extern doca_dpa_func_t forever;
    int main(void) {{
      struct doca_devinfo** list; uint32_t count; struct doca_dev* dev; static struct doca_dpa* dpa; static struct doca_sync_event* event;
      if (doca_devinfo_create_list(&list, &count) || doca_dev_open(list[0], &dev) || doca_dpa_create(dev, &dpa) || doca_dpa_set_app(dpa, app) ||
          doca_sync_event_create(&event) || doca_sync_event_add_publisher_location_cpu(event, dev) ||
          doca_sync_event_add_subscriber_location_dpa(event, dpa) || doca_sync_event_start(event)) return 1;
      {}
    }})",
                                  body))
      .build();
}

TEST(WholePrograms, AnImageForAnotherCardIsVersionSkew) {
  UserProgram program;
  program.dpacc_options = {"-mcpu=nv-dpa-cx8"};
  const Outcome outcome = with_main(program, "return doca_dpa_start(dpa) != DOCA_ERROR_DRIVER;")
                              .execute({"softdpa", "run", "--", "./program"});
  EXPECT_EQ(outcome.status, 66);
  EXPECT_THAT(
      outcome.err,
      AllOf(
          HasSubstr(
              "error: version-skew: app app was built for nv-dpa-cx8, and the card is nv-dpa-bf3"),
          HasSubstr("doca_dpa_start  host.c:9")));
}

TEST(WholePrograms, TheHostMayExitUnderRunningKernels) {
  UserProgram program;
  const Outcome outcome =
      with_main(program,
                "return doca_dpa_start(dpa) || doca_dpa_kernel_launch_update_set(dpa, 0, 0, 0, 0, "
                "16, forever);")
          .run();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST(WholePrograms, OurThreadsDoNotOutliveTheProgramsLast) {
  UserProgram program;
  with_main(program, "extern _Noreturn void pthread_exit(void*); pthread_exit(0);");
  EXPECT_EQ(program.run({{"timeout", "100"}}).status, 0);
}

TEST(WholePrograms, ATimeoutNamesTheLaunchThatWaits) {
  UserProgram program;
  with_main(program,
            "return doca_dpa_start(dpa) || doca_dpa_kernel_launch_update_set(dpa, event, 3, 0, 0, "
            "1, forever) || doca_sync_event_wait_gt(event, 9, -1);");
  const Outcome outcome = program.run({{"timeout", "2"}});
  EXPECT_EQ(outcome.status, 124);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("launch-never-ready: kernel forever never ran"),
                                 HasSubstr("host.c:9")));
}

}  // namespace
}  // namespace softdpa::test
