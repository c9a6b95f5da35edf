// How the card's EUs are divided among its functions: what dpaeumgmt changes.
//
// On a card the default partition belongs to the partition manager, and any other function needs a
// partition of its own. Here all functions share the default one until a partition is made, or
// until partitions are said to be required.
#pragma once

#include <map>

#include "card/card.h"
#include "card/stored_settings.h"

namespace softdpa::card {

/// Bit n stands for the function with vHCA ID n.
using FunctionSet = EuSet;

struct Partition {
  FunctionSet functions;  ///< Those that it was made for: none for the default partition.
  ExecutionUnits eus;
};

class Partitions {
 public:
  static constexpr u32 max_partitions = 15;
  static constexpr u32 max_functions = 32;

  /// Fails with bad_config if what is stored does not fit the card.
  Partitions(const Card& card, const StoredSettings& stored);
  void store(StoredSettings& stored) const;

  /// By ID, the default partition included.
  const std::map<u32, Partition>& all() const { return partitions_; }
  /// Fails with not_found unless a partition with that ID was made.
  const Partition& made(u32 id) const;

  /// Null if the function has no partition.
  const ExecutionUnits* find(const Function& function) const;
  /// Fails with driver if it has none.
  ExecutionUnits& of(const Function& function);
  /// The same as a program finds it: the eu_groups setting stands in for the stored groups.
  ExecutionUnits for_program(const Function& function);

  /// Takes the EUs from the default partition, and one group more than `group_limit`. Fails with
  /// invalid_value on what a card refuses.
  const Partition& create(const FunctionSet& functions, const EuSet& eus, u32 group_limit);
  /// With its groups. Fails as made() does.
  void destroy(u32 id);

  /// Whether a card's rule holds even while there is only the default partition.
  bool are_required() const { return required_; }
  static void set_required(StoredSettings& stored, bool required);

 private:
  bool is_manager(const Function& function) const;
  void check_functions(const FunctionSet& functions) const;
  const Partition& add(u32 id, const FunctionSet& functions, const EuSet& eus, u64 group_limit);
  void load(const StoredSettings& stored);
  /// Keeps its groups.
  void resize_default(const EuSet& eus, u32 group_limit);
  const ExecutionUnits& default_eus() const;

  const Card& card_;
  bool required_;
  std::map<u32, Partition> partitions_;
};

}  // namespace softdpa::card
