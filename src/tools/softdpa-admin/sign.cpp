#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "apps.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "signing/signing.h"

namespace softdpa::admin {
namespace {

namespace fs = std::filesystem;

/// Through any symbolic link.
fs::path signed_file_path(const Request& request) {
  fs::path output = fs::weakly_canonical(request.output.empty() ? request.file : request.output);
  if (!exists(output)) return output;
  if (!is_regular_file(output))
    fail(Status::invalid_value, "the output {} is not a file", printable(output.string()));
  if (equivalent(output, request.key) || equivalent(output, request.certificates))
    fail(Status::invalid_value, "the output would replace the key or its certificates");
  return output;
}

/// The output is often the input, so it is never left half written.
void replace_whole(const fs::path& path, std::string_view bytes, fs::perms permissions) {
  const std::string what = "cannot write " + printable(path.string());
  std::string draft = path.string() + ".XXXXXX";
  const Fd file = Fd::checked(mkostemp(draft.data(), O_CLOEXEC), what);
  try {
    write_all(file.get(), printable(path.string()), bytes);
    if (fchmod(file.get(), static_cast<mode_t>(permissions & fs::perms::all)) != 0 ||
        fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) {
      fail_errno(what);
    }
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void sign(const Request& request) {
  const std::string contents = read_file(request.file);
  const std::vector<isa::EmbeddedImage> apps = chosen_apps(contents, request);
  std::vector<std::string_view> images;
  for (const isa::EmbeddedImage& app : apps) {
    if (!app.is_intact || app.room.empty()) {
      fail(Status::invalid_value, "app {} {}; build it again", printable(app.image.app_name),
           app.is_intact ? "has no room for a signature" : "is damaged");
    }
    images.push_back(app.bytes);
  }
  const std::vector<std::string> signatures =
      signing::sign(images, read_file(request.key, MiB),
                    signing::read_certificates(read_file(request.certificates, MiB),
                                               printable(request.certificates)));
  std::string signed_contents = contents;
  for (size_t i = 0; i < apps.size(); ++i) {
    signed_contents.replace(apps[i].room.data() - contents.data(), apps[i].room.size(),
                            isa::write_signature(signatures[i]));
  }
  replace_whole(signed_file_path(request), signed_contents, fs::status(request.file).permissions());
  for (size_t i = 0; i < apps.size(); ++i) {
    fmt::print("signed {} as {}\n", printable(apps[i].image.app_name),
               printable(signing::signer_of(images[i], signatures[i])));
  }
}

}  // namespace softdpa::admin
