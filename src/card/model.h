#pragma once

#include <span>
#include <string_view>

#include "base/types.h"

namespace softdpa::card {

struct Model {
  std::string_view name;  ///< As in -mcpu=nv-dpa-bf3.
  std::string_view product;
  std::string_view firmware;
  std::string_view board_id;
  u32 part_id;
  u64 bits_per_second;  ///< Of each port.
  bool has_dpa;
  bool has_arm_cores;
  std::string_view image_type = "FS4";  ///< The layout of its flash.
  u32 ports = 2;
};

/// The default comes first.
std::span<const Model> models();

/// Fails with invalid_value, and lists the names.
const Model& model_named(std::string_view name);

/// Fails with invalid_value unless it has the form of 32.48.1000.
void check_firmware_version(std::string_view version);

}  // namespace softdpa::card
