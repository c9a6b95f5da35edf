#include "card/partitions.h"

#include <algorithm>

#include "base/status.h"

namespace softdpa::card {
namespace {

constexpr u32 default_id = ExecutionUnits::default_partition;
constexpr const char* required_key = "card.partitions_required";

std::string partition_key(u32 id, std::string_view field) {
  return fmt::format("partition{}.{}", id, field);
}

std::string group_key(u32 partition, u32 group, std::string_view field) {
  return partition_key(partition, fmt::format("group{}.{}", group, field));
}

void store_groups(StoredSettings& stored, u32 partition, const ExecutionUnits* eus) {
  for (u32 id = 1; id <= ExecutionUnits::max_groups; ++id) {
    const EuGroup* const group = eus == nullptr ? nullptr : eus->find_group(id);
    stored.put_text(group_key(partition, id, "eus"), group ? to_string(group->eus) : "");
    stored.put_text(group_key(partition, id, "name"), group ? group->name : "");
  }
}

}  // namespace

Partitions::Partitions(const Card& card, const StoredSettings& stored)
    : card_(card), required_(stored.get(required_key, 0) != 0) {
  partitions_.emplace(
      default_id, Partition{{}, {default_id, card.eus().on_card(), ExecutionUnits::max_groups}});
  try {
    load(stored);
  } catch (const Error& error) {
    if (error.status() == Status::bad_config) throw;
    stored.refuse(fmt::format("has EUs that do not fit a card of {} (the eus setting): {}",
                              card.eus().count(), error.what()));
  }
}

void Partitions::load(const StoredSettings& stored) {
  for (u32 id = 1; id <= max_partitions; ++id) {
    const std::string eus = stored.text(partition_key(id, "eus"));
    if (eus.empty()) continue;
    add(id, parse_eu_list(stored.text(partition_key(id, "functions")), "a vHCA ID"),
        parse_eu_list(eus), stored.get(partition_key(id, "max_groups"), 0));
  }
  for (auto& [number, partition] : partitions_) {
    for (u32 id = 1; id <= ExecutionUnits::max_groups; ++id) {
      const std::string eus = stored.text(group_key(number, id, "eus"));
      if (eus.empty()) continue;
      partition.eus.add_group({id, stored.text(group_key(number, id, "name")), parse_eu_list(eus)});
    }
  }
}

void Partitions::store(StoredSettings& stored) const {
  store_groups(stored, default_id, &default_eus());
  for (u32 id = 1; id <= max_partitions; ++id) {
    const Partition* const each = partitions_.contains(id) ? &made(id) : nullptr;
    stored.put_text(partition_key(id, "eus"), each ? to_string(each->eus.on_card()) : "");
    stored.put_text(partition_key(id, "functions"), each ? to_string(each->functions) : "");
    stored.put(partition_key(id, "max_groups"), each ? each->eus.group_limit() : 0, 0);
    store_groups(stored, id, each ? &each->eus : nullptr);
  }
}

void Partitions::set_required(StoredSettings& stored, bool required) {
  stored.put(required_key, required, 0);
}

const ExecutionUnits& Partitions::default_eus() const {
  return partitions_.at(default_id).eus;
}

const Partition& Partitions::made(u32 id) const {
  if (id == default_id || !partitions_.contains(id)) {
    fail(Status::not_found, "there is no EU partition {}; `dpaeumgmt partition query` lists them",
         id);
  }
  return partitions_.at(id);
}

// A BlueField's is the Arm side. That of a ConnectX is inferred.
bool Partitions::is_manager(const Function& function) const {
  if (!card_.model().has_arm_cores) return function.port == 0;
  return function.side == Side::dpu && function.type == FunctionType::pf;
}

const ExecutionUnits* Partitions::find(const Function& function) const {
  for (const auto& [id, partition] : partitions_) {
    if (partition.functions[function.vhca_id]) return &partition.eus;
  }
  const bool shared = !required_ && partitions_.size() == 1;
  return shared || is_manager(function) ? &default_eus() : nullptr;
}

ExecutionUnits& Partitions::of(const Function& function) {
  if (const ExecutionUnits* const eus = find(function)) return partitions_.at(eus->partition()).eus;
  fail(Status::driver,
       "{0} (vHCA {1}) has no EU partition, so it has no EUs; give it some with `dpaeumgmt "
       "partition create -d {0} -v {1} -r RANGE`",
       function.name, function.vhca_id);
}

ExecutionUnits Partitions::for_program(const Function& function) {
  const ExecutionUnits& stored = of(function);
  if (card_.eus().groups().empty()) return stored;
  ExecutionUnits eus(stored.partition(), stored.on_card(), stored.group_limit());
  try {
    for (const EuGroup& group : card_.eus().groups()) eus.add_group(group);
  } catch (const Error& error) {
    fail(Status::bad_config, "setting eu_groups: {}", error.what());
  }
  return eus;
}

void Partitions::check_functions(const FunctionSet& functions) const {
  FunctionSet eligible;
  std::string names;
  for (const Function* const function : card_.all_functions()) {
    if (is_manager(*function)) continue;
    eligible.set(function->vhca_id);
    names += fmt::format("{}{} ({}{})", names.empty() ? "" : ", ", function->vhca_id,
                         function->name, function->side == Side::dpu ? " of the Arm side" : "");
  }
  if (const FunctionSet others = functions & ~eligible; others.any()) {
    fail(Status::invalid_value,
         "vHCA {} is the partition manager, or no function at all; a partition can have {}",
         to_string(others), names);
  }
}

const Partition& Partitions::create(const FunctionSet& functions, const EuSet& eus,
                                    u32 group_limit) {
  check_functions(functions);
  for (u32 id = 1; id <= max_partitions; ++id) {
    if (!partitions_.contains(id)) return add(id, functions, eus, group_limit);
  }
  fail(Status::invalid_value, "a card has at most {} EU partitions", max_partitions);
}

const Partition& Partitions::add(u32 id, const FunctionSet& functions, const EuSet& eus,
                                 u64 group_limit) {
  if (functions.none() || eus.none())
    fail(Status::invalid_value, "a partition needs at least one vHCA and one EU");
  for (const auto& [other, partition] : partitions_) {
    if (const FunctionSet both = functions & partition.functions; both.any())
      fail(Status::invalid_value, "vHCA {} is in partition {} already", to_string(both), other);
  }
  const ExecutionUnits& rest = default_eus();
  EuSet free = rest.on_card();
  for (const EuGroup& group : rest.groups()) free &= ~group.eus;
  if (const EuSet taken = eus & ~free; taken.any()) {
    fail(Status::invalid_value,
         "EUs {} are in a group or another partition, or are not usable; {} are free",
         to_string(taken), free.any() ? to_string(free) : "none");
  }
  if (const size_t spare = rest.group_limit() - rest.groups().size(); group_limit >= spare) {
    fail(Status::invalid_value,
         "a partition takes one EU group for itself and {} for its maximum, and the card has {} "
         "left",
         group_limit, spare);
  }
  resize_default(rest.on_card() & ~eus, rest.group_limit() - group_limit - 1);
  const Partition partition{functions, {id, eus, static_cast<u32>(group_limit)}};
  return partitions_.emplace(id, partition).first->second;
}

void Partitions::destroy(u32 id) {
  const ExecutionUnits& freed = made(id).eus;
  resize_default(default_eus().on_card() | freed.on_card(),
                 default_eus().group_limit() + freed.group_limit() + 1);
  partitions_.erase(id);
}

void Partitions::resize_default(const EuSet& eus, u32 group_limit) {
  ExecutionUnits resized(default_id, eus, group_limit);
  for (const EuGroup& group : default_eus().groups()) resized.add_group(group);
  partitions_.at(default_id).eus = std::move(resized);
}

}  // namespace softdpa::card
