// The ways to start a project of one's own.
#include <gmock/gmock.h>

#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;

class NewProject : public testing::TestWithParam<const char*> {};

TEST_P(NewProject, BuildsAndPassesItsTest) {
  const UserProgram user;
  EXPECT_THAT(user.must({"softdpa", "new", "--kind", GetParam(), "a folder/café-1/"}),
              HasSubstr("cd 'a folder/café-1/'"));
  EXPECT_THAT(read_file(user / "a folder/café-1/README.md"), testing::StartsWith("# café-1\n"));
  EXPECT_THAT(read_file(user / "a folder/café-1/.github/workflows/ci.yml"),
              HasSubstr("meson test"));
  const Outcome outcome = user.execute({"softdpa", "run", "--strict", "sh", "-ec", R"(
    cd 'a folder/café-1'
    meson setup --werror build
    ninja -C build
    meson test -C build --print-errorlogs -t 10)"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("Ok: +1 "));
}

INSTANTIATE_TEST_SUITE_P(Kinds, NewProject, testing::Values("dpa", "flexio", "pcc"),
                         [](const auto& kind) { return kind.param; });

TEST(New, WritesOverNothingAndTakesOnlyPlainNames) {
  UserProgram user;
  user.write("mine/host.c", "my work");
  for (const char* name : {"mine", "it's", "a b", "$x", "test"}) {
    const Outcome outcome = user.execute({"softdpa", "new", name});
    EXPECT_EQ(outcome.status, 2) << name;
    EXPECT_THAT(outcome.err, HasSubstr(name));
  }
  EXPECT_EQ(user.execute({"softdpa", "new", "--kind", "gpu", "other"}).status, 2);
  EXPECT_EQ(user.must({"find", ".", "-mindepth", "1"}), "./mine\n./mine/host.c\n");
  EXPECT_EQ(read_file(user / "mine/host.c"), "my work");
}

TEST(CMakePackage, BuildsAProgramAndFollowsItsHeaders) {
  UserProgram user;
  user.must({"softdpa", "new", "my project/squares"});
  const std::filesystem::path project = "my project/squares";
  user.write(project / "CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.25)
    project(squares C)
    find_package(softdpa 0.1 REQUIRED)
    find_package(softdpa REQUIRED)
    softdpa_add_dpa_program(kernels APP_NAME kernels_app SOURCES device.c OPTIONS -O1)
    add_executable(squares host.c)
    target_compile_definitions(squares PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
    target_link_libraries(squares kernels softdpa::doca-dpa))");
  user.write(project / "device.c",
             "#include \"extra.h\"\n" + read_file(user / project / "device.c"));
  user.write(project / "extra.h", "");
  user.must({"softdpa", "run", "cmake", "-G", "Ninja", "-S", project, "-B", "build"});
  user.must({"ninja", "-C", "build"});
  EXPECT_EQ(user.must({"build/squares"}), "1000 of 1000 squares are right\n");

  user.write(project / "extra.h", "#error it has changed\n");
  EXPECT_THAT(user.execute({"ninja", "-C", "build"}).out, HasSubstr("it has changed"));
}

TEST(Python, DrivesAKernel) {
  if (!sanitizers().empty()) GTEST_SKIP() << "Python cannot load instrumented libraries";
  UserProgram user;
  user.write("text", "one\ntwo\n\nfour\nno end");
  user.must({"meson", "setup", "--werror", "build", in_prefix("samples/python")});
  user.must({"ninja", "-C", "build"});
  EXPECT_EQ(user.must({"softdpa", "run", "--strict", "python3",
                       in_prefix("samples/python/count_lines.py"), "build/libkernels.so", "text"}),
            "4 lines\n");
}

}  // namespace
}  // namespace softdpa::test
