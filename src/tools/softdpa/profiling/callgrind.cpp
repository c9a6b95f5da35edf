// The format is that of Valgrind's manual, "Callgrind Format Specification".
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/version.h"
#include "profile.h"

namespace softdpa::profile {
namespace {

std::string costs_of(const Figures& figures) {
  return fmt::format("{} {} {} {} {} {}", figures.instructions, figures.bytes_read,
                     figures.bytes_written,
                     figures.window_bytes_read + figures.window_bytes_written, figures.l1_misses(),
                     figures.cycles());
}

/// Always numbered, since a name could itself begin like a number.
class NameTable {
 public:
  std::string operator()(const std::string& name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, numbers_.size() + 1);
    if (!is_new) return fmt::format("({})", entry->second);
    return fmt::format("({}) {}", entry->second, name.empty() ? "???" : printable(name));
  }

 private:
  std::map<std::string, size_t> numbers_;
};

class CallgrindWriter {
 public:
  void add_callees(const Node& caller) {
    for (const auto& [place, node] : caller.callees) {
      text += fmt::format("\nfl={}\nfn={}\n", files_(place.function.file),
                          functions_(place.function.name));
      for (const auto& [line, figures] : node.lines)
        text += fmt::format("{} {}\n", line, costs_of(figures));
      for (const auto& [call, callee] : node.callees) {
        text += fmt::format("cfl={}\ncfn={}\ncalls={} {}\n{} {}\n", files_(call.function.file),
                            functions_(call.function.name), std::max<u64>(callee.calls, 1),
                            callee.lines.empty() ? 0 : callee.lines.begin()->first, call.line,
                            costs_of(callee.total));
      }
      add_callees(node);
    }
  }

  std::string text;

 private:
  NameTable files_;
  NameTable functions_;
};

}  // namespace

std::string as_callgrind(const Profile& profile, std::string_view command) {
  CallgrindWriter writer;
  writer.text = fmt::format(
      "# callgrind format\nversion: 1\ncreator: softdpa {}\ncmd: {}\npositions: line\n"
      "event: Read : Bytes read\nevent: Written : Bytes written\n"
      "event: Window : Bytes through windows\nevent: EstL1Misses : Estimated L1 misses\n"
      "event: EstCycles : Estimated BlueField-3 cycles\n"
      "events: Ir Read Written Window EstL1Misses EstCycles\nsummary: {}\n",
      version(), printable(command), costs_of(profile.total));
  for (const Entry& entry : profile.entries) writer.add_callees(entry.root);
  return writer.text;
}

}  // namespace softdpa::profile
