// A PCC process as a user writes one, with the card's tools at hand.
#pragma once

#include <doca_pcc.h>
#include <gmock/gmock.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "apps.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "nic/rig.h"
#include "pcc/live/ppcc.h"
#include "runtime/card.h"
#include "support/paths.h"

#define EXPECT_OK(call) EXPECT_EQ(call, DOCA_SUCCESS)

namespace softdpa::test {

/// Runs a command of the prefix, such as "bin/mlxconfig q".
inline Outcome tool(const std::string& line) {
  Command command;
  for (const std::string_view word : split(line, " ")) command.arguments.emplace_back(word);
  command.arguments[0] = in_prefix(command.arguments[0]);
  return run(command);
}

inline std::string must_run(const std::string& line) {
  const Outcome outcome = tool(line);
  EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
  return outcome.out;
}

class PccHost : public testing::Test {
 protected:
  PccHost() {
    testing::internal::CaptureStderr();
    testing::internal::CaptureStdout();
  }

  ~PccHost() override {
    for (doca_pcc* const context : contexts_) EXPECT_OK(doca_pcc_destroy(context));
    if (device_ != nullptr) {
      EXPECT_OK(doca_dev_close(device_));
    }
    const std::string output = testing::internal::GetCapturedStdout();
    if (HasFailure()) std::fputs(output.c_str(), stdout);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  }

  /// On first use, so that a test can still change settings.
  doca_dev* device(u32 index = 0) {
    if (device_ != nullptr) return device_;
    doca_devinfo** list = nullptr;
    u32 count = 0;
    EXPECT_OK(doca_devinfo_create_list(&list, &count));
    EXPECT_OK(doca_dev_open(list[index], &device_));
    EXPECT_OK(doca_devinfo_destroy_list(list));
    return device_;
  }

  doca_pcc* create(doca_pcc_app* app = reaction_O2) {
    doca_pcc*& context = contexts_.emplace_back();
    EXPECT_OK((app == notification ? doca_pcc_np_create : doca_pcc_create)(device(), &context));
    u32 eus[] = {255, 0, 200};
    EXPECT_OK(doca_pcc_set_app(context, app));
    EXPECT_OK(doca_pcc_set_thread_affinity(context, 3, eus));
    return context;
  }

  doca_pcc* start(doca_pcc_app* app = reaction_O2) {
    doca_pcc* const context = create(app);
    EXPECT_OK(doca_pcc_start(context));
    return context;
  }

  /// Starts a reaction point in a child, before this process has any threads. Gives what kills it.
  std::function<void()> start_in_child() {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    const Fd from_child(ends[0]);
    Fd to_parent(ends[1]);
    const pid_t child = fork();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      const char state = static_cast<char>(state_of(start()));
      write_all(to_parent.get(), "pipe", {&state, 1});
      to_parent = {};
      for (;;) pause();
    }
    to_parent = {};
    EXPECT_EQ(read_all(from_child.get(), "pipe"), std::string(1, DOCA_PCC_PS_ACTIVE));
    return [child] {
      ASSERT_GT(child, 0);
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
    };
  }

  static doca_pcc_process_state_t state_of(doca_pcc* context) {
    doca_pcc_process_state_t state{};
    EXPECT_OK(doca_pcc_get_process_state(context, &state));
    return state;
  }

  static pcc::Ppcc ppcc(std::initializer_list<std::pair<const char*, u32>> fields, u32 port = 0) {
    pcc::Ppcc command;
    for (const auto& [name, value] : fields) command.set(name, value);
    execute_on_card(command, runtime::home(), port);
    return command;
  }
  static void set(Parameter id, u32 value, u32 port = 0) {
    ppcc({{"cmd_type", 8}, {"algo_param_index", id}, {"value", value}}, port);
  }
  static u32 counter(u32 id, u32 port = 0) {
    return ppcc({{"cmd_type", 0xc}}, port).words.at(pcc::Ppcc::text_word + id);
  }

  static std::string take_reports() {
    std::string text = testing::internal::GetCapturedStderr();
    testing::internal::CaptureStderr();
    return text;
  }
  static std::string take_output() {
    std::string text = testing::internal::GetCapturedStdout();
    testing::internal::CaptureStdout();
    return text;
  }

 private:
  doca_dev* device_ = nullptr;
  std::vector<doca_pcc*> contexts_;
};

}  // namespace softdpa::test
