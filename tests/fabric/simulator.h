#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/status.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "support/paths.h"

namespace softdpa::test {

using Json = nlohmann::json;
using testing::HasSubstr;

/// Of a full packet's bytes on the wire, the share that is payload.
inline constexpr double efficiency = 4096.0 / 4178;

/// Runs `softdpa pcc` in a folder of its own, which holds `subject.a`.
class Simulator : public testing::Test {
 protected:
  Simulator() {
    std::filesystem::create_symlink(SUBJECT, folder / "subject.a");
    std::filesystem::create_symlink(in_prefix("samples/doca_pcc"), folder / "samples");
  }

  void write(const std::string& name, std::string_view text) const {
    write_file(folder / name, text);
  }
  std::string read(const std::string& name) const { return read_file(folder / name); }

  Command command(std::string_view words) const {
    Command line{{in_prefix("bin/softdpa"), "pcc"}, {}, folder.path()};
    for (const std::string_view word : split(words, " ")) line.arguments.emplace_back(word);
    return line;
  }
  Outcome pcc(std::string_view words) const { return run(command(words)); }

  Json sim(const std::string& words) const {
    const Outcome outcome = pcc("sim --json " + words);
    if (outcome.status != 0) fail(Status::unexpected, "{}: {}", words, outcome.err);
    return Json::parse(outcome.out);
  }

  /// What a command that is a mistake says.
  std::string refusal(const std::string& words) const {
    const Outcome outcome = pcc(words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  TempDir folder;
};

inline double goodput(const Json& results, int flow) {
  return results["flows"][flow]["goodput_gbps"];
}

}  // namespace softdpa::test
