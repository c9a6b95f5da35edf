#include "dpa/admission.h"

#include <dlfcn.h>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa::dpa {
namespace {

/// It stays loaded, as OpenSSL wants to.
isa::Verifier& load_verifier() {
  const std::filesystem::path path = installed_prefix() / "lib/softdpa/verifier.so";
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE);
  void* const entry = module == nullptr ? nullptr : dlsym(module, "softdpa_verify_image");
  if (entry == nullptr)
    fail(Status::operating_system, "cannot check signatures: {}; try `softdpa doctor`", dlerror());
  return *reinterpret_cast<isa::Verifier*>(entry);
}

/// Empty if the card accepts it.
std::string refusal_of(const isa::EmbeddedImage& app, const card::StoredSettings& stored) {
  std::string signature;
  try {
    signature = app.signature();
  } catch (const Error& error) {
    return fmt::format("cannot be checked: {}; sign it again", error.what());
  }
  if (signature.empty()) return "is not signed; sign its file with `softdpa sign`";
  std::string trusted;
  for (const auto& [fingerprint, certificate] : stored.trusted()) trusted += certificate;
  std::string refusal;
  load_verifier()(app.bytes, signature, trusted, refusal);
  return refusal;
}

}  // namespace

std::unique_ptr<card::Tenancy> admit(const App& app, const card::Card& card, card::Home& home,
                                     const card::Function* function) {
  auto tenancy = std::make_unique<card::Tenancy>(card, home, function);
  const std::string name = printable(app.image().app_name);
  if (tenancy->stored().current("DPA_AUTHENTICATION") != 0) {
    const std::string refusal = refusal_of(app.embedded(), tenancy->stored());
    if (!refusal.empty())
      fail(Status::driver, "DPA_AUTHENTICATION is on, and app {} {}", name, refusal);
  }
  if (!app.embedded().is_intact)
    fail(Status::invalid_value, "the image of app {} is damaged; build it again", name);
  return tenancy;
}

}  // namespace softdpa::dpa
