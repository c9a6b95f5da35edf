#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "qemu.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

TEST(DeviceLibc, AgreesWithTheHosts) {
  UserProgram program;
  program.device_flags = {"-O2", "-fno-builtin", "-Wno-format"};
  program.must({"cc", "-w", "-O1", "-fno-builtin", test_program("libc.c"), "-o", "native"});
  program.device(test_program("libc.c"));
  build_for_qemu(program);
  EXPECT_EQ(run_in_qemu(program), program.must({"./native"}));
}

TEST(DeviceLibc, TouchesOnlyItsOperandsAndOnlyAligned) {
  UserProgram program;
  program.device_flags = {"-O2", "-fno-builtin"};
  program.device("main.c", R"c(
    #include <string.h>
    static _Alignas(8) char area[200];
    static const char sizes[] = {0, 7, 8, 16, 23, 41}, starts[][2] = {{0, 0}, {3, 3}, {0, 7}, {6, 1}};
    int main(void) {
      for (int i = 0; i < 24; ++i) {
        char *a = area + starts[i % 4][0], *b = area + 64 + starts[i % 4][1];
        const int size = sizes[i / 4];
        memcpy(a, b, size), memmove(a + 8, area + starts[i % 4][1], size), memset(a, 0, size);
        if (memcmp(a, b, size) != 0) return 1;
      }
    })c");
  const isa::DeviceElf elf(build_for_qemu(program));
  std::array<u64, 32> at_entry{};
  int words = 0;
  for (const Step& step : trace_in_qemu(program, elf)) {
    const isa::Symbol& function = *elf.symbol_at(step.pc);
    const isa::InstructionInfo& info = step.instruction.info();
    if (step.pc == function.address) at_entry = step.registers;
    if (!function.name.starts_with("mem") || !info.accesses_memory()) continue;
    const u64 address = step.accessed_address();
    const auto within = [&](int pointer) {
      return address >= at_entry[pointer] &&
             address + info.size <= at_entry[pointer] + at_entry[12];
    };
    ASSERT_TRUE(info.writes_memory() ? within(10)
                                     : within(11) || (function.name == "memcmp" && within(10)))
        << function.name;
    ASSERT_EQ(address % info.size, 0) << function.name;
    words += info.size == 8;
  }
  EXPECT_GT(words, 100);
}

TEST(DeviceLibc, GivesWayToTheProgramsOwn) {
  UserProgram program;
  program.device_flags = {"-O2", "-fno-builtin"};
  program.device("main.c", R"c(
    #include <stdio.h>
    #include <string.h>
    int memcmp(const void* a, const void* b, size_t size) { return a && b && size ? 42 : 0; }
    int main(void) { char x[9]; printf("%d", memcmp(memset(x, 0, 9), x, 9)); })c");
  build_for_qemu(program);
  EXPECT_EQ(run_in_qemu(program), "42");
}

TEST(Intrinsics, FixedPointIsWithinOneUnit) {
  UserProgram program;
  program.device("main.c", R"c(
    #include <doca_pcc_dev_utils.h>
    #include <stdio.h>
    FORCE_INLINE void show(uint32_t x) {
      printf("%u %u %d %u %u %u %u\n", x, doca_pcc_dev_fxp_recip(x), doca_pcc_dev_fxp_log2(x),
             doca_pcc_dev_fxp_power2(x), doca_pcc_dev_fxp_power2(-x), doca_pcc_dev_fls(x),
             doca_pcc_dev_fxp_mult(x, 0x18000));
    }
    int main(void) {
      for (int bit = 0; bit < 32; ++bit) show(1u << bit), show((1u << bit) - 1);
      for (uint32_t x = 3; x < 0x70000000; x += x / 32 + 1) show(x);
    })c");
  build_for_qemu(program);
  std::istringstream lines(run_in_qemu(program));
  const auto rounded = [](long double value) {
    return std::clamp<long double>(std::floor(value), INT32_MIN, UINT32_MAX);
  };
  int count = 0;
  for (i64 x = 0, recip = 0, log = 0, power = 0, inverse = 0, top = 0, product = 0;
       lines >> x >> recip >> log >> power >> inverse >> top >> product; ++count) {
    EXPECT_EQ(recip, x == 0 ? UINT32_MAX : rounded(0x1p32L / x)) << x;
    EXPECT_EQ(log, rounded((std::log2(static_cast<long double>(x)) - 16) * 65536)) << x;
    EXPECT_EQ(power, rounded(std::exp2(static_cast<i32>(x) / 65536.0L + 16))) << x;
    EXPECT_EQ(inverse, rounded(std::exp2(static_cast<i32>(-x) / 65536.0L + 16))) << x;
    EXPECT_EQ(top, std::bit_width(static_cast<u64>(x)));
    EXPECT_EQ(product, static_cast<u32>(x * 3 / 2));
  }
  EXPECT_GT(count, 500);
}

TEST(Intrinsics, AreTheAgreedInstructions) {
  UserProgram program;
  program.device("kernel.c", R"c(
    #include <doca_pcc_dev_utils.h>
    __dpa_global__ void kernel(void) {
      __dpa_thread_fence(__DPA_HEAP, __DPA_W, __DPA_R);
      __dpa_thread_memory_fence(__DPA_R, __DPA_RW);
      __dpa_thread_memory_writeback();
      __dpa_thread_window_writeback();
      __dpa_thread_window_read_inv();
      __dpa_thread_outbox_fence(__DPA_RW, __DPA_W);
      __dpa_compiler_barrier();
      __dpa_thread_system_fence();
      (void)__dpa_thread_cycles(), (void)doca_pcc_dev_get_timer(), (void)__dpa_thread_inst_ret();
    })c");
  program.device_elf();
  EXPECT_THAT(
      program.must({"dpa-objdump", "-d", "--mcpu=nv-dpa-bf3", "app.elf"}),
      testing::ContainsRegex("fence.w, r\n.*fence.r, rw\n.*fence.w, w\n.*fence.o, o\n.*fence.i, i\n"
                             ".*fence.io, o\n.*fence\n.*rdcycle.*rdtime.*rdinstret"));
}

TEST(DeviceHeaders, EachWorksAlone) {
  UserProgram program;
  UserProgram::Arguments command = {"dpa-clang", "-fsyntax-only", "-std=c11", "-pedantic",
                                    "-Wall",     "-Wextra",       "-Werror",  "-Wsystem-headers"};
  for (const char* const folder : {"include", "device/include"}) {
    for (const auto& file : std::filesystem::directory_iterator(in_source(folder))) {
      const std::string name = file.path().filename();
      const bool for_device = name.starts_with("doca_dpa") || name.starts_with("doca_pcc_dev") ||
                              name == "doca_sync_event.h" || !name.starts_with("doca_");
      if (!name.ends_with(".h") || !for_device || name.starts_with("softdpa_gpi")) continue;
      command.push_back(name + ".c");
      program.write(command.back(),
                    "#include <" + name + ">\n#include <" + name + ">\nextern int x;\n");
    }
  }
  ASSERT_GT(command.size(), 18);
  EXPECT_EQ(program.execute(command).err, "");
}

}  // namespace
}  // namespace softdpa::test
