#include "apps.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::admin {

std::vector<isa::EmbeddedImage> chosen_apps(std::string_view contents, const Request& request) {
  std::vector<isa::EmbeddedImage> apps = isa::find_embedded_images(contents);
  if (apps.empty()) {
    fail(Status::not_found,
         "{} holds no app from softdpa's dpacc; an app is in the archive that dpacc made, and in "
         "what is linked with that and names the app",
         printable(request.file));
  }
  if (!request.name) return apps;
  std::vector<std::string_view> names;
  names.reserve(apps.size());
  for (const isa::EmbeddedImage& app : apps) names.push_back(app.image.app_name);
  if (std::ranges::count(names, *request.name) == 0) {
    fail(Status::not_found, "{}",
         printable(fmt::format("{} has no app '{}', only {}{}", request.file, *request.name,
                               fmt::join(names, ", "), suggestion(*request.name, names))));
  }
  std::erase_if(apps, [&](const auto& app) { return app.image.app_name != *request.name; });
  return apps;
}

}  // namespace softdpa::admin
