// What `softdpa doctor` looks at.
#pragma once

#include <string>
#include <vector>

namespace softdpa::admin {

struct Diagnosis {
  /// A warning is about something optional, or a card that was set up to refuse programs.
  enum class Verdict { ok, warning, problem };

  Verdict verdict = Verdict::ok;
  std::string detail;
  std::string remedy;
};

struct Check {
  const char* name;
  Diagnosis (*run)();  ///< A failure is a problem, whose message says what to do.
};

/// The prefix, and the machine's tools. None depends on the user's settings or card.
std::vector<Check> installation_checks();
/// The user's settings and card.
std::vector<Check> card_checks();

}  // namespace softdpa::admin
