#include "records.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::watch {
namespace {

constexpr std::string_view record_magic = "SDPAHLTR";
constexpr u32 record_version = 1;

/// The name and the track follow it.
struct StoredRecord {
  trace::Event event;
  u32 pid;
  u16 name_size;
  u16 track_size;
};
static_assert(sizeof(StoredRecord) == 64);

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string to_json_line(const Record& record, const SourceFrame& place) {
  nlohmann::ordered_json json{{"version", record_version},
                              {"nanoseconds", record.event.time},
                              {"pid", record.pid},
                              {"track", record.track},
                              {"kind", name_of(record.event.kind)},
                              {"phase", name_of(record.event.phase)},
                              {"name", record.name}};
  for (const trace::Field& field : fields_of(record.event)) {
    auto& member = json[std::string(field.name)] = field.value;
    if (field.is_hex) member = field.text();
  }
  if (place.line != 0) json.update({{"file", place.file}, {"line", place.line}});
  return json.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string record_file_header() {
  return std::string(record_magic) + bytes_of(record_version);
}

std::string to_bytes(const Record& record) {
  return bytes_of(StoredRecord{record.event, record.pid, static_cast<u16>(record.name.size()),
                               static_cast<u16>(record.track.size())}) +
         record.name + record.track;
}

RecordReader::RecordReader(std::istream& stream, std::string name)
    : stream_(stream), name_(std::move(name)) {
  std::string magic(record_magic.size(), '\0');
  u32 version = 0;
  if (!read(magic.data(), magic.size()) || magic != record_magic || !read(&version, sizeof version))
    fail(Status::invalid_value, "{} is no --output-file of softdpa's tracer", name_);
  if (version != record_version) {
    fail(Status::unsupported_version, "{} has format {}, and this softdpa reads {}", name_, version,
         record_version);
  }
}

std::optional<Record> RecordReader::next() {
  if (stream_.peek() == std::istream::traits_type::eof()) return std::nullopt;
  StoredRecord stored{};
  if (!read(&stored, sizeof stored)) return std::nullopt;
  if (!stored.event.is_sound()) fail(Status::invalid_value, "{} is damaged", name_);
  Record record{stored.event, stored.pid, std::string(stored.name_size, '\0'),
                std::string(stored.track_size, '\0')};
  if (!read(record.name.data(), stored.name_size) || !read(record.track.data(), stored.track_size))
    return std::nullopt;
  return record;
}

bool RecordReader::read(void* into, size_t size) {
  was_cut_short_ = !stream_.read(static_cast<char*>(into), static_cast<std::streamsize>(size));
  return !was_cut_short_;
}

std::string to_line(const Record& record, bool json, const SourceFrame& place) {
  if (json) return to_json_line(record, place);
  const trace::Event& event = record.event;
  const std::string what = event.phase == trace::Phase::mark || event.kind == trace::Kind::repeats
                               ? std::string(name_of(event.kind))
                               : fmt::format("{} {}", name_of(event.kind), name_of(event.phase));
  std::string line = fmt::format("{:4}.{:09} {:7}  {:<22} {:<17} {}", event.time / 1'000'000'000,
                                 event.time % 1'000'000'000, record.pid, printable(record.track),
                                 what, printable(record.name));
  for (const trace::Field& field : fields_of(event))
    line += fmt::format(" {}={}", field.name, field.text());
  if (place.line != 0) {
    line += fmt::format(
        " at {}:{}", printable(std::filesystem::path(place.file).filename().string()), place.line);
  }
  return line + "\n";
}

}  // namespace softdpa::watch
