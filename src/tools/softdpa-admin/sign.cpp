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
  fs::path output = request.output.empty() ? request.file : request.output;
  if (!exists(output)) return output;
  if (!is_regular_file(output))
    fail(Status::invalid_value, "the output {} is not a file", printable(output.string()));
  if (equivalent(output, request.key) || equivalent(output, request.certificates))
    fail(Status::invalid_value, "the output would replace the key or its certificates");
  return canonical(output);
}

/// A file that is signed in place keeps its owner, where we may see to that. Only then does it keep
/// its set-ID bits, which would otherwise lend our own rights.
bool take_after(const Fd& file, const struct stat& original, bool in_place) {
  const bool same_owner = in_place && fchown(file.get(), original.st_uid, original.st_gid) == 0;
  return fchmod(file.get(), original.st_mode & (same_owner ? ALLPERMS : ACCESSPERMS)) == 0;
}

/// The output is often the input, so it is never left half written.
void replace_whole(const fs::path& path, std::string_view bytes, const fs::path& input) {
  struct stat original{};
  if (stat(input.c_str(), &original) != 0) fail_errno("cannot read " + printable(input.string()));
  const bool in_place = exists(path) && equivalent(path, input);
  const std::string what = "cannot write " + printable(path.string());
  std::string draft = path.string() + ".XXXXXX";
  const Fd file = Fd::checked(mkostemp(draft.data(), O_CLOEXEC), what);
  try {
    write_all(file.get(), printable(path.string()), bytes);
    if (!take_after(file, original, in_place) || fsync(file.get()) != 0 ||
        rename(draft.c_str(), path.c_str()) != 0) {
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
  replace_whole(signed_file_path(request), signed_contents, request.file);
  for (size_t i = 0; i < apps.size(); ++i) {
    fmt::print("signed {} as {}\n", printable(apps[i].image.app_name),
               printable(signing::signer_of(images[i], signatures[i])));
  }
}

}  // namespace softdpa::admin
