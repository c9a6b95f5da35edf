#include <gmock/gmock.h>

#include "isa/image.h"
#include "qemu.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

using testing::ElementsAre;

constexpr std::string_view empty_kernel = "__dpa_global__ void kernel() {}\n";

isa::Image image_in(const std::filesystem::path& file) {
  return isa::find_images(read_file(file)).at(0);
}

std::vector<std::string> function_names(const isa::Image& image) {
  std::vector<std::string> names;
  names.reserve(image.functions.size());
  for (const isa::Function& function : image.functions) names.push_back(function.name);
  return names;
}

TEST(Dpacc, TakesEverySpellingFromAMovedPrefixWithSpaces) {
  UserProgram program;
  const std::filesystem::path prefix = program / "my prefix";
  create_directories(prefix / "lib");
  for (const char* const part :
       {"include", "lib/dpa", "lib/libdoca_dpa_dev.a", "lib/libdoca_dpa_dev_comm.a",
        "lib/libdoca_dpa_dev_verbs.a", "lib/libflexio_dev.a"}) {
    copy(in_prefix(part), prefix / part, std::filesystem::copy_options::recursive);
  }
  create_directory(prefix / "tools");
  copy(in_prefix("tools/dpacc"), prefix / "tools");
  program.write("a b/one.h", "").write("c d/two.h", "").write("a b/k $(x).c", R"c(
    #include <doca_dpa_dev.h>
    #include <one.h>
    #include <two.h>
    _Static_assert(A + B + C + D == 10 && sizeof TEXT == 5 && __DPA__ && __DPA_MAJOR__ == 2, "");
    typedef enum { on, off } __dpa_global__ mode;
    __dpa_global__ void kernel(mode m) { DOCA_DPA_DEV_LOG_INFO("%d", m); })c");
  program.write("more", "\xef\xbb\xbf# A comment\r\n-D 'D=4' \\\r\n \"-Ia b\"");
  const Outcome outcome =
      program.execute({prefix / "tools/dpacc",
                       "-app-name",
                       "app",
                       "a b/k $(x).c",
                       "-o",
                       "a b/out.a",
                       "--hostcc",
                       "gcc",
                       "-hostcc-options=-Werror -Wall,-Wextra -pedantic -std=c99 -flto",
                       "--mcpu",
                       "nv-dpa-cx7",
                       "--devicecc-options",
                       R"(-DA=1, ,-DB=2 -Werror,, -Ic d -DTEXT="a\,\ b" -MMD -MT x)",
                       "-devicecc-options=-DC=3",
                       "-device-libs=-L" + prefix.string() + "/lib -ldoca_dpa_dev",
                       "--devicelink-options=-Wl,--strip-all",
                       "-flto",
                       "-ldpa",
                       "-disable-asm-checks",
                       "--options-file",
                       "more"});
  ASSERT_EQ(outcome.err, "");
  const isa::Image image = image_in(program / "a b/out.a");
  EXPECT_THAT(image.targets, ElementsAre(isa::Target{"nv-dpa-cx7", 0}));
  EXPECT_EQ(image.functions.at(0).signature, "void kernel(mode m)");
  EXPECT_THAT(read_file(program / "a b/k $(x).d"), testing::ContainsRegex("^x: .*two.h"));
}

TEST(Dpacc, SharesOneExecutableBetweenTargetsThatAgree) {
  UserProgram program;
  program.dpacc_options = {"-mcpu=nv-dpa-bf3,nv-dpa-cx7,nv-dpa-cx8,nv-dpa-cx9,nv-dpa-bf3"};
  program.device(
      "k.c",
      "__dpa_rpc__ long f(void) {\n#if __NV_DPA >= __NV_DPA_CX8\nreturn 8;\n#endif\nreturn 3; }");
  const std::string default_elf = program.device_elf();
  const isa::Image image = image_in(program / "app.a");
  EXPECT_THAT(image.targets,
              ElementsAre(isa::Target{"nv-dpa-bf3", 0}, isa::Target{"nv-dpa-cx7", 0},
                          isa::Target{"nv-dpa-cx8", 1}, isa::Target{"nv-dpa-cx9", 1}));
  EXPECT_EQ(default_elf, image.elfs.at(0));
  program.must({"dpacc-extract", "app.a", "-o", "cx9.elf", "-mcpu=nv-dpa-cx9"});
  EXPECT_THAT(program.must({"dpa-objdump", "-sSdxl", "cx9.elf"}),
              testing::HasSubstr("li\ta0, 0x8"));

  const std::string first = read_file(program / "app.a");
  program.device_elf();
  EXPECT_TRUE(read_file(program / "app.a") == first) << "the build is not reproducible";
}

TEST(Dpacc, LinksAssemblyObjectsAndLibraries) {
  UserProgram program;
  program.write("object.c", "extern int one;\nint from_object(void) { return one; }");
  program.write("lib/used.c", "int from_library(void) { return 20; }");
  program
      .write("lib/kernel.c",
             "extern int one;\nint from_s(void);\n__dpa_global__ void kernel(void) { one = "
             "from_s(); }")
      .write("lib/unused.c", "int from_object(void) { return 9; }");
  program.write("bare.c", "int from_bare(void) { return 300; }");
  program.must({"dpacc", "-c", "object.c", "-flto"});
  program.must({"dpacc", "--gen-libs", "-o", "lib/libx", "-flto", "lib/used.c", "lib/kernel.c",
                "lib/unused.c"});
  program.must({"dpa-clang", "-mcpu=nv-dpa-bf3", "-c", "bare.c"});
  program.must({"dpa-ar", "rcs", "libbare.a", "bare.o"});
  EXPECT_THAT(program.must({"dpa-nm", "libbare.a"}), testing::HasSubstr("T from_bare"));
  EXPECT_THAT(program.must({"dpa-size", "-A", "object.dpa.o"}), testing::HasSubstr(".dpa_obj"));
  EXPECT_THAT(program.must({"nm", "lib/libx_host.a"}), testing::HasSubstr("W kernel"));

  program.device("plain.s", ".globl from_s\nfrom_s: li a0, 4000\nret\n");
  program.device("macros.S", "#define N 50000\n.globl from_S\nfrom_S: li a0, N\nret\n");
  program.device("object.dpa.o").device("main.c", R"c(
    #include <stdio.h>
    int from_object(void), from_library(void), from_bare(void), from_s(void), from_S(void);
    int one = 1;
    int main(void) { printf("%d", from_object() + from_library() + from_bare() + from_s() + from_S()); })c");
  program.dpacc_options = {"-device-libs=-L lib -lx_device -L. -lbare"};
  build_for_qemu(program);
  EXPECT_EQ(run_in_qemu(program), "54321");
  EXPECT_THAT(function_names(image_in(program / "app.a")), ElementsAre("kernel"));

  program.dpacc_options.emplace_back("-mcpu=nv-dpa-cx8");
  EXPECT_THAT(program.try_device_build().err,
              testing::HasSubstr("object.c was not compiled for nv-dpa-cx8"));
}

TEST(Dpacc, PutsSeveralAppsInOneExecutableAlsoFromKeptFiles) {
  UserProgram program;
  program.write("k.c", std::string(empty_kernel) +
                           "int helper = WHICH;\n__dpa_rpc__ long f(void) { return helper; }");
  program.must({"dpacc", "k.c", "--app-name=one", "-DWHICH=1"});
  program.must({"dpacc", "k.c", "--app-name=two", "-DWHICH=2", "--keep-dir=kept"});
  program.must(
      {"cc", "-c", "kept/k.dpa.host.c", "-D__DPA_OBJ_STUB_FILE__=\"k.stub.inc\"", "-o", "k.dpa.o"});
  program.must({"objcopy", "--remove-section=.dpa_obj", "k.dpa.o"});
  program.must({"cc", "-r", "-nostdlib", "-fPIC", "-Wall", "-Wextra", "-Werror", "kept/two.meta.c",
                "k.dpa.o", "-D__DPA_EXEC_STUB_FILE__=\"device_exec.stub.inc\"", "-o", "two.o"});
  program.write(
      "host.c",
      "extern char *one, *two; void kernel(void), f(void); int helper;\n"
      "int main(void) { void (*volatile p)(void) = f; return one == two || p == kernel; }");
  program.must({"cc", "host.c", "one.a", "two.o", "-s", "-o", "program"});
  EXPECT_EQ(program.run().status, 0);

  EXPECT_THAT(program.execute({"dpacc-extract", "program", "-o", "x.elf"}).err,
              testing::HasSubstr("--app-name must name one of the apps in this file: one, two"));
  program.must({"dpacc-extract", "program", "-o", "x.elf", "--app-name", "two"});
  EXPECT_EQ(read_file(program / "x.elf"), read_file(program / "kept/two.nv-dpa-bf3.elf"));
  EXPECT_THAT(program.must({"dpacc-extract", "one.a", "--list-apps"}),
              testing::HasSubstr("long f(void)"));
}

TEST(Dpacc, AnswersWithoutBuilding) {
  UserProgram program;
  program.write("k.c", empty_kernel);
  EXPECT_THAT(program.must({"dpacc", "k.c", "--app-name=app", "--dryrun", "--keep-dir=kept"}),
              testing::ContainsRegex("clang.* k.c .*ld.lld.*gcc.*llvm-ar"));
  EXPECT_FALSE(exists(program / "app.a") || exists(program / "kept"));
  EXPECT_THAT(program.must({"dpacc", "--version"}), testing::ContainsRegex("version [0-9.]+\n$"));
  EXPECT_THAT(program.must({"dpacc", "--help"}), testing::HasSubstr("--dpa-proc-attr BLOB"));
}

TEST(Attributes, ReadTheSameHoweverTheyAreSaved) {
  UserProgram program;
  const auto blob_of = [&](std::string_view yaml) {
    program.write("in.yaml", yaml).must({"dpa-app-attributes2blob", "in.yaml", "out.blob"});
    return read_file(program / "out.blob");
  };
  EXPECT_EQ(blob_of(" Feature_list:\n# None.\n"),
            blob_of("Feature_list:\n  Device_Emulation: false"));
  const std::string plain = blob_of("Feature_list:\n  Generating_Empty_CQE: true\n");
  EXPECT_EQ(blob_of("\xef\xbb\xbf# c\r\n Feature_list :\r\n\r\n    Generating_Empty_CQE:   True"),
            plain);
  EXPECT_EQ(blob_of("# c\rFeature_list:\r  Generating_Empty_CQE: true\r"), plain);

  program.dpacc_options = {"--dpa-proc-attr=out.blob"};
  ASSERT_EQ(program.device("k.c", empty_kernel).try_device_build().err, "");
  EXPECT_THAT(image_in(program / "app.a").features,
              testing::Optional(ElementsAre("Generating_Empty_CQE")));
}

TEST(Attributes, NameTheirMistakes) {
  const std::tuple<const char*, int, const char*> cases[] = {
      {"Feature_list:\n Generating_Empty_CQ: true", 0,
       "in.yaml:2: warning: unknown feature 'Generating_Empty_CQ'; did you"},
      {"Feature_list:\n Device_Emulation: maybe", 1,
       "in.yaml:2: 'Device_Emulation' must be true or false"},
      {"Feature_list:\nDevice_Emulation: true", 1, "in.yaml:2: unexpected key 'Device_Emulation'"},
      {"Feature_list:\n Device_Emulation: on\n Device_Emulation: off", 1,
       "in.yaml:3: 'Device_Emulation' is repeated"},
      {"Feature_list:\n - Device_Emulation", 1, "must be empty or have lines like"},
      {"Feature_list:\n\tDevice_Emulation: true", 1, "replace the file's tabs"},
      {"Feature_list: {", 1, "in.yaml:1: "},
      {"", 1, "with the key 'Feature_list:'"},
  };
  UserProgram program;
  for (const auto& [yaml, status, message] : cases) {
    const Outcome outcome =
        program.write("in.yaml", yaml).execute({"dpa-app-attributes2blob", "in.yaml", "out.blob"});
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, testing::HasSubstr(message));
    EXPECT_EQ(exists(program / "out.blob"), status == 0);
  }
}

}  // namespace
}  // namespace softdpa::test
