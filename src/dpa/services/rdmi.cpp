#include <doca_error.h>

#include "dpa/rdmi_handles.h"
#include "dpa/services/support.h"
#include "nic/nic.h"

namespace softdpa::dpa {
namespace {

using ConnectionHandle = RdmiHandle<RdmiConnectionCalls>;
using PosterHandle = RdmiHandle<RdmiPosterCalls>;

/// Under its lock.
template <class T>
void enter_rdmi(T& handle) {
  if (handle.stopped) {
    throw DeviceError({Rule::stale_handle,
                       fmt::format("the {} behind this handle is being stopped", T::kind),
                       {},
                       "let the kernel end before doca_ctx_stop"});
  }
  handle.used = true;
}

/// Runs `call` on the first argument's object. Unlike most, a stale RDMI handle is not fatal: it is
/// reported, and the call returns `if_stale`.
template <class T, class Call>
Reply with_rdmi(const Activation& caller, u64 if_stale, const Call& call) {
  try {
    const auto handle = resource<T>(caller);
    const std::lock_guard lock(*handle->mutex);
    enter_rdmi(*handle);
    return call(*handle);
  } catch (const DeviceError& error) {
    if (error.finding.rule != Rule::stale_handle) throw;
    caller.warn(error.finding);
    return {.value = if_stale, .only_looked = true};
  }
}

Reply refuse_rdmi(const Activation& caller, const char* function, std::string_view why, u64 value) {
  caller.warn({Rule::lifecycle, fmt::format("{}: {}", function, why)});
  return {.value = value, .only_looked = true};
}

Reply rdmi_connection_info(Activation& caller) {
  return with_rdmi<ConnectionHandle>(caller, DOCA_ERROR_BAD_STATE, [&](ConnectionHandle& handle) {
    const softdpa_rdmi_info info = handle.calls.info();
    std::memcpy(caller.access(caller.argument(1), sizeof info, engine::Access::write), &info,
                sizeof info);
    return Reply{.only_looked = true};
  });
}

Reply rdmi_claim_receive(Activation& caller) {
  return with_rdmi<ConnectionHandle>(caller, 0, [&](ConnectionHandle& handle) {
    handle.user.note(caller, ConnectionHandle::kind);
    return Reply{.value = handle.calls.claim_receive()};
  });
}

Reply rdmi_get_qp(Activation& caller) {
  constexpr const char* function = "softdpa_rdmi_dev_poster_get_qp";
  return with_rdmi<PosterHandle>(caller, 0, [&](PosterHandle& poster) {
    const auto connection = object<ConnectionHandle>(caller, 1);
    if (connection->mutex != poster.mutex)
      return refuse_rdmi(caller, function, "the connection is another verbs context's", 0);
    enter_rdmi(*connection);
    poster.user.note(caller, PosterHandle::kind);
    connection->user.note(caller, ConnectionHandle::kind);
    try {
      return Reply{.value = poster.calls.device_qp(connection->calls)};
    } catch (const Error& refusal) {
      return refuse_rdmi(caller, function, refusal.what(), 0);
    }
  });
}

Reply rdmi_post_entries(Activation& caller) {
  return with_rdmi<PosterHandle>(caller, DOCA_ERROR_BAD_STATE, [&](PosterHandle& poster) {
    poster.user.note(caller, PosterHandle::kind);
    try {
      const Status status =
          poster.calls.post_entries(caller.argument(1), caller.argument(2), caller.argument(3));
      return status == Status::ok ? Reply{} : Reply{.value = DOCA_ERROR_FULL, .only_looked = true};
    } catch (const Error& refusal) {
      return refuse_rdmi(caller, "softdpa_rdmi_dev_poster_post", refusal.what(),
                         DOCA_ERROR_INVALID_VALUE);
    }
  });
}

Reply rdmi_count_entries(Activation& caller) {
  caller.process().machine().nic().poll();  // A kernel may wait for this to grow.
  return with_rdmi<PosterHandle>(caller, 0, [](const PosterHandle& poster) {
    return Reply{.value = poster.calls.produced(), .only_looked = true};
  });
}

}  // namespace

ServiceTable rdmi_services() {
  return {
      {"softdpa_rdmi_dev_connection_get_info", rdmi_connection_info},
      {"softdpa_rdmi_dev_connection_post_recv", rdmi_claim_receive},
      {"softdpa_rdmi_dev_poster_get_num_cqes", rdmi_count_entries},
      {"softdpa_rdmi_dev_poster_get_qp", rdmi_get_qp},
      {"softdpa_rdmi_dev_poster_post", rdmi_post_entries},
  };
}

}  // namespace softdpa::dpa
