// The firmware objects that steering names, behind mlx5dv_devx_obj.
#pragma once

#include "base/handle.h"
#include "ether/ethernet.h"

namespace softdpa::ether {
class DevxObject;
}

struct mlx5dv_devx_obj : softdpa::Handle<softdpa::ether::DevxObject> {};

namespace softdpa::ether {

/// One that a library makes for an object of its own stays that library's to destroy.
class DevxObject : public mlx5dv_devx_obj {
 public:
  explicit DevxObject(u32 own_number) : number(own_number) {}
  /// A TIR that leads to one raw queue pair.
  static std::unique_ptr<DevxObject> tir_of(u32 queue) {
    auto object = std::make_unique<DevxObject>(queue);
    object->tir = std::make_shared<Spread>(queue);
    return object;
  }
  /// Runs a firmware command that makes one, and fills in its output.
  static std::unique_ptr<DevxObject> create(nic::Nic& nic, const card::Function& function,
                                            Frame command, std::span<u8> output);

  void query(Frame command, std::span<u8> output) const;

  const u32 number;
  /// What it is, if it is one of these.
  std::shared_ptr<const Spread> tir;
  std::shared_ptr<const std::vector<u32>> queue_table;
  std::vector<std::shared_ptr<Counter>> counters;  ///< Numbered from `number` on.
  bool made_by_command = false;
};

}  // namespace softdpa::ether
