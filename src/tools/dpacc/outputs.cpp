#include "outputs.h"

#include "base/file.h"
#include "base/status.h"

namespace softdpa::dpacc {
namespace {

/// Spares devices such as /dev/null, and links such as /dev/stdout.
void remove_if_regular(const std::filesystem::path& path) {
  std::error_code ignored;
  if (is_regular_file(symlink_status(path, ignored))) remove(path, ignored);
}

}  // namespace

void clear_output(const std::filesystem::path& output, const Words& inputs) {
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (equivalent(output, input, ignored)) {
      fail(Status::invalid_value, "the output {} is also an input", output.string());
    }
  }
  for (const char* const extension : {".c", ".h", ".s", ".S", ".yaml", ".yml"}) {
    if (output.extension() == extension) {
      fail(Status::invalid_value, "the output {} has the name of a source file", output.string());
    }
  }
  remove_if_regular(output);
}

void write_output(const std::filesystem::path& output, std::string_view bytes) {
  try {
    write_file(output, bytes);
  } catch (const Error&) {
    remove_if_regular(output);
    throw;
  }
}

}  // namespace softdpa::dpacc
