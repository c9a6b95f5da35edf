#include "base/survey.h"

namespace softdpa {

Sight& Sight::add(std::string label, HostCall call) {
  if (call.function != nullptr) details.push_back({.label = std::move(label), .host_call = call});
  return *this;
}

void Survey::raise(Finding finding, Reference other) {
  suspicions.push_back({std::move(finding), std::move(other)});
}

Sight& Survey::show(Part part, std::string text) {
  return sights.emplace_back(Sight{part, std::move(text)});
}

}  // namespace softdpa
