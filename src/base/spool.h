// How `softdpa run` gets a file from every process of a run. It makes a folder and names it in the
// environment. Each process adds parts of its own, and the tool reads them when the command has
// ended. A part that is mapped (mapped_file.h) keeps its contents however its process ends.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/file.h"

namespace softdpa {

/// The folder goes with it.
class Spool : Pinned {
 public:
  /// `kind` is a plain word, such as "trace".
  explicit Spool(std::string_view kind) : kind_(kind) {}

  /// Has the programs that we start from now on find it with inherited().
  void share() const;
  /// The folder of the innermost run that collects this kind, if there is one.
  static std::optional<std::filesystem::path> inherited(std::string_view kind);

  const std::filesystem::path& folder() const { return folder_.path(); }
  std::vector<std::filesystem::path> parts() const;

 private:
  const std::string kind_;
  TempDir folder_;
};

/// Makes one file of a spool's parts. Gives what the user should be told about it, or nothing.
using Gather = std::string (*)(std::span<const std::filesystem::path> parts,
                               const std::filesystem::path& file);

/// Makes an empty file in `folder`, with a name that no other has.
std::filesystem::path add_part(const std::filesystem::path& folder);
/// By name. There are none if the folder has gone.
std::vector<std::filesystem::path> parts_in(const std::filesystem::path& folder);

}  // namespace softdpa
