// What doca_caps prints.
#pragma once

#include <string>

namespace softdpa::caps {

struct Request {
  bool devices = false;
  bool representors = false;
  bool libraries = false;
  bool loggers = false;
  bool json = false;
  std::string device;   ///< Empty for all.
  std::string library;  ///< Likewise.
};

/// Fails with not_found for a device or a library that there is not, and names those there are.
void print_listing(const Request& request);

}  // namespace softdpa::caps
