// The tracer's events, as they are stored and shown. docs/watching.md describes the file.
#pragma once

#include <istream>
#include <optional>

#include "base/finding.h"
#include "trace/event.h"

namespace softdpa::watch {

/// An event that needs no ring. Its time counts from the start of the capture.
struct Record {
  trace::Event event;
  u32 pid = 0;
  std::string name;
  std::string track;
};

/// What a file of records starts with.
std::string record_file_header();
std::string to_bytes(const Record& record);

/// Reads a file of records.
class RecordReader {
 public:
  /// Fails unless it is one, of a version that we know.
  RecordReader(std::istream& stream, std::string name);

  /// Nothing at the end. Fails if the file is damaged.
  std::optional<Record> next();
  /// Whether it ended within a record, as it may if the tracer was killed.
  bool was_cut_short() const { return was_cut_short_; }

 private:
  bool read(void* into, size_t size);

  std::istream& stream_;
  const std::string name_;
  bool was_cut_short_ = false;
};

/// `place` is where a call was made, if that is known.
std::string to_line(const Record& record, bool json, const SourceFrame& place = {});

}  // namespace softdpa::watch
