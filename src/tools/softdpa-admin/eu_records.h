// Groups and partitions as the tools print them. The labels are those of NVIDIA's dpaeumgmt.
#pragma once

#include "card/partitions.h"
#include "json.h"

namespace softdpa::admin {

std::string record_of(const card::EuGroup& group);
std::string record_of(const card::Partition& partition);

/// In the form that `eu_group apply` reads.
Json json_of(const card::EuGroup& group);
Json json_of(const card::Partition& partition);

}  // namespace softdpa::admin
