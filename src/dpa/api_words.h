#pragma once

#include <string_view>

namespace softdpa::dpa {

/// What an API calls things, so that a report advises a program in its own terms.
struct ApiWords {
  std::string_view process;
  std::string_view address_type;
  std::string_view allocate;
  std::string_view copy_to_device;
  std::string_view region;
  std::string_view write_access;
  std::string_view call;
  std::string_view choose_app;
  std::string_view run;
  std::string_view reschedule;
  std::string_view crash_files;
};

inline constexpr ApiWords doca_words{.process = "context",
                                     .address_type = "doca_dpa_dev_uintptr_t",
                                     .allocate = "doca_dpa_mem_alloc",
                                     .copy_to_device = "doca_dpa_h2d_memcpy",
                                     .region = "mmap",
                                     .write_access = "DOCA_ACCESS_FLAG_LOCAL_READ_WRITE",
                                     .call = "doca_dpa_rpc",
                                     .choose_app = "doca_dpa_set_app",
                                     .run = "doca_dpa_thread_run",
                                     .reschedule = "doca_dpa_dev_thread_reschedule",
                                     .crash_files = "doca_dpa_fatal"};

inline constexpr ApiWords flexio_words{.process = "process",
                                       .address_type = "flexio_uintptr_t",
                                       .allocate = "flexio_buf_dev_alloc",
                                       .copy_to_device = "flexio_host2dev_memcpy",
                                       .region = "region",
                                       .write_access = "IBV_ACCESS_LOCAL_WRITE",
                                       .call = "flexio_process_call",
                                       .choose_app = "flexio_process_create",
                                       .run = "flexio_event_handler_run",
                                       .reschedule = "flexio_dev_thread_reschedule",
                                       .crash_files = "flexio_dev"};

}  // namespace softdpa::dpa
