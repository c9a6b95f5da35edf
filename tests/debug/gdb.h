// Drives the real gdb-multiarch.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <regex>
#include <thread>

#include "base/subprocess.h"
#include "support/paths.h"

namespace softdpa::test {

using Words = std::vector<std::string>;
using testing::HasSubstr;
using testing::Not;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline std::string debugged(const char* level) {
  return std::string(DEBUGGED) + level;
}

/// "FILE:LINE" for the line of one of the programs that is marked `@MARK`.
inline std::string marked(const std::string& mark, const std::string& file = "device.c") {
  const std::string text = read_file(in_source("tests/debug/programs") / file);
  const std::string before = text.substr(0, text.find("@" + mark + " "));
  return fmt::format("{}:{}", file, std::ranges::count(before, '\n') + 1);
}

inline Words each_after(const char* option, const Words& values) {
  Words words;
  for (const std::string& value : values) words.insert(words.end(), {option, value});
  return words;
}

/// For programs that are slow or stopped. gdb reads none of the user's files, and never tires.
inline Command patient(const Words& arguments) {
  return {arguments,
          {{"HOME", "/nonexistent"},
           {"XDG_CONFIG_HOME", ""},
           {"DEBUGINFOD_URLS", ""},
           {"SOFTDPA_STALL_AFTER", "86400"},
           {"SOFTDPA_WATCHDOG", "86400"},
           {"SOFTDPA_RPC_TIMEOUT", "86400"}}};
}

inline Command gdb_command(const Words& files, const Words& commands) {
  return patient(Words{"gdb-multiarch", "-batch", "-iex", "set remotetimeout 600"} + files +
                 each_after("-ex", commands));
}

/// gdb prints some things to each stream, so both go to `out`, in order.
inline Command merged(Command command) {
  command.arguments = Words{"sh", "-c", "exec \"$@\" 2>&1", "sh"} + command.arguments;
  return command;
}

inline std::string extracted_elf(const TempDir& folder, const std::string& program) {
  const std::string elf = folder / "device.elf";
  EXPECT_EQ(run({{in_prefix("tools/dpacc-extract"), program, "-o", elf}}).status, 0);
  return elf;
}

/// The first group of the first match.
inline std::string captured(const std::string& text, const std::string& pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex(pattern)) ? match.str(1) : "";
}

/// The same, once the program has printed it.
inline std::string await_printed(const Subprocess& program, const std::string& pattern) {
  for (int turn = 0; turn < 500; ++turn) {
    const Outcome so_far = program.output();
    std::string found = captured(so_far.out + so_far.err, pattern);
    if (!found.empty()) return found;
    std::this_thread::sleep_for(std::chrono::milliseconds(turn));
  }
  ADD_FAILURE() << "no " << pattern << " in " << program.output().out << program.output().err;
  return {};
}

MATCHER_P(HasInOrder, pieces, "") {
  size_t at = 0;
  for (const std::string& piece : pieces) {
    at = arg.find(piece, at);
    if (at != std::string::npos) continue;
    *result_listener << "which lacks \"" << piece << "\" at its place:\n" << arg;
    return false;
  }
  return true;
}

inline auto says(const Words& pieces) {
  return HasInOrder(pieces);
}

}  // namespace softdpa::test
