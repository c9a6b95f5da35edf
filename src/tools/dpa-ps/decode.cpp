// doca_dpa_hl_tracer, given --input-file.
#include <fstream>
#include <map>
#include <set>

#include "base/status.h"
#include "base/text.h"
#include "event_file.h"
#include "isa/debug_info.h"
#include "records.h"
#include "tools.h"

namespace softdpa::watch {
namespace {

/// Says whether the file is whole.
bool for_each_record(const std::string& path, const std::function<void(const Record&)>& use) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail_errno("cannot read " + printable(path));
  RecordReader reader(stream, printable(path));
  while (const std::optional<Record> record = reader.next()) use(*record);
  return !reader.was_cut_short();
}

/// Finds the lines of the calls of those processes that ran one ELF file.
class Places {
 public:
  explicit Places(const Options& options) : elf_(read_file(options.elf_file)) {
    const u64 wanted = trace::fingerprint(elf_.bytes());
    bool has_others = false;
    for_each_record(options.input_file, [&](const Record& record) {
      if (record.event.kind != trace::Kind::process) return;
      if (record.event.values[0] == wanted) processes_.insert(record.event.subject);
      has_others = has_others || record.event.values[0] != wanted;
    });
    if (processes_.empty() && has_others) {
      fail(Status::invalid_value,
           "no process in {} ran {}; dpacc-extract gives the ELF file of the program that did",
           printable(options.input_file), printable(options.elf_file));
    }
  }

  SourceFrame of(const trace::Event& event) {
    const bool is_call =
        event.kind == trace::Kind::device_call || event.kind == trace::Kind::function;
    if (!is_call || event.phase != trace::Phase::begin || !processes_.contains(event.subject))
      return {};
    const auto [place, is_new] = known_.try_emplace(event.values[0]);
    if (is_new) place->second = debug_info_.source_frames(event.values[0] - 1).front();
    return place->second;
  }

 private:
  const isa::DeviceElf elf_;
  const isa::DebugInfo debug_info_{elf_};
  std::set<u32> processes_;
  std::map<u64, SourceFrame> known_;
};

}  // namespace

int decode_events(const Options& options) {
  require_distinct({options.input_file, options.parse_file, options.elf_file});
  std::optional<Places> places;
  if (!options.elf_file.empty()) places.emplace(options);
  EventFile output(options.parse_file, {});
  bool is_whole = false;
  try {
    is_whole = for_each_record(options.input_file, [&](const Record& record) {
      output.add(to_line(record, options.json, places ? places->of(record.event) : SourceFrame{}));
    });
  } catch (const Error&) {
    output.flush();  // What came before the damage.
    throw;
  }
  output.flush();
  if (!is_whole)
    fmt::print(stderr, "doca_dpa_hl_tracer: the last event of {} is cut short\n",
               printable(options.input_file));
  return 0;
}

}  // namespace softdpa::watch
