// dpaeumgmt.
#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "commands.h"
#include "eu_records.h"
#include "groups_file.h"
#include "site.h"

namespace softdpa::admin {
namespace {

using card::EuGroup;
using card::ExecutionUnits;
using card::Partitions;

/// The card, through the device that the command names.
class Manager {
 public:
  explicit Manager(const Request& request) : function_(card_.function(request.device)) {
    card_.require_dpa();
  }

  Partitions partitions() { return {card_, card::StoredSettings(site_.home)}; }
  ExecutionUnits eus() { return partitions().of(function_); }

  void change_partitions(const std::function<void(Partitions&)>& edit) {
    site_.change([&](card::StoredSettings& stored) {
      Partitions changed(card_, stored);
      edit(changed);
      changed.store(stored);
    });
  }

  void change_groups(const std::function<void(ExecutionUnits&)>& edit) {
    change_partitions([&](Partitions& all) { edit(all.of(function_)); });
  }

 private:
  Site site_;
  const card::Card card_{site_.settings, site_.home};
  const card::Function& function_;
};

const EuGroup& chosen_group(const ExecutionUnits& eus, const Request& request) {
  if (!request.id && request.name.value_or("").empty())
    fail(Status::invalid_value, "name the group with -g ID or -n NAME");
  for (const EuGroup& group : eus.groups()) {
    if (group.id == request.id || group.name == request.name) return group;
  }
  fail(Status::not_found, "there is no EU group {}; `dpaeumgmt eu_group query` lists them",
       request.id ? std::to_string(*request.id) : fmt::format("'{}'", printable(*request.name)));
}

template <class Item>
void print_one(const Request& request, const Item& item) {
  if (request.json) return print_json(json_of(item));
  fmt::print("{}", record_of(item));
}

template <class Items>
void print_all(const Request& request, const Items& items, const char* key, const char* label) {
  Json list = Json::array();
  for (const auto& item : items) {
    list.push_back(json_of(item));
    if (!request.json) fmt::print("{}) {}\n", list.size(), record_of(item));
  }
  if (request.json) return print_json({{key, list}});
  fmt::print("{} in total: {}\n", label, list.size());
}

struct Limit {
  const char* key;
  const char* label;
  size_t value;
};

void print_limits(const Request& request, std::initializer_list<Limit> limits) {
  Json object;
  for (const auto& [key, label, value] : limits) {
    object[key] = value;
    if (!request.json) fmt::print("{}: {}\n", label, value);
  }
  if (request.json) print_json(object);
}

}  // namespace

void show_group_limits(const Request& request) {
  const ExecutionUnits eus = Manager(request).eus();
  print_limits(request,
               {{"max_groups", "Max number of DPA EU groups", eus.group_limit()},
                {"max_eus_in_group", "Max number of DPA EUs in one DPA EU group", eus.count()},
                {"eus", "Max DPA EU number available to use", eus.count()},
                {"max_name_length", "Max EU group name length", ExecutionUnits::max_group_name}});
}

void create_group(const Request& request) {
  EuGroup group{.name = request.name.value_or(""), .eus = card::parse_eu_list(request.eus)};
  Manager(request).change_groups([&](ExecutionUnits& eus) { group = eus.add_group(group); });
  print_one(request, group);
}

void destroy_group(const Request& request) {
  u32 id = 0;
  Manager(request).change_groups([&](ExecutionUnits& eus) {
    id = chosen_group(eus, request).id;
    eus.remove_group(id);
  });
  fmt::print("Destroyed EU group {}\n", id);
}

void query_groups(const Request& request) {
  const ExecutionUnits eus = Manager(request).eus();
  if (request.id || request.name) return print_one(request, chosen_group(eus, request));
  print_all(request, eus.groups(), "eu_groups", "EU groups");
}

void apply_groups(const Request& request) {
  std::vector<EuGroup> groups = read_groups_file(request.file);
  std::ranges::stable_partition(groups, [](const EuGroup& group) { return group.id != 0; });
  Manager(request).change_groups([&](ExecutionUnits& eus) {
    eus.remove_groups();
    for (const EuGroup& group : groups) eus.add_group(group);
    groups.assign(eus.groups().begin(), eus.groups().end());
  });
  print_all(request, groups, "eu_groups", "EU groups");
}

void show_partition_limits(const Request& request) {
  const ExecutionUnits rest =
      Manager(request).partitions().all().at(ExecutionUnits::default_partition).eus;
  print_limits(request,
               {{"max_partitions", "Max number of DPA EU partitions", Partitions::max_partitions},
                {"max_vhcas", "Max number of VHCAs associated with a single partition",
                 Partitions::max_functions},
                {"max_groups", "Max number of DPA EU groups", rest.group_limit()},
                {"eus", "Max number of DPA EUs available to use", rest.count()}});
}

void create_partition(const Request& request) {
  std::optional<card::Partition> made;
  Manager(request).change_partitions([&](Partitions& partitions) {
    made = partitions.create(card::parse_eu_list(request.functions, "a vHCA ID"),
                             card::parse_eu_list(request.eus), request.group_limit);
  });
  print_one(request, *made);
}

void destroy_partition(const Request& request) {
  Manager(request).change_partitions([&](Partitions& all) { all.destroy(*request.id); });
  fmt::print("Destroyed EU partition {}\n", *request.id);
}

void query_partitions(const Request& request) {
  Manager manager(request);
  const Partitions partitions = manager.partitions();
  if (request.id) return print_one(request, partitions.made(*request.id));
  std::vector<card::Partition> made;
  for (const auto& [id, partition] : partitions.all()) {
    if (id != ExecutionUnits::default_partition) made.push_back(partition);
  }
  print_all(request, made, "partitions", "EU partitions");
}

}  // namespace softdpa::admin
