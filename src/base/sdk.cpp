#include "base/sdk.h"

#include <cstring>

#include "base/status.h"
#include "base/version.h"

namespace softdpa {
namespace {

struct Arrival {
  std::string_view prefix;  ///< Of the functions' names.
  const char* release;
};

// The first row that fits counts. docs/card.md says how these releases are known.
constexpr Arrival arrivals[] = {
    {"doca_dpa_eu_group_affinity_", "3.5.0"},
    {"doca_dpa_thread_set_group_affinity", "3.5.0"},
    {"doca_dpa_thread_get_group_affinity", "3.5.0"},
    {"doca_rdmi_", "3.5.0"},
    {"softdpa_rdmi_dev_", "3.5.0"},
    {"doca_gpi_", "3.5.0"},
    {"doca_verbs_eth_", "3.3.0"},
    {"doca_dpa_dev_verbs_eth_", "3.3.0"},
    {"doca_dpa_dev_verbs_", "3.2.0"},
    {"doca_clock_", "3.2.0"},
    {"doca_verbs_", "3.1.0"},
};

}  // namespace

bool names_sdk(const Settings& settings) {
  return settings.sdk != "any";
}

const char* sdk_release(const Settings& settings) {
  return names_sdk(settings) ? settings.sdk.c_str() : doca_api_version();
}

const char* later_release_of(const Settings& settings, std::string_view function) {
  if (!names_sdk(settings)) return nullptr;
  for (const auto& [prefix, release] : arrivals) {
    if (function.starts_with(prefix))
      return strverscmp(release, sdk_release(settings)) > 0 ? release : nullptr;
  }
  return nullptr;
}

void require_in_sdk(const Settings& settings, std::string_view function) {
  if (const char* const release = later_release_of(settings, function)) {
    fail(Status::not_supported, "{} needs DOCA {} or later, and the sdk setting is {}", function,
         release, settings.sdk);
  }
}

}  // namespace softdpa
