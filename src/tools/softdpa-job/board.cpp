#include "board.h"

#include <pmix.h>
#include <unistd.h>

#include <array>
#include <future>

#include "base/status.h"

namespace softdpa::job {
namespace {

template <class Call>
pmix_status_t ask_launcher(const Call& call) {
  alarm(30);
  const pmix_status_t status = call();
  alarm(0);
  return status;
}

/// Open MPI 4 now and then never answers a process that connects just as another leaves, as the
/// command on a neighbouring rank may. The call cannot be cancelled, so we start again, once.
pmix_status_t connect_to_launcher(pmix_proc_t& self, char** arguments) {
  constexpr const char* second_try = "_SOFTDPA_JOB_AGAIN";
  const auto connect = [&] { return PMIx_Init(&self, nullptr, 0); };
  if (std::getenv(second_try) != nullptr) return ask_launcher(connect);
  setenv(second_try, "1", 1);
  std::future status = std::async(std::launch::async, connect);
  if (status.wait_for(std::chrono::seconds(10)) != std::future_status::ready) {
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    execv("/proc/self/exe", arguments);
    _exit(1);
  }
  return status.get();
}

void require_success(pmix_status_t status, std::string_view what) {
  if (status != PMIX_SUCCESS)
    fail(Status::io_failed, "cannot {}: {}", what, PMIx_Error_string(status));
}

}  // namespace

Board::Board(char** arguments) {
  pmix_proc_t self{};
  require_success(connect_to_launcher(self, arguments), "reach the launcher");
  prefix_ = fmt::format("softdpa.{}.", static_cast<const char*>(self.nspace));
  rank_ = self.rank;
  self.rank = PMIX_RANK_WILDCARD;
  pmix_value_t* size = nullptr;
  require_success(ask_launcher([&] { return PMIx_Get(&self, PMIX_JOB_SIZE, nullptr, 0, &size); }),
                  "learn the size of the job");
  ranks_ = size->data.uint32;
  PMIX_VALUE_RELEASE(size);
}

Board::~Board() {
  ask_launcher([] { return PMIx_Finalize(nullptr, 0); });
}

void Board::post(const std::string& key, const std::string& text) const {
  std::array<pmix_info_t, 2> items{};
  const pmix_persistence_t persistence = PMIX_PERSIST_SESSION;
  PMIx_Info_load(items.data(), (prefix_ + key).c_str(), text.c_str(), PMIX_STRING);
  PMIx_Info_load(&items[1], PMIX_PERSISTENCE, &persistence, PMIX_PERSIST);
  const pmix_status_t status =
      ask_launcher([&] { return PMIx_Publish(items.data(), items.size()); });
  PMIx_Value_destruct(&items[0].value);
  require_success(status, "post to the launcher");
}

// One key at a time: Open MPI 4 loses answers to a look-up of several.
std::optional<std::string> Board::read(const std::string& key) const {
  pmix_pdata_t item{};
  (prefix_ + key).copy(item.key, PMIX_MAX_KEYLEN);
  const pmix_status_t status = ask_launcher([&] { return PMIx_Lookup(&item, 1, nullptr, 0); });
  if (status == PMIX_ERR_NOT_FOUND) return std::nullopt;
  require_success(status, "read from the launcher");
  std::optional<std::string> text;
  if (item.value.type == PMIX_STRING) text = item.value.data.string;
  PMIx_Value_destruct(&item.value);
  return text;
}

}  // namespace softdpa::job
