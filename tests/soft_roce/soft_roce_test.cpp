// Against another implementation of RoCEv2: Linux's, in a virtual machine that boots once.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/text.h"
#include "support/paths.h"
#include "support/user_program.h"
#include "virtual_machine.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;

class SoftRoce : public testing::Test {
 protected:
  void SetUp() override {
    if (!sanitizers().empty()) GTEST_SKIP() << "it is slow, so it runs only without sanitizers";
#ifndef __x86_64__
    GTEST_SKIP() << "the guest runs this machine's programs, and is an x86-64";
#endif
    if (access("/dev/net/tun", R_OK | W_OK) != 0) GTEST_SKIP() << "/dev/net/tun cannot be opened";
    if (!enter_private_network(false)) GTEST_SKIP() << no_namespaces;
    ours_.emplace(1);
    build_programs();  // First, since the guest remembers what files there are.
    guest_.emplace();
  }

  void build_programs() {
    const std::filesystem::path sources = in_source("tests/soft_roce");
    // With the system's libraries, like any program that knows nothing of softdpa.
    programs_.must({"cc", "-O1", "-Wall", "-Wextra", "-Werror", sources / "verbs/user.c", "-o",
                    "user", "-lrdmacm", "-libverbs"});
    programs_.app_name = "sample_app";
    programs_.modules.emplace_back("doca-rdma");
    programs_.device(sources / "dpa/device.c").host(sources / "dpa/host.c").build();
  }

  Command here(const std::string& program, const std::string& arguments) const {
    Machine::Words words{program};
    for (const std::string_view word : split(arguments, " ")) words.emplace_back(word);
    return ours_->softdpa(words);
  }

  /// Our end is over. Expects both to have passed.
  void finish(const Outcome& own, const std::string& printed, u32 guests_command,
              const std::string& guests_role) {
    ASSERT_EQ(own.status, 0) << own.out << own.err << guest_->console();
    EXPECT_THAT(own.out, HasSubstr(printed));
    EXPECT_THAT(own.err, testing::Not(testing::ContainsRegex("softdpa: (error|warning)")));
    ASSERT_EQ(guest_->wait(guests_command), 0) << own.err << guest_->console();
    EXPECT_THAT(guest_->console(), HasSubstr(guests_role + " passed on rxe0"));
  }

  u32 start_user_in_guest(const std::string& role, const std::string& address, u32 port) {
    const u32 command = guest_->start(fmt::format("'{}' {} {} {}", user(), role, address, port));
    if (role != "connect") guest_->await(fmt::format("listening at {}", port));
    return command;
  }

  void we_connect() {
    const u32 theirs = start_user_in_guest("listen", theirs_, 1001);
    finish(run(here(user(), "connect " + theirs_ + " 1001")), "connect passed on mlx5_0", theirs,
           "listen");
  }

  void linux_connects() {
    Subprocess listener(here(user(), "listen " + ours_->address() + " 1002"));
    ours_->await_listener();
    const u32 theirs = start_user_in_guest("connect", ours_->address(), 1002);
    finish(listener.wait(), "listen passed on mlx5_0", theirs, "connect");
  }

  void a_kernel_writes() {
    const u32 theirs = start_user_in_guest("target", theirs_, 1003);
    finish(run(here(programs_.command().arguments[0], theirs_ + " 1003")),
           "established\ndisconnected\n", theirs, "target");
  }

 private:
  std::string user() const { return programs_ / "user"; }

  const std::string theirs_ = VirtualMachine::address;
  UserProgram programs_;
  std::optional<Machine> ours_;
  std::optional<VirtualMachine> guest_;
};

TEST_F(SoftRoce, EveryOperationWorksInBothDirectionsAndFromAKernel) {
  ASSERT_NO_FATAL_FAILURE(we_connect());
  ASSERT_NO_FATAL_FAILURE(linux_connects());
  a_kernel_writes();
}

}  // namespace
}  // namespace softdpa::test
