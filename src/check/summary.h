#pragma once

#include "check/tally.h"

namespace softdpa::check {

/// What a run comes to, as plain data that can be added up and sent to another machine.
struct Summary {
  static Summary of(const Tally& tally);
  /// Fails with invalid_value, or with unsupported_version if another release encoded it.
  static Summary decode(std::string_view text);
  std::string encode() const;

  void add(const Summary& other);
  /// "1 error, 2 notes", or nothing.
  std::string describe_counts() const;
  /// Its lines, each with `label`, such as "rank 3: ". None if there is nothing to tell.
  std::string to_text(std::string_view label = {}) const;

  std::array<u64, 3> counts{};  ///< By Level.
  Tally::Figures figures;
};

}  // namespace softdpa::check
