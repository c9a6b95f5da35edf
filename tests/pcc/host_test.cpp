#include <sys/time.h>

#include <csignal>

#include "fixture.h"

namespace softdpa::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_F(PccHost, RefusesCallsOutOfTurnAndBadValues) {
  doca_pcc* context = nullptr;
  EXPECT_OK(doca_pcc_create(device(), &context));
  doca_pcc_process_state_t state{};
  EXPECT_EQ(doca_pcc_get_process_state(context, &state), DOCA_ERROR_BAD_STATE);
  EXPECT_EQ(doca_pcc_start(context), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), HasSubstr("doca_pcc_set_app"));
  EXPECT_EQ(doca_dev_close(device()), DOCA_ERROR_IN_USE);

  u32 eus[] = {1, 256, 1, 1};
  EXPECT_EQ(doca_pcc_set_thread_affinity(context, 1, eus), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_pcc_set_thread_affinity(context, 2, eus), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_pcc_set_thread_affinity(context, 2, eus + 2), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_pcc_rp_set_ifa2_gns(context, 0, 1), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_pcc_set_ifa2_probe_packet_format(context, 4), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_pcc_np_set_resp_ts_size(context, 8), DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_OK(doca_pcc_destroy(context));
  EXPECT_EQ(doca_pcc_destroy(context), DOCA_ERROR_INVALID_VALUE);

  context = create(notification);
  u32 four[] = {1, 2, 3, 4};
  EXPECT_EQ(doca_pcc_set_thread_affinity(context, 4, four), DOCA_ERROR_INVALID_VALUE);
  EXPECT_OK(doca_pcc_set_app(context, reaction_O0));
  take_reports();
  EXPECT_EQ(doca_pcc_start(context), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), HasSubstr("app reaction_O0 is no notification point"));

  context = start();
  void* buffer = nullptr;
  EXPECT_EQ(doca_pcc_set_mailbox(context, 4, 4), DOCA_ERROR_BAD_STATE);
  EXPECT_EQ(doca_pcc_mailbox_get_request_buffer(context, &buffer), DOCA_ERROR_INITIALIZATION);
  take_reports();
}

TEST_F(PccHost, PrintsAndTracesReachTheHost) {
  doca_pcc* const context = create();
  char format[] = "traced %lu %ld %u %lx %#lx %s\n";
  char* formats[] = {format, nullptr};
  EXPECT_OK(doca_pcc_set_trace_message(context, formats));
  EXPECT_OK(doca_pcc_start(context));
  EXPECT_EQ(take_output(), "/  0/refused 1 1 1\ntraced 1 2 3 4 0xff (null)\n");

  char text[9];
  EXPECT_OK(doca_pcc_stop(context));
  EXPECT_OK(doca_pcc_trace_buf_set(context, text, sizeof text));
  EXPECT_OK(doca_pcc_start(context));
  EXPECT_STREQ(text, "traced 1");

  u64 last_argument = 0;
  EXPECT_OK(doca_pcc_stop(context));
  EXPECT_OK(doca_pcc_register_trace_handler(
      context,
      [](void* out, doca_pcc_bin_report* records, int count) {
        *static_cast<u64*>(out) = reinterpret_cast<u64*>(records)[8 * count - 1];
        return 0;
      },
      &last_argument));
  EXPECT_OK(doca_pcc_start(context));
  EXPECT_EQ(last_argument, 0xff);

  take_output();
  EXPECT_OK(doca_pcc_dump_debug(context));
  EXPECT_EQ(take_output(), "");
  EXPECT_OK(doca_pcc_enable_debug(context, true));
  EXPECT_OK(doca_pcc_dump_debug(context));
  EXPECT_THAT(take_output(), HasSubstr("reaction_O2 is ACTIVE"));
}

TEST_F(PccHost, TheMailboxAnswersAndACrashLeavesACoreAndTheRole) {
  const TempDir folder;
  doca_pcc* const context = create();
  EXPECT_OK(doca_pcc_set_mailbox(context, 8, 4));
  EXPECT_OK(doca_pcc_set_dev_coredump_file(context, (folder / "core").c_str()));
  EXPECT_OK(doca_pcc_start(context));
  doca_pcc* const second = start();
  EXPECT_EQ(state_of(second), DOCA_PCC_PS_STANDBY);

  void* request = nullptr;
  void* response = nullptr;
  EXPECT_OK(doca_pcc_mailbox_get_request_buffer(context, &request));
  EXPECT_OK(doca_pcc_mailbox_get_response_buffer(context, &response));
  std::memcpy(request, "abcdefg", 8);
  u32 size = 0;
  u32 result = 9;
  EXPECT_OK(doca_pcc_mailbox_send(context, 3, &size, &result));
  EXPECT_EQ(std::string(static_cast<char*>(response), size), "cba");
  EXPECT_EQ(result, 0);
  EXPECT_OK(doca_pcc_mailbox_send(context, 5, &size, &result));
  EXPECT_EQ(result, 1);
  EXPECT_EQ(doca_pcc_mailbox_send(context, 9, &size, &result), DOCA_ERROR_INVALID_VALUE);

  EXPECT_EQ(doca_pcc_mailbox_send(context, 0, &size, &result), DOCA_ERROR_DRIVER);
  EXPECT_EQ(state_of(context), DOCA_PCC_PS_ERROR);
  EXPECT_THAT(take_reports(),
              AllOf(HasSubstr("error: illegal-instruction"), HasSubstr("reaction.c:")));
  EXPECT_THAT(read_file(folder / "core"), AllOf(HasSubstr("reaction.c:"), HasSubstr("\nx31 0x")));
  EXPECT_OK(doca_pcc_wait(second, -1));
  EXPECT_EQ(state_of(second), DOCA_PCC_PS_ACTIVE);
}

TEST_F(PccHost, AStandbyProcessTakesOverFromOneThatIsKilled) {
  const auto kill_active = start_in_child();
  doca_pcc* const context = start();
  EXPECT_EQ(state_of(context), DOCA_PCC_PS_STANDBY);
  EXPECT_EQ(state_of(start(notification)), DOCA_PCC_PS_ACTIVE);
  set(RATE, 5);

  kill_active();
  EXPECT_OK(doca_pcc_wait(context, -1));
  EXPECT_EQ(state_of(context), DOCA_PCC_PS_ACTIVE);
  EXPECT_EQ(ppcc({{"cmd_type", 6}, {"algo_param_index", RATE}}).get("value"), 1 << 20);
}

TEST_F(PccHost, AWaitEndsOnASignalOrItsTimeOrAReset) {
  doca_pcc* const context = start();
  std::signal(SIGALRM, [](int) {});
  itimerval timer{{0, 1000}, {0, 1000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  EXPECT_OK(doca_pcc_wait(context, -1));
  timer = {};
  setitimer(ITIMER_REAL, &timer, nullptr);
  EXPECT_EQ(state_of(context), DOCA_PCC_PS_ACTIVE);

  EXPECT_OK(doca_pcc_wait(context, 1));
  EXPECT_EQ(state_of(context), DOCA_PCC_PS_DEACTIVATED);
  EXPECT_OK(doca_pcc_wait(context, 0));
  EXPECT_EQ(state_of(context), DOCA_PCC_PS_ACTIVE);

  must_run("bin/mlxfwreset -d mlx5_0 -y reset");
  EXPECT_OK(doca_pcc_wait(context, -1));
  EXPECT_EQ(state_of(context), DOCA_PCC_PS_DEACTIVATED);
}

TEST_F(PccHost, TheCardRefusesWithAReasonOnceAChangeIsInForce) {
  const doca_devinfo* const info = doca_dev_as_devinfo(device());
  doca_pcc* context = nullptr;
  for (const std::string change :
       {"USER_PROGRAMMABLE_CC=0", "ROCE_CC_LEGACY_DCQCN=1", "LINK_TYPE_P1=IB"}) {
    must_run("bin/mlxconfig -d /dev/mst/mt41692_pciconf0 -y s " + change);
    EXPECT_OK(doca_devinfo_get_is_pcc_supported(info));
    must_run("bin/mlxfwreset -d 03:00.0 -y reset");
    EXPECT_EQ(doca_devinfo_get_is_pcc_supported(info), DOCA_ERROR_NOT_SUPPORTED);
    EXPECT_EQ(doca_pcc_create(device(), &context), DOCA_ERROR_NOT_SUPPORTED);
    EXPECT_THAT(take_reports(),
                HasSubstr("mlxconfig -d mlx5_0 -y set " + change.substr(0, change.find('='))));

    must_run("bin/mlxconfig -d mlx5_0 -y reset");
    EXPECT_EQ(doca_devinfo_get_is_pcc_supported(info), DOCA_ERROR_NOT_SUPPORTED);
    EXPECT_THAT(take_reports(), HasSubstr("pending"));
    must_run("bin/mlxfwreset -d mlx5_0 -y reset");
  }
  must_run("bin/mlxconfig -d mlx5_0 -y s PCC_INT_EN=1");
  must_run("bin/mlxfwreset -d mlx5_0 -y reset");
  EXPECT_OK(doca_devinfo_get_is_pcc_supported(info));
  EXPECT_EQ(doca_pcc_np_cap_is_supported(info), DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(take_reports(), HasSubstr("PCC_INT_EN=0"));
}

TEST_F(PccHost, OldFirmwareHasNoPcc) {
  setenv("SOFTDPA_FIRMWARE", "32.37.1306", 1);
  EXPECT_EQ(doca_devinfo_get_is_pcc_supported(doca_dev_as_devinfo(device())),
            DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(take_reports(),
              HasSubstr("needs firmware 32.38.1000 or later, and the card has 32.37.1306"));
}

TEST_F(PccHost, NeedsASignatureButNoPartitionAndHoldsTheCard) {
  must_run("bin/softdpa card set partitions=required DPA_AUTHENTICATION=1");
  doca_pcc* const context = create();
  EXPECT_EQ(doca_pcc_start(context), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("app reaction_O2 is not signed"));
  must_run("bin/softdpa card set DPA_AUTHENTICATION=0");
  EXPECT_OK(doca_pcc_start(context));
  EXPECT_THAT(tool("bin/softdpa card reset").err, HasSubstr("has a DPA process"));
  EXPECT_OK(doca_pcc_stop(context));
  must_run("bin/softdpa card reset");
}

TEST_F(PccHost, ASubfunctionHasNoPcc) {
  setenv("SOFTDPA_SIDE", "dpu", 1);
  EXPECT_EQ(doca_devinfo_get_is_pcc_supported(doca_dev_as_devinfo(device(2))),
            DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(take_reports(), HasSubstr("run PCC on its PF"));
}

}  // namespace
}  // namespace softdpa::test
