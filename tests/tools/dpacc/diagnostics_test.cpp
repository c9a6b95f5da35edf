#include <gmock/gmock.h>

#include "support/user_program.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;

/// A refusal names its cause, and leaves no output, not even that of an earlier run.
std::string refusal_of(std::string_view source, const UserProgram::Arguments& options = {}) {
  UserProgram program;
  program.dpacc_options = options;
  const Outcome outcome = program.write("app.a", "stale").device("k.c", source).try_device_build();
  EXPECT_EQ(outcome.status, 1) << source;
  EXPECT_FALSE(exists(program / "app.a")) << source;
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr(".o:"))) << "names a temporary file";
  return outcome.err;
}

TEST(Diagnostics, ReportEveryMisusedAnnotationAtItsLine) {
  const std::string errors = refusal_of(R"c(
    __dpa_rpc__ int narrow(void) { return 0; }
    __dpa_global__ long returns(void) { return 0; }
    __dpa_global__ void pointer(int* p) {}
    __dpa_global__ void variadic(int n, ...) {}
    static __dpa_global__ void hidden(void) {}
    inline __dpa_global__ void inlined(void) {}
    __dpa_rpc__ __dpa_global__ void both(void) {}
    __dpa_global__ int variable;
    struct a { struct { char* text; } inner[2]; } __dpa_global__;
    __dpa_global__ void nested(struct a value) {}
    struct b { int n; int tail[]; } __dpa_global__;
    __dpa_global__ void flexible(struct b value) {}
    struct c { char bytes[4096]; } __dpa_global__;
    __dpa_global__ void huge(char first, struct c value) {}
    __dpa_global__ void wide(long double value) {}
    __dpa_global__ void _dpacc_mine(void) {}
  )c",
                                        {"-flto"});
  for (const char* const expected : {
           "k.c:2: error: 'narrow' is __dpa_rpc__, so it must return uint64_t, not int",
           "k.c:3: error: 'returns' is __dpa_global__, so it must return void, not long",
           "k.c:4: error: 'pointer' has a parameter 'p' that is a pointer",
           "k.c:5: error: 'variadic' is annotated, so it cannot take a variable argument list",
           "k.c:6: error: 'hidden' is annotated, so it cannot be static",
           "k.c:7: error: 'inlined' is annotated, so it cannot be inline",
           "k.c:8: error: 'both' is marked both",
           "k.c:9: error: 'variable' is a variable",
           "k.c:11: error: 'nested' has a parameter 'value' that has a member 'inner' that has a",
           "member 'text' that is a pointer",
           "member 'tail' that is an array without a fixed size",
           "k.c:15: error: 'huge' takes 4097 bytes of arguments, and the limit is 4096",
           "k.c:16: error: 'wide' has a parameter 'value' that has the type long double",
           "k.c:17: error: '_dpacc_mine' has the reserved prefix",
       }) {
    EXPECT_THAT(errors, HasSubstr(expected));
  }
}

TEST(Diagnostics, PointAtTheUsersLine) {
  EXPECT_THAT(refusal_of("\nint x = ;", {"-mcpu=nv-dpa-bf3,nv-dpa-cx8"}),
              HasSubstr("k.c:2:9: error"));
  EXPECT_THAT(refusal_of("#include <stdlib.h>\n__dpa_global__ void k(void) { free(0); }"),
              testing::ContainsRegex("k.c:2:.*'free' is unavailable: the DPA has no allocator"));
  for (const char* const flags : {"--devicecc-options=-O0", "-flto"}) {
    EXPECT_THAT(refusal_of("int fork(void);\n__dpa_global__ void k(void) { fork(); }", {flags}),
                testing::ContainsRegex("undefined symbol: fork.*k.c:2.*has no operating system"));
  }
  EXPECT_THAT(refusal_of("_Thread_local int x;\n__dpa_rpc__ long k(void) { return ++x; }"),
              HasSubstr("the DPA has no _Thread_local"));
  EXPECT_THAT(refusal_of("__dpa_global__ void app(void) {}"), HasSubstr("also a function's name"));
  EXPECT_THAT(refusal_of("#if __NV_DPA == __NV_DPA_CX8\n__dpa_global__ void k(void) {}\n#endif",
                         {"-mcpu=nv-dpa-bf3,nv-dpa-cx8"}),
              HasSubstr("differ between nv-dpa-bf3 and nv-dpa-cx8"));
}

TEST(Diagnostics, RefuseBadCommandLines) {
  UserProgram program;
  program.write("k.c", "").write("notes.txt", "").write("loop", "--options-file loop");
  const std::pair<UserProgram::Arguments, const char*> cases[] = {
      {{"--app-nam=x"}, "unknown option '--app-nam'; did you mean '--app-name'?"},
      {{"-optimise"}, "unknown option '-optimise'"},
      {{"-mcpu=nv-dpa-bf3,nv-dpa-bf2"}, "unknown -mcpu 'nv-dpa-bf2'; the targets are nv-dpa-bf3"},
      {{"-mcpu"}, "'-mcpu' needs a value"},
      {{"--keep=yes"}, "takes no value"},
      {{"--app-name", "a;b"}, "'a;b' is no C identifier"},
      {{"-o", "k.c"}, "the output k.c is also an input"},
      {{"-c", "--gen-libs"}, "exclude each other"},
      {{"missing.dpa.o"}, "cannot read missing.dpa.o"},
      {{"notes.txt"}, "notes.txt is neither a source"},
      {{"--dpa-proc-attr=notes.txt"}, "notes.txt: this is no attributes blob"},
      {{"--options-file=loop"}, "loop includes itself"},
      {{"-hostcc=no-such-cc"}, "cannot run no-such-cc"},
  };
  for (auto [words, expected] : cases) {
    words.insert(words.begin(), {"dpacc", "k.c", "--app-name=app"});
    const Outcome outcome = program.execute(words);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(expected));
  }
  EXPECT_TRUE(exists(program / "k.c"));
  EXPECT_FALSE(exists(program / "app.a"));
}

TEST(Diagnostics, WarnOnlyOfAStackThatCannotFitAndOfUnmarkedStructs) {
  UserProgram program;
  program.device("k.c", R"c(
    #define USE(bytes) volatile char array[bytes]; array[n] = 1
    __attribute__((noinline)) void callee(int n) { USE(5000); }
    __dpa_global__ void deep(int n) { USE(4000); callee(n); }
    __dpa_global__ void fits(int n) { USE(3000); callee(n); callee(n); if (n) fits(n - 1); }
    struct plain { int x; };
    typedef __dpa_global__ struct { int x; } marked;
    __dpa_rpc__ unsigned long structs(struct plain a, marked b) { return a.x + b.x; })c");
  const Outcome outcome = program.try_device_build();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(
      outcome.err,
      testing::ContainsRegex(
          R"(k.c:4: warning: stack-overflow: 'deep' needs 90.. bytes of stack \(deep 40.. \+ callee 50..\))"));
  EXPECT_THAT(outcome.err, HasSubstr("k.c:8: warning: 'structs' takes struct plain by value"));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 2) << outcome.err;
}

}  // namespace
}  // namespace softdpa::test
