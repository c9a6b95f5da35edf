// Random signatures. The host calls each function itself, and packs the same arguments for the
// device, which must compute the same digest from them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "qemu.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

class SignatureMaker {
 public:
  explicit SignatureMaker(u64 seed) : random_(seed) {}

  void add_function(int index) {
    std::string parameters;
    std::string locals;
    std::string names;
    std::string body;
    for (u64 count = pick(13), i = 0; i < count; ++i) {
      const std::string name = fmt::format("p{}", i);
      const Type type = make_type(2);
      parameters += fmt::format("{}{} {}", i == 0 ? "" : ", ", type.name, name);
      locals += fmt::format("{} {};\n", type.name, name);
      names += (i == 0 ? "" : ", ") + name;
      for (const std::string& leaf : type.leaves) {
        locals += fmt::format("{}{} = {} / 4.0;\n", name, leaf, pick(500));
        // Halves of a float show, and so do the top bits of a negative number.
        if (pick(2) == 0) locals += fmt::format("{0}{1} = -{0}{1};\n", name, leaf);
        body += fmt::format("digest = digest * 31 + (uint64_t)(__int128)({}{} * (__int128)4);\n",
                            name, leaf);
      }
    }
    shared += fmt::format(
        "__dpa_rpc__ uint64_t NAME(f{:02})({}) {{\nuint64_t digest = 1;\n{}return digest;\n}}\n",
        index, parameters.empty() ? "void" : parameters, body);
    calls += fmt::format("{{\n{0}emit({1}, NAME(f{1:02})({2}){3}{2}, 77);\n}}\n", locals, index,
                         names, names.empty() ? "" : ", ");
  }

  std::string shared = "#include <stdint.h>\nenum color { red = -1, blue = 200 };\n";
  std::string calls;

 private:
  struct Type {
    std::string name;
    std::vector<std::string> leaves;  ///< What follows a variable's name to reach each scalar.
    bool aligned_to_16 = false;
  };

  u64 pick(u64 count) { return random_() % count; }

  Type make_type(int depth) {
    static const char* const scalars[] = {
        "_Bool", "int8_t", "uint8_t", "int16_t",  "uint16_t",   "int32_t", "uint32_t",
        "long",  "float",  "double",  "uint64_t", "enum color", "float",   "__int128"};
    if (depth == 0 || pick(2) == 0) {
      const std::string name = scalars[pick(std::size(scalars))];
      return {name, {""}, name == "__int128"};
    }

    const bool is_union = pick(8) == 0;
    Type record{fmt::format("{} r{}", is_union ? "union" : "struct", records_++)};
    std::string members;
    for (u64 count = 1 + pick(3), i = 0; i < count; ++i) {
      Type member = make_type(depth - 1);
      const u64 shape = pick(10);
      if (shape == 0) member = {"int", {""}};
      const std::string suffixes[] = {fmt::format(" : {}", 9 + pick(20)), "[2]",
                                      " __attribute__((aligned(8)))"};
      members += fmt::format("{} m{}{}; ", member.name, i, shape < 3 ? suffixes[shape] : "");
      record.aligned_to_16 |= member.aligned_to_16;
      for (const std::string& leaf : member.leaves) {
        if (is_union && i > 0) break;
        record.leaves.push_back(fmt::format(".m{}{}{}", i, shape == 1 ? "[1]" : "", leaf));
      }
    }
    declare(record, members);
    return record;
  }

  void declare(Type& record, const std::string& members) {
    const u64 style = pick(8);
    std::string attribute;
    // Packing that moves no 16-byte-aligned member is a limit that docs/dpacc.md names.
    if (style == 0 && !record.aligned_to_16) attribute = "__attribute__((packed))";
    if (style == 1) attribute = "__attribute__((aligned(16)))";
    record.aligned_to_16 |= style == 1;
    if (style == 2) shared += fmt::format("#pragma pack({})\n", 1 << pick(4));
    shared += fmt::format("{} {{ {}}} {} __dpa_global__;\n#pragma pack()\n", record.name, members,
                          attribute);
  }

  std::mt19937_64 random_;
  int records_ = 0;
};

// The host program prints the device's main(), with the blocks and the digests in it.
constexpr std::string_view packing_host = R"c(
#include <softdpa/app.h>
#include <stdio.h>
#include <stdlib.h>
#define __dpa_rpc__
#define __dpa_global__
#define NAME(name) host_##name
#include "shared.h"
extern struct softdpa_app* app;

static void emit(int index, uint64_t digest, ...) {
  _Alignas(16) unsigned char block[4096] = {0};
  va_list arguments;
  va_start(arguments, digest);
  app->functions[index].pack(block, &arguments);
  if (va_arg(arguments, int) != 77) exit(3);
  va_end(arguments);
  int size = sizeof block;
  while (size > 1 && block[size - 1] == 0) --size;
  printf("{ static _Alignas(16) const unsigned char block[4096] = {");
  for (int i = 0; i < size; ++i) printf("%d,", block[i]);
  printf("}; CHECK(%s, %luu) }\n", app->functions[index].name, digest);
}

int main(void) {
#include "calls.h"
}
)c";

constexpr std::string_view unpacking_device = R"c(
#include <stdio.h>
#define CHECK(name, digest) \
  __attribute__((weak)) unsigned long _dpacc_thunk_##name(const void*); \
  printf(_dpacc_thunk_##name(block) == digest ? "." : #name);
int main(void) {
#include "checks.h"
}
)c";

class Arguments : public testing::TestWithParam<int> {};

TEST_P(Arguments, ReachTheDeviceUnchanged) {
  constexpr int functions = 30;
  SignatureMaker maker(GetParam());
  for (int index = 0; index < functions; ++index) maker.add_function(index);

  UserProgram program;
  program.modules = {};
  program.device_flags = {"-O0"};
  program.host_flags = {"-w", "-I" + in_prefix("include").string()};
  program.write("shared.h", maker.shared).write("calls.h", maker.calls);
  program.device("functions.c", "#define NAME(name) name\n#include \"shared.h\"\n");
  const Outcome packed = program.host("host.c", packing_host).build().run();
  ASSERT_EQ(packed.status, 0) << packed.err;

  program.write("checks.h", packed.out).device("main.c", unpacking_device);
  build_for_qemu(program);
  EXPECT_EQ(run_in_qemu(program), std::string(functions, '.'));
}

INSTANTIATE_TEST_SUITE_P(Seeds, Arguments, testing::Range(1, 3));

}  // namespace
}  // namespace softdpa::test
