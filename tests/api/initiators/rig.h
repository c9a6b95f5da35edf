// Ends of RDMI and GPI connections, all in one process unless a test forks.
#pragma once

#include <doca_gpunetio.h>
#include <doca_verbs_bridge.h>
#include <softdpa_gpi.h>
#include <softdpa_gpi_dev.h>
#include <softdpa_gpu_cpu.h>
#include <softdpa_rdmi.h>

#include <deque>

#include "../doca_rdma/common.h"
#include "../dpa_data_paths/paths.h"
#include "device/request.h"

extern "C" doca_dpa_func_t get_qp, get_info, claim, claim_in_kernel, count_entries, post_entries,
    post_request, post_in_kernel, post_verbs_receive, stream_writes;

namespace softdpa::test {

/// Registered host memory, which starts as random bytes.
struct Area {
  Bytes bytes;
  doca_mmap* mmap = nullptr;
  u32 key = 0;

  u64 at(size_t offset) const { return address_of(bytes.data()) + offset; }
  Bytes part(size_t offset, size_t size) const { return {&bytes[offset], &bytes[offset] + size}; }
  u64 word(size_t offset) const;
};

enum class Datapath { host, dpa, dpa_with_cq };

/// Each member that its data path has.
struct RdmiEnd {
  doca_rdmi_connection* connection = nullptr;
  doca_rdmi_poster* poster = nullptr;
  doca_verbs_cq* receive_cq = nullptr;
  doca_verbs_cq* send_cq = nullptr;
  u64 receives = 0;  ///< Handles of completion contexts.
  u64 sends = 0;
  Area* window = nullptr;
  Area* memory = nullptr;

  doca_ctx* connection_ctx() const { return doca_rdmi_connection_as_ctx(connection); }
  doca_ctx* poster_ctx() const { return doca_rdmi_poster_as_ctx(poster); }
  void start() const;
  u64 connection_handle() const;
  u64 poster_handle() const;
  softdpa_rdmi_info info() const;
  Bytes details() const;
  void connect(const Bytes& peer) const;
  /// On the host's data path, signalled.
  void post(const request& what, u64 id = 0) const;
};

struct GpiShape {
  u32 endpoints = 1;
  u16 ring_slots = 256;
  u16 in_flight = 256;
  u16 receives = 256;
  u8 publish_shift = 0;
  u8 error_monitor = 1;
  const char* gpu = "cpu";
  size_t memory = 256 * KiB;
};

/// Its memory is local bind 0.
struct GpiEnd {
  doca_gpu* gpu = nullptr;
  doca_gpi* gpi = nullptr;
  doca_gpi_domain* domain = nullptr;
  doca_gpi_channel* channel = nullptr;
  doca_gpu_gpi_channel* ring = nullptr;
  Area* memory = nullptr;

  Bytes details(u32 endpoint = 0) const;
  /// The peer's memory becomes remote bind 0.
  void connect(u32 endpoint, const Bytes& peer, u64 address, u64 size, u32 key) const;
};

class Initiators : public WithPaths<DpaTest> {
 protected:
  void SetUp() override;
  /// What SetUp() does after it has a device.
  void open_verbs();

  doca_verbs_context* make_verbs();
  doca_verbs_pd* make_pd(doca_verbs_context* context);
  doca_verbs_cq* make_cq(u32 size = 64, doca_verbs_context* context = nullptr);
  Area& make_area(size_t size);

  /// These are stopped and destroyed with the test, unless it has done that.
  doca_rdmi_connection* make_connection(doca_verbs_context* context = nullptr);
  doca_rdmi_poster* make_poster(doca_verbs_context* context = nullptr);
  /// Configured, but not started.
  RdmiEnd make_end(Datapath datapath, size_t window = 16 * KiB, u32 slot_size = 4 * KiB);
  static void connect(const RdmiEnd& one, const RdmiEnd& other);
  /// Through the kernel's calls. Returns the request's number.
  u64 post_on_dpa(const RdmiEnd& end, const request& what);
  element next_element(u64 completions) { return take({.handle = completions}); }
  static ibv_wc next_completion(doca_verbs_cq* cq);
  static int completions_in(doca_verbs_cq* cq);

  GpiEnd make_gpi(const GpiShape& shape = {});
  static void connect(const GpiEnd& one, u32 its_endpoint, const GpiEnd& other, u32 endpoint);

  /// What the stall monitor reports, if all stays as it is for long.
  static std::string stalls(int looks = 4);

  doca_verbs_context* verbs = nullptr;
  doca_verbs_pd* pd = nullptr;

 private:
  std::deque<Area> areas_;
};

/// The values of DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_*.
enum Opcode : u32 {
  write_op = 0x8,
  write_immediate_op = 0x9,
  send_op = 0xa,
  send_immediate_op = 0xb,
  read_op = 0x10,
  fetch_add_op = 0x12
};

/// Between the same offset of two areas.
inline request between(Opcode opcode, const Area& local, const Area& remote, size_t offset,
                       u32 length, u32 operand = 0) {
  return {opcode, length, local.at(offset), remote.at(offset), local.key, remote.key, operand};
}

}  // namespace softdpa::test
