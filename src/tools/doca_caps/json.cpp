#include "json.h"

#include <doca_version.h>
#include <fmt/chrono.h>
#include <mntent.h>
#include <sys/utsname.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "capabilities.h"
#include "doca/device.h"
#include "runtime/card.h"

namespace softdpa::caps {
namespace {

using Json = nlohmann::ordered_json;
using std::filesystem::path;

/// Paths need not be UTF-8.
std::string text_of(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace);
}

/// The rest of a file's first line that starts with `start`, or null.
Json line_of(const path& file, std::string_view start = {}) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(start)) return std::string(trim(line.substr(start.size())));
  }
  return nullptr;
}

/// In order. Nothing if the folder is missing.
std::set<path> entries_of(const path& folder) {
  std::error_code missing;
  return {std::filesystem::directory_iterator(folder, missing), {}};
}

bool is_bluefield() {
  return runtime::card().side() == card::Side::dpu;
}

/// The installed ones, and any of ours that is missing.
Json libraries_json(const path& modules) {
  std::set<path> files = entries_of(modules);
  for (const Library& library : libraries())
    files.insert(modules / fmt::format("doca-{}.pc", library.name));
  Json list = Json::array();
  for (const path& file : files) {
    if (file.extension() != ".pc") continue;
    const bool installed = exists(file);
    list.push_back({{"pkg_config_name", file.stem().string()},
                    {"installed", installed},
                    {"pc_path", installed ? Json(file.string()) : Json()}});
  }
  return list;
}

Json version_json(const path& prefix, const path& modules) {
  const Json runtime = doca_version_runtime();
  const Json common = line_of(modules / "doca-common.pc", "Version:");
  const Json applications = line_of(prefix / "applications/VERSION");
  bool consistent = common == runtime && applications == runtime;
  for (const path& file : entries_of(modules)) {
    if (file.extension() == ".pc" && file.stem().string().starts_with("doca"))
      consistent = consistent && line_of(file, "Version:") == runtime;
  }
  return {{"pkg_config", common},     {"applications_version", applications},
          {"doca_caps", runtime},     {"bfb", nullptr},
          {"consistent", consistent}, {"softdpa", version()}};
}

Json devices_json() {
  Json list = Json::array();
  const auto add = [&](const card::Function& function, const std::string& name, Json represented) {
    list.push_back({{"pcie_address", to_string(function.pci)},
                    {"kind", to_upper(name_of(function.type))},
                    {"name", name},
                    {"representor_of", std::move(represented)},
                    {"state", "active"},
                    {"mtu", 1 << function.log_mtu()}});
  };
  for (const card::Function& function : runtime::card().functions()) {
    add(function, function.name, nullptr);
    for (const card::Representor& each : runtime::card().representors(function))
      add(*each.function, each.interface, to_string(each.function->pci));
  }
  return list;
}

Json samples_json(const path& prefix) {
  Json list = Json::array();
  for (const path& folder : entries_of(prefix / "samples")) {
    std::string library = folder.filename();
    std::ranges::replace(library, '_', '-');
    if (is_directory(folder)) list.push_back({{"library", library}, {"path", folder.string()}});
  }
  return list;
}

/// As the machine has them, though softdpa needs none.
Json drivers_json() {
  utsname system{};
  uname(&system);
  return {{"mlx5_core_loaded", std::filesystem::exists("/sys/module/mlx5_core")},
          {"mlx5_ib_loaded", std::filesystem::exists("/sys/module/mlx5_ib")},
          {"kernel_version", system.release}};
}

Json hugepages_json() {
  const auto available = [](u64 kibibytes) {
    u64 count = 0;
    std::ifstream(
        fmt::format("/sys/kernel/mm/hugepages/hugepages-{}kB/free_hugepages", kibibytes)) >>
        count;
    return count;
  };
  Json mount_point;
  if (FILE* const mounts = setmntent("/proc/mounts", "r")) {
    for (const mntent* mount; mount_point.is_null() && (mount = getmntent(mounts)) != nullptr;) {
      if (std::string_view(mount->mnt_type) == "hugetlbfs") mount_point = mount->mnt_dir;
    }
    endmntent(mounts);
  }
  return {{"available_2m", available(2 * KiB)},
          {"available_1g", available(MiB)},
          {"mount_point", mount_point}};
}

Json flags_json(const doca_devinfo* device) {
  Json by_library = Json::object();
  for (const Library& library : libraries()) {
    if (library.query == nullptr) continue;
    Json& flags = by_library[fmt::format("doca-{}", library.name)] = Json::array();
    for (const auto& [name, value] : library.query(device)) {
      if (const bool* const supported = std::get_if<bool>(&value);
          supported != nullptr && *supported)
        flags.push_back(name);
    }
  }
  return by_library;
}

}  // namespace

std::string environment_json() {
  const path prefix = installed_prefix();
  const path modules = prefix / "lib/pkgconfig";
  return text_of({{"version", version_json(prefix, modules)},
                  {"devices", devices_json()},
                  {"libraries", libraries_json(modules)},
                  {"sample_paths", samples_json(prefix)},
                  {"drivers", drivers_json()},
                  {"hugepages", hugepages_json()},
                  {"host_kind", is_bluefield() ? "bluefield" : "host"},
                  {"bf_mode", is_bluefield() ? Json("dpu") : Json()}});
}

std::string snapshot_json() {
  Json devices = Json::array();
  for (const auto& device : doca::describe_devices(runtime::card())) {
    devices.push_back({{"pcie_address", to_string(device->function().pci)},
                       {"softdpa_name", device->function().name},
                       {"library_capabilities", flags_json(device.get())}});
  }
  return text_of({{"snapshot_at", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
                  {"doca_version", doca_version_runtime()},
                  {"host_kind", is_bluefield() ? "bluefield" : "host"},
                  {"devices", devices}});
}

}  // namespace softdpa::caps
