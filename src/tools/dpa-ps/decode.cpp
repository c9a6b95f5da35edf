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

std::ifstream open_record_file(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail_errno("cannot read " + printable(path));
  return stream;
}

/// Finds the lines of the calls of those processes that ran one ELF file.
class Places {
 public:
  explicit Places(const Options& options) : elf_(read_file(options.elf_file)) {
    const u64 wanted = trace::fingerprint(elf_.bytes());
    bool has_others = false;
    std::ifstream stream = open_record_file(options.input_file);
    RecordReader reader(stream, printable(options.input_file));
    while (const std::optional<Record> record = reader.next()) {
      if (record->event.kind != trace::Kind::process) continue;
      if (record->event.values[0] == wanted) processes_.insert(record->event.subject);
      has_others = has_others || record->event.values[0] != wanted;
    }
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
  // The input comes first: if the two names have been swapped, the output is the recording.
  std::ifstream stream = open_record_file(options.input_file);
  RecordReader reader(stream, printable(options.input_file));
  EventFile output(options.parse_file, {});
  try {
    while (const std::optional<Record> record = reader.next())
      output.add(
          to_line(*record, options.json, places ? places->of(record->event) : SourceFrame{}));
  } catch (const Error&) {
    output.flush();  // What came before the damage.
    throw;
  }
  output.flush();
  if (reader.was_cut_short())
    fmt::print(stderr, "doca_dpa_hl_tracer: the last event of {} is cut short\n",
               printable(options.input_file));
  return 0;
}

}  // namespace softdpa::watch
