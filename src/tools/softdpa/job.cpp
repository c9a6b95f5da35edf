#include "job.h"

#include "base/file.h"
#include "base/text.h"
#include "child.h"

namespace softdpa::tool {
namespace {

constexpr const char* claimed_variable = "_SOFTDPA_RANK";

std::string variable_or_empty(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Open MPI fails a job in which only some ranks talk to it, so this errs towards no.
bool every_rank_is_ours(const Options& options) {
  if (parse_size(variable_or_empty("OMPI_COMM_WORLD_SIZE")).value_or(1) == 1) return false;
  return options.names("address") || (variable_or_empty("OMPI_NUM_APP_CTX") == "1" &&
                                      variable_or_empty("OMPI_COMMAND") == "softdpa");
}

}  // namespace

std::optional<u64> claim_rank(const Options& options) {
  const std::optional<u64> rank = parse_size(variable_or_empty("PMIX_RANK"));
  if (!rank) return std::nullopt;
  const std::string name = fmt::format("{}.{}", variable_or_empty("PMIX_NAMESPACE"), *rank);
  if (variable_or_empty(claimed_variable) == name) return std::nullopt;
  setenv(claimed_variable, name.c_str(), 1);
  return options.job.value_or(every_rank_is_ours(options)) ? rank : std::nullopt;
}

bool hand_in(const check::Summary& summary, int status) {
  const std::filesystem::path helper = installed_prefix() / "libexec/softdpa-job";
  return exists(helper) &&
         Child({helper, std::to_string(status), summary.encode()}, Child::Kind::command).wait() ==
             0;
}

}  // namespace softdpa::tool
