// softdpa card.
#include <algorithm>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "commands.h"
#include "eu_records.h"
#include "signing/signing.h"
#include "site.h"

namespace softdpa::admin {
namespace {

using card::StoredSettings;

Json functions_json(const card::Card& card, const card::Partitions& partitions) {
  Json list = Json::array();
  for (const card::Function* const function : card.all_functions()) {
    const card::ExecutionUnits* const eus =
        function->has_dpa ? partitions.find(*function) : nullptr;
    list.push_back({{"vhca_id", function->vhca_id},
                    {"side", function->side == card::Side::host ? "host" : "dpu"},
                    {"name", function->name},
                    {"type", name_of(function->type)},
                    {"pci_address", to_string(function->pci)},
                    {"partition", eus == nullptr ? Json() : Json(eus->partition())}});
  }
  return list;
}

std::string stored_subject(const StoredSettings& stored, const std::string& fingerprint,
                           std::string_view pem) {
  try {
    return signing::read_certificates(pem, fingerprint)[0].subject;
  } catch (const Error&) {
    stored.refuse(fmt::format("has a damaged certificate at trust.{}", printable(fingerprint)));
  }
}

Json card_json(Site& site) {
  const card::Card card(site.settings, site.home);
  const StoredSettings stored(site.home);
  const card::Partitions partitions(card, stored);
  Json all{{"home", site.home.path().string()},
           {"model", card.model().name},
           {"product", card.model().product},
           {"firmware", card.model().firmware},
           {"has_dpa", card.model().has_dpa},
           {"functions", functions_json(card, partitions)},
           {"partitions_required", partitions.are_required()},
           {"partitions", Json::array()},
           {"firmware_settings", Json::object()},
           {"trusted", Json::array()}};
  for (const auto& [id, partition] : partitions.all()) {
    if (card.model().has_dpa) all["partitions"].push_back(json_of(partition));
  }
  for (const card::FirmwareSetting& setting : card::firmware_settings()) {
    all["firmware_settings"][std::string(setting.name)] = {
        {"default", setting.initial},
        {"current", stored.current(setting.name)},
        {"next", stored.next(setting.name)}};
  }
  for (const auto& [fingerprint, pem] : stored.trusted()) {
    all["trusted"].push_back(
        {{"fingerprint", fingerprint}, {"subject", stored_subject(stored, fingerprint, pem)}});
  }
  return all;
}

std::string shown(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>() : value.dump());
}

void print_line(std::string_view label, std::string_view text) {
  fmt::print("{:<12}{}\n", label, text);
}

void print_eus(const Json& all) {
  for (const Json& function : all["functions"]) {
    const Json& partition = function["partition"];
    print_line("vHCA " + shown(function["vhca_id"]),
               fmt::format("{:<5}{} {} {}, {}", shown(function["side"]), shown(function["name"]),
                           shown(function["type"]), shown(function["pci_address"]),
                           partition.is_null() ? "no EUs" : "partition " + shown(partition)));
  }
  print_line("partitions", all["partitions_required"] == true ? "required" : "optional");
  for (const Json& partition : all["partitions"]) {
    const std::string range = shown(partition["range"]);
    print_line("partition",
               fmt::format("{}{}: EUs {}, up to {} groups", shown(partition["id"]),
                           partition["id"] == 0 ? " (default)" : "", range.empty() ? "none" : range,
                           shown(partition["max_groups"])));
    for (const Json& group : partition["eu_groups"]) {
      print_line("  group", fmt::format("{} '{}': EUs {}", shown(group["id"]), shown(group["name"]),
                                        shown(group["range"])));
    }
  }
}

void print_card(const Json& all) {
  print_line("home", shown(all["home"]));
  print_line("model", fmt::format("{} ({}{})", shown(all["model"]), shown(all["product"]),
                                  all["has_dpa"] == true ? "" : ", which has no DPA"));
  print_line("firmware", shown(all["firmware"]));
  print_eus(all);
  for (const auto& setting : all["firmware_settings"].items()) {
    const Json& value = setting.value();
    const bool pending = value["next"] != value["current"];
    if (!pending && value["current"] == value["default"]) continue;
    print_line("setting",
               fmt::format("{}={}{}", setting.key(), shown(value["current"]),
                           pending ? ", and " + shown(value["next"]) + " after mlxfwreset" : ""));
  }
  for (const Json& each : all["trusted"])
    print_line("trusted", shown(each["fingerprint"]).substr(0, 16) + " " + shown(each["subject"]));
}

void set_one(StoredSettings& stored, const std::string& key, const std::string& value) {
  if (key == "model")
    return stored.set_model(value.empty() ? card::models().front() : card::model_named(value));
  if (key == "firmware") return stored.set_firmware(value);
  if (key == "partitions") {
    if (!value.empty() && value != "optional" && value != "required")
      fail(Status::invalid_value, "partitions are optional or required, not '{}'",
           printable(value));
    return card::Partitions::set_required(stored, value == "required");
  }
  if (const card::FirmwareSetting* const setting = card::find_firmware_setting(key)) {
    const u64 number = value.empty() ? setting->initial : setting->parse(value);
    if (!setting->has_effect && number != setting->initial)
      fmt::print(stderr, "softdpa: {} has no effect in softdpa\n", setting->name);
    stored.set_current(setting->name, number);
    return stored.set_next(setting->name, number);
  }
  constexpr std::string_view own_keys[] = {"model", "firmware", "partitions"};
  const std::string near = suggestion(key, own_keys);
  fail(Status::invalid_value, "the card has no setting '{}'{}", printable(key),
       near.empty() ? card::suggest_firmware_setting(key) : near);
}

}  // namespace

void show_card(const Request& request) {
  Site site;
  (request.json ? print_json : print_card)(card_json(site));
}

void set_card(const Request& request) {
  std::vector<std::pair<std::string, std::string>> changes;
  for (const std::string_view word : request.words) {
    const size_t equals = word.find('=');
    if (equals == std::string_view::npos)
      fail(Status::invalid_value, "'{}' is not KEY=VALUE", printable(word));
    changes.emplace_back(to_lower(trim(word.substr(0, equals))),
                         to_lower(trim(word.substr(equals + 1))));
  }
  // A new model brings its own firmware, so it goes first.
  std::ranges::stable_partition(changes, [](const auto& pair) { return pair.first == "model"; });
  Site().change([&](StoredSettings& stored) {
    for (const auto& [key, value] : changes) set_one(stored, key, value);
  });
}

void reset_card(const Request&) {
  Site site;
  StoredSettings::replace(site.home, [&](StoredSettings&) { card::require_no_tenants(site.home); });
}

void trust(const Request& request) {
  const std::vector<signing::Certificate> certificates =
      signing::read_certificates(read_file(request.file, MiB), printable(request.file));
  Site site;
  StoredSettings::update(site.home, [&](StoredSettings& stored) {
    for (const signing::Certificate& each : certificates)
      stored.set_trusted(each.fingerprint, each.pem);
  });
  for (const signing::Certificate& each : certificates)
    print_line("trusted", each.fingerprint.substr(0, 16) + " " + printable(each.subject));
}

void distrust(const Request& request) {
  std::string start = to_lower(*request.name);
  std::erase(start, ':');  // As openssl prints it.
  Site site;
  StoredSettings::update(site.home, [&](StoredSettings& stored) {
    std::map<std::string, std::string> found = stored.trusted();
    std::erase_if(found, [&](const auto& pair) { return !pair.first.starts_with(start); });
    if (start.empty() || found.size() != 1) {
      fail(Status::not_found, "'{}' is not the start of exactly one fingerprint in `softdpa card`",
           printable(*request.name));
    }
    stored.set_trusted(found.begin()->first, "");
  });
}

}  // namespace softdpa::admin
