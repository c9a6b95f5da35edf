#include <fmt/format.h>

#include "base/sdk.h"
#include "base/status.h"
#include "base/text.h"
#include "checks.h"
#include "site.h"

namespace softdpa::admin {
namespace {

Diagnosis check_settings() {
  using enum Diagnosis::Verdict;
  Settings settings;
  try {
    const std::vector<std::string> complaints = settings.read_environment(environ);
    if (!complaints.empty()) {
      return {warning, fmt::format("{}", fmt::join(complaints, "\n")),
              "correct the name; `softdpa settings` lists them"};
    }
    const card::Card possible(settings);
  } catch (const Error& error) {
    return {problem, error.what(), "correct or unset that variable; see `softdpa settings`"};
  }
  if (!names_sdk(settings)) return {ok, "the SOFTDPA_* variables are sound"};
  return {warning, fmt::format("only apps and calls of DOCA {} are accepted", settings.sdk),
          "unset SOFTDPA_SDK"};
}

/// Only the home, so that one bad setting is not told of three times.
Settings home_setting() {
  Settings settings;
  if (const char* const home = std::getenv("SOFTDPA_HOME")) settings.home = home;
  return settings;
}

Diagnosis check_home() {
  using enum Diagnosis::Verdict;
  card::Home home(home_setting());
  try {
    home.claim("doctor", getpid());
    return {ok, home.path()};
  } catch (const Error& error) {
    return {problem, error.what(),
            "set SOFTDPA_HOME to a folder of your own, on a file system that has locks"};
  }
}

/// The user's settings, if they are sound.
Settings card_settings() {
  if (check_settings().verdict == Diagnosis::Verdict::problem) return home_setting();
  Settings settings;
  settings.read_environment(environ);  // That check tells of any variable that is ignored.
  return settings;
}

Diagnosis check_card() {
  using enum Diagnosis::Verdict;
  const Settings settings = card_settings();
  card::Home home(settings);
  const card::Card card(settings, home);
  const card::StoredSettings stored(home);
  card::Partitions partitions(card, stored);
  try {
    card.require_dpa();
    for (const card::Function& function : card.functions()) {
      if (function.type == card::FunctionType::pf) partitions.for_program(function);
    }
  } catch (const Error& error) {
    return {warning, error.what(), "that, or go back to the defaults with `softdpa card reset`"};
  }
  if (stored.current("DPA_AUTHENTICATION") != 0 && stored.trusted().empty()) {
    return {warning, "DPA_AUTHENTICATION is on and the card trusts nobody, so no app can start",
            "`softdpa card trust FILE`, or `softdpa card set DPA_AUTHENTICATION=0`"};
  }
  return {ok, fmt::format("a {} with firmware {}", card.model().product, card.model().firmware)};
}

}  // namespace

std::vector<Check> card_checks() {
  return {{"settings", check_settings}, {"home", check_home}, {"card", check_card}};
}

}  // namespace softdpa::admin
