#include "card/home.h"

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>

#include "support/environment.h"

namespace softdpa::test {
namespace {

namespace fs = std::filesystem;

Settings home_at(const fs::path& path) {
  Settings settings;
  settings.home = path;
  return settings;
}

TEST(Home, IsMadeOnlyWhenNeededAndPrivate) {
  const TempDir state;
  setenv("XDG_STATE_HOME", state.path().c_str(), 1);
  card::Home home{Settings()};
  EXPECT_TRUE(fs::is_empty(state.path()));
  EXPECT_EQ(home.path().parent_path(), state / "softdpa");
  EXPECT_EQ(fs::status(home.path()).permissions(), fs::perms::owner_all);
}

TEST(Home, UnfitFoldersAreRefused) {
  const TempDir folder;
  write_file(folder / "file", "");
  EXPECT_THAT(failure_of([&] { card::Home(home_at(folder / "file")).path(); }),
              testing::EndsWith("as SOFTDPA_HOME: Not a directory"));
  fs::permissions(folder.path(), fs::perms::all);
  EXPECT_THAT(failure_of([&] { card::Home(home_at(folder.path())).path(); }),
              testing::HasSubstr("chmod 700"));
}

TEST(Home, HoldsSocketsAtAnyDepth) {
  const TempDir folder;
  card::Home home(home_at(folder / std::string(200, 'd')));
  sockaddr_un address{AF_UNIX};
  home.socket_path("s").copy(address.sun_path, sizeof address.sun_path - 1);
  const Fd listener(socket(AF_UNIX, SOCK_STREAM, 0));
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  EXPECT_TRUE(fs::is_socket(home.path() / "s"));
}

TEST(Home, AClaimExcludesOthersUntilItsProcessIsKilled) {
  const TempDir folder;
  card::Home home(home_at(folder.path()));
  auto ours = home.claim("ports", 1);
  ASSERT_NE(ours, nullptr);
  EXPECT_EQ(home.claim("ports", 1), nullptr);
  EXPECT_NE(home.claim("other", 1), nullptr);

  const pid_t child = fork();
  if (child == 0) {
    ours.reset();  // Inherited, and so not the child's to release.
    const auto second = home.claim("ports", 2);
    if (second && !home.claim("ports", 1)) raise(SIGSTOP);
    _exit(1);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, WUNTRACED), child);
  ASSERT_TRUE(WIFSTOPPED(status));
  EXPECT_EQ(home.holder("ports", 2), child);
  EXPECT_EQ(home.claim("ports", 2), nullptr);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  EXPECT_NE(home.claim("ports", 2), nullptr);
  ours.reset();
  EXPECT_EQ(home.holder("ports", 1), std::nullopt);
}

}  // namespace
}  // namespace softdpa::test
