#include "isa/container.h"

#include <zlib.h>

#include <bit>
#include <cstring>
#include <optional>

#include "base/status.h"

namespace softdpa::isa {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Envelope {
  char magic[8];
  u32 version;
  u32 checksum;
  u64 size;
};
static_assert(sizeof(Envelope) == 24);

u32 checksum_of(std::string_view payload) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(payload.data()), payload.size());
}

/// Nothing unless `bytes` starts with a whole container, of whatever version.
std::optional<Envelope> whole_envelope(std::string_view bytes) {
  Envelope envelope{};
  if (bytes.size() < sizeof envelope) return std::nullopt;
  std::memcpy(&envelope, bytes.data(), sizeof envelope);
  if (envelope.size == 0 || envelope.size > bytes.size() - sizeof envelope) return std::nullopt;
  return envelope;
}

/// Nothing unless its checksum is right too.
std::optional<Envelope> intact_envelope(std::string_view bytes) {
  const std::optional<Envelope> envelope = whole_envelope(bytes);
  if (!envelope ||
      checksum_of(bytes.substr(sizeof(Envelope), envelope->size)) != envelope->checksum)
    return std::nullopt;
  return envelope;
}

[[noreturn]] void fail_damaged(std::string_view name) {
  fail(Status::invalid_value, "the {} is damaged", name);
}

}  // namespace

void ContainerWriter::number(u64 value) {
  if (value > UINT32_MAX) fail(Status::too_big, "cannot store {} items", value);
  payload_.append(reinterpret_cast<const char*>(&value), sizeof(u32));
}

void ContainerWriter::text(std::string_view value) {
  number(value.size());
  payload_ += value;
}

void ContainerWriter::texts(const std::vector<std::string>& values) {
  number(values.size());
  for (const std::string& value : values) text(value);
}

std::string ContainerWriter::seal(const StoredFormat& format) const {
  Envelope envelope{{}, format.version, checksum_of(payload_), payload_.size()};
  format.magic.copy(envelope.magic, sizeof envelope.magic);
  return std::string(reinterpret_cast<const char*>(&envelope), sizeof envelope) + payload_;
}

ContainerReader::ContainerReader(const StoredFormat& format, std::string_view bytes)
    : name_(format.name) {
  if (!bytes.starts_with(format.magic)) {
    fail(Status::invalid_value, "this is no {} of softdpa's", name_);
  }
  const std::optional<Envelope> envelope = intact_envelope(bytes);
  if (!envelope) fail_damaged(name_);
  if (envelope->version != format.version) {
    fail(Status::unsupported_version, "the {} has format {}, and this softdpa reads {}; rebuild it",
         name_, envelope->version, format.version);
  }
  rest_ = bytes.substr(sizeof(Envelope), envelope->size);
}

u32 ContainerReader::number() {
  u32 value = 0;
  std::memcpy(&value, take(sizeof value).data(), sizeof value);
  return value;
}

std::string ContainerReader::text() {
  return std::string(take(number()));
}

std::vector<std::string> ContainerReader::texts() {
  std::vector<std::string> values;
  for (u32 left = number(); left > 0; --left) values.push_back(text());
  return values;
}

void ContainerReader::require(bool condition) const {
  if (!condition) fail_damaged(name_);
}

std::string_view ContainerReader::take(u64 count) {
  require(count <= rest_.size());
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

bool is_intact(std::string_view bytes) {
  return intact_envelope(bytes).has_value();
}

std::string_view whole_container(std::string_view bytes) {
  const std::optional<Envelope> envelope = whole_envelope(bytes);
  return bytes.substr(0, envelope ? sizeof(Envelope) + envelope->size : 0);
}

std::string resealed(std::string_view bytes) {
  std::string copy(whole_container(bytes));
  if (copy.empty()) return copy;
  const u32 checksum = checksum_of(std::string_view(copy).substr(sizeof(Envelope)));
  std::memcpy(copy.data() + offsetof(Envelope, checksum), &checksum, sizeof checksum);
  return copy;
}

std::vector<std::string_view> find_containers(const StoredFormat& format, std::string_view file) {
  std::vector<std::string_view> found;
  bool damaged = false;
  for (size_t at = 0; (at = file.find(format.magic, at)) != std::string_view::npos;) {
    if (const std::optional<Envelope> envelope = intact_envelope(file.substr(at))) {
      found.push_back(file.substr(at, sizeof(Envelope) + envelope->size));
      at += found.back().size();
    } else {
      damaged = true;
      ++at;
    }
  }
  if (damaged && found.empty()) fail_damaged(format.name);
  return found;
}

}  // namespace softdpa::isa
