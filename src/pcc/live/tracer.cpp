#include "pcc/live/tracer.h"

#include "dpa/device_format.h"

namespace softdpa::pcc {
namespace {

constexpr size_t max_kept = 256 * KiB;

}  // namespace

void Tracer::set_formats(std::vector<std::string> formats) {
  const std::lock_guard lock(delivering_);
  formats_ = std::move(formats);
}

void Tracer::write_to(dpa::Stream stream) {
  const std::lock_guard lock(delivering_);
  stream_ = std::move(stream);
  buffer_ = {};
  handler_ = nullptr;
}

void Tracer::write_to(std::span<char> buffer) {
  const std::lock_guard lock(delivering_);
  buffer_ = buffer;
  buffer_.front() = '\0';
  handler_ = nullptr;
}

void Tracer::hand_to(Handler handler) {
  const std::lock_guard lock(delivering_);
  handler_ = std::move(handler);
}

void Tracer::add(const Trace& trace, Nanoseconds now) {
  if (!active_) return;
  const std::lock_guard lock(mutex_);
  const TraceRecord record{trace.format, sequence_++, trace.rank, static_cast<u64>(now.count()),
                           trace.arguments};
  if (kept_.size() < max_kept) kept_.push_back(record);
}

void Tracer::deliver() {
  const std::lock_guard delivering(delivering_);
  std::vector<TraceRecord> records;
  {
    const std::lock_guard lock(mutex_);
    records.swap(kept_);
  }
  if (records.empty()) return;
  if (const Handler handler = handler_) return handler(records);
  std::string text;
  for (const TraceRecord& record : records) text += text_of(record);
  if (buffer_.empty()) return stream_.write(text);
  buffer_ = buffer_.subspan(text.copy(buffer_.data(), buffer_.size() - 1));
  buffer_.front() = '\0';
}

std::string Tracer::text_of(const TraceRecord& record) const {
  const auto& values = record.arguments;
  if (record.format >= formats_.size()) {
    return fmt::format("trace {}: {:#x} {:#x} {:#x} {:#x} {:#x}\n", record.format, values[0],
                       values[1], values[2], values[3], values[4]);
  }
  // The strings that a %s would name are in the device's memory, which has moved on.
  static constexpr u8 no_text = 0;
  return dpa::format_values(
      formats_[record.format],
      {[&](int index) -> u64 { return index < std::ssize(values) ? values[index] : 0; },
       [](u64 /*address*/) { return &no_text; }});
}

}  // namespace softdpa::pcc
