#include <doca_dev.h>
#include <doca_log.h>

#include "printed.h"

namespace softdpa::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

// DOCA_LOG_REGISTER would start the log before a test can set DOCA_LOG_LEVEL. The programs of
// tests/tools/softdpa use it.
int doca_log_source_;

void register_log_source() {
  ASSERT_EQ(doca_log_register_source("TEST", &doca_log_source_), DOCA_SUCCESS);
}

void log_at_each_level() {
  DOCA_LOG_CRIT("c");
  DOCA_LOG_ERR("e");
  DOCA_LOG_WARN("w");
  DOCA_LOG_INFO("i");
  DOCA_LOG_DBG("d");
  DOCA_LOG_TRC("t");
}

/// The last letter of each line.
std::string letters_of(const std::string& lines) {
  std::string letters;
  for (size_t i = 1; i < lines.size(); ++i) {
    if (lines[i] == '\n') letters += lines[i - 1];
  }
  return letters;
}

TEST(Log, StandardBackendsSplitByLevel) {
  register_log_source();
  doca_log_backend_create_standard();
  Outcome printed = printed_by(log_at_each_level);
  EXPECT_EQ(letters_of(printed.err), "cew");
  EXPECT_THAT(printed.out, MatchesRegex(R"(\[[0-9:]{15}\]\[[0-9]+\]\[DOCA\]\[INF\])"
                                        R"(\[log_test.cpp:[0-9]+\]\[log_at_each_level\] i.)"));
  doca_log_level_set_global_lower_limit(DOCA_LOG_LEVEL_ERROR);
  EXPECT_EQ(letters_of(printed_by(log_at_each_level).err), "ce");
  doca_log_level_set_global_lower_limit(DOCA_LOG_LEVEL_TRACE);
  printed = printed_by(log_at_each_level);
  EXPECT_EQ(letters_of(printed.err) + "|" + letters_of(printed.out), "cew|id");
}

TEST(Log, AStrictLimitOnlyNarrows) {
  register_log_source();
  doca_log_backend* backend = nullptr;
  ASSERT_EQ(doca_log_backend_create_with_fd(1, &backend), DOCA_SUCCESS);
  doca_log_backend_set_level_upper_limit(backend, DOCA_LOG_LEVEL_ERROR);
  doca_log_backend_set_level_lower_limit_strict(backend);
  doca_log_backend_set_level_lower_limit(backend, DOCA_LOG_LEVEL_DEBUG);
  EXPECT_EQ(letters_of(printed_by(log_at_each_level).out), "ewi");
  EXPECT_EQ(doca_log_backend_set_level_lower_limit(backend, 55), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_log_backend_set_sdk_level(backend, DOCA_LOG_LEVEL_INFO), DOCA_ERROR_INVALID_VALUE);
}

TEST(Log, ABufferGetsWhatFitsAndErrnoSurvives) {
  register_log_source();
  static char buffer[10];
  static std::string seen;
  doca_log_backend* backend = nullptr;
  const auto flush = [](char* line) {
    seen = line;
    errno = EIO;
  };
  ASSERT_EQ(doca_log_backend_create_with_buf(buffer, sizeof buffer, flush, &backend), DOCA_SUCCESS);
  errno = ENOENT;
  DOCA_LOG_INFO("%0*d", 100000, 1);
  EXPECT_EQ(errno, ENOENT);
  EXPECT_EQ(seen.size(), 9U);
}

TEST(Log, EachStatementHasItsOwnRateLimit) {
  register_log_source();
  doca_log_backend_create_standard();
  doca_log_set_quantity(2);
  doca_log_set_bucket_time(3600);
  const auto repeat = [] {
    for (int i = 0; i < 5; ++i) {
      DOCA_LOG_RATE_LIMIT_INFO("a");
      DOCA_LOG_RATE_LIMIT_INFO("%d", i);
    }
  };
  EXPECT_EQ(letters_of(printed_by(repeat).out), "a0a1");
  doca_log_set_bucket_time(0);
  EXPECT_EQ(letters_of(printed_by(repeat).out), "a0a1a2a3a4");
}

TEST(Log, WithNoBackendOnlyTheLibrariesErrorsShow) {
  register_log_source();
  EXPECT_EQ(printed_by(log_at_each_level).err, "");
  EXPECT_THAT(printed_by([] { doca_dev_rep_close(nullptr); }).err,
              HasSubstr("[DOCA][ERR][softdpa] doca_dev_rep_close: a handle is NULL"));
}

TEST(Log, SdkMessagesGoToSdkBackendsAlone) {
  doca_log_backend* backend = nullptr;
  doca_log_backend_create_standard();
  ASSERT_EQ(doca_log_backend_create_with_file_sdk(stdout, &backend), DOCA_SUCCESS);
  const Outcome printed = printed_by([] { doca_dev_rep_close(nullptr); });
  EXPECT_THAT(printed.out, HasSubstr("doca_dev_rep_close: a handle is NULL"));
  EXPECT_EQ(printed.err, "");
  doca_log_backend_set_sdk_level(backend, DOCA_LOG_LEVEL_DISABLE);
  EXPECT_EQ(printed_by([] { doca_dev_rep_close(nullptr); }).out, "");
}

TEST(Log, TheVariableNeedsNoBackend) {
  setenv("DOCA_LOG_LEVEL", "DeBuG", 1);
  register_log_source();
  EXPECT_EQ(letters_of(printed_by(log_at_each_level).err), "cewid");
}

TEST(Log, TheVariableOutranksTheProgramsSdkLevel) {
  setenv("DOCA_LOG_LEVEL", "70", 1);
  doca_log_backend* backend = nullptr;
  doca_log_backend_create_with_file_sdk(stdout, &backend);
  doca_log_backend_set_sdk_level(backend, DOCA_LOG_LEVEL_WARNING);
  EXPECT_THAT(printed_by([] { doca_dev_rep_close(nullptr); }).out,
              ContainsRegex("TRC.*doca_dev_rep_close: DOCA_ERROR_INVALID_VALUE"));
}

TEST(Log, AWrongVariableIsNamedAndIgnored) {
  setenv("DOCA_LOG_LEVEL", "loud", 1);
  EXPECT_THAT(printed_by(register_log_source).err, HasSubstr("DOCA_LOG_LEVEL=loud is ignored"));
  EXPECT_THAT(printed_by(log_at_each_level).err, Not(HasSubstr("[DOCA]")));
}

}  // namespace
}  // namespace softdpa::test
