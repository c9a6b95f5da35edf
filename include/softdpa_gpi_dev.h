/* GPI for kernels. NVIDIA publishes no device function, so all of these are softdpa's own. They
 * build with nvcc and as plain C++, and any number of threads may share a channel.
 *
 * Work on one endpoint is done in the order of its posts. Offsets count from the start of a bind's
 * range. A descriptor that is wrong fails by itself: its counter and its endpoint's flushes give
 * DOCA_ERROR_DRIVER from then on. After a transport error, all work on the endpoint fails. */
#ifndef SOFTDPA_GPI_DEV_H_
#define SOFTDPA_GPI_DEV_H_

#include <doca_error.h>
#include <softdpa/gpi_dev_ring.h>

/* -1 is none. */
struct softdpa_gpi_opts {
  int32_t counter = -1; /* Grows by 1 when the peer has acknowledged, or the data has arrived. */
  int32_t signal = -1;  /* The peer's, for put and put_value. It changes after the data. */
  /* What to add to the signal. 0 is the counted form, which adds 1. Reset a signal between forms.
   */
  uint64_t signal_add = 0;
};

/* Either kind of handle converts to this. */
struct softdpa_gpi_channel {
  SOFTDPA_GPI_DEV softdpa_gpi_channel(doca_gpu_dev_gpi_channel* channel) : dev(channel) {}
  SOFTDPA_GPI_DEV softdpa_gpi_channel(doca_gpu_gpi_channel* channel) : dev(&channel->dev) {}

  doca_gpu_dev_gpi_channel* dev;
};

namespace softdpa_gpi_detail {

SOFTDPA_GPI_DEV Descriptor describe(uint32_t op, uint32_t ep, uint16_t rbind, uint64_t roff,
                                    uint32_t size, const softdpa_gpi_opts& opts) {
  Descriptor d;
  d.op = op;
  d.ep = ep;
  d.remote_bind = rbind;
  d.remote_offset = roff;
  d.size = size;
  if (opts.counter != -1) {
    d.flags = SOFTDPA_GPI_FLAG_COUNT | SOFTDPA_GPI_FLAG_WRITE_BACK;
    d.counter = static_cast<uint32_t>(opts.counter);
  }
  /* Each plain write is followed by its form that adds, and by its counted form. */
  if (opts.signal != -1 && (op == DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE ||
                            op == DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE)) {
    d.op += opts.signal_add != 0 ? 1 : 2;
    d.signal = static_cast<uint32_t>(opts.signal);
    d.addend = opts.signal_add;
  }
  return d;
}

SOFTDPA_GPI_DEV void post_with_local(softdpa_gpi_channel ch, Descriptor d, uint16_t lbind,
                                     uint64_t loff) {
  d.local_bind = lbind;
  d.local_offset = loff;
  post(ch.dev, d);
}

SOFTDPA_GPI_DEV void post_with_data(softdpa_gpi_channel ch, Descriptor d, uint64_t data) {
  d.data = data;
  post(ch.dev, d);
}

SOFTDPA_GPI_DEV void post_control(softdpa_gpi_channel ch, uint32_t op, uint16_t index) {
  Descriptor d;
  d.op = SOFTDPA_GPI_OP_CONTROL | op;
  d.counter = d.signal = index;
  post(ch.dev, d);
}

SOFTDPA_GPI_DEV doca_error_t wait_for_count(const doca_gpu_gpi_counter* counter, uint64_t least) {
  uint64_t value = 0;
  wait_until([&] {
    value = load(&counter->value);
    return (value & SOFTDPA_GPI_COUNTER_FAILED) != 0 || (value & SOFTDPA_GPI_COUNTER_MASK) >= least;
  });
  return (value & SOFTDPA_GPI_COUNTER_FAILED) != 0 ? DOCA_ERROR_DRIVER : DOCA_SUCCESS;
}

SOFTDPA_GPI_DEV uint64_t look_at(const uint64_t* word) {
  run_nic();
  const uint64_t value = load(word);
  fence();
  return value;
}

}  // namespace softdpa_gpi_detail

/* Writes local memory to the peer's. */
SOFTDPA_GPI_DEV void softdpa_gpi_dev_put(softdpa_gpi_channel ch, uint32_t ep, uint16_t rbind,
                                         uint64_t roff, uint16_t lbind, uint64_t loff,
                                         uint32_t size, softdpa_gpi_opts opts = {}) {
  using namespace softdpa_gpi_detail;
  post_with_local(ch, describe(DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE, ep, rbind, roff, size, opts),
                  lbind, loff);
}

/* Reads the peer's memory into local memory. */
SOFTDPA_GPI_DEV void softdpa_gpi_dev_get(softdpa_gpi_channel ch, uint32_t ep, uint16_t rbind,
                                         uint64_t roff, uint16_t lbind, uint64_t loff,
                                         uint32_t size, softdpa_gpi_opts opts = {}) {
  using namespace softdpa_gpi_detail;
  post_with_local(ch, describe(DOCA_GPUNETIO_GPI_WQE_DATA_OP_READ, ep, rbind, roff, size, opts),
                  lbind, loff);
}

/* Writes the low `size` bytes of `value`. */
SOFTDPA_GPI_DEV void softdpa_gpi_dev_put_value(softdpa_gpi_channel ch, uint32_t ep, uint16_t rbind,
                                               uint64_t roff, uint64_t value, uint32_t size,
                                               softdpa_gpi_opts opts = {}) {
  using namespace softdpa_gpi_detail;
  post_with_data(
      ch, describe(DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE, ep, rbind, roff, size, opts), value);
}

/* Adds to an aligned word of the peer's, on which its kernels must use no atomics of their own. */
SOFTDPA_GPI_DEV void softdpa_gpi_dev_atomic_add(softdpa_gpi_channel ch, uint32_t ep, uint16_t rbind,
                                                uint64_t roff, uint64_t value,
                                                softdpa_gpi_opts opts = {}) {
  using namespace softdpa_gpi_detail;
  post_with_data(
      ch, describe(DOCA_GPUNETIO_GPI_WQE_DATA_OP_AMO_ADD, ep, rbind, roff, sizeof value, opts),
      value);
}

/* For a peer that posts receives, which a GPI one does not. */
SOFTDPA_GPI_DEV void softdpa_gpi_dev_send(softdpa_gpi_channel ch, uint32_t ep, uint16_t lbind,
                                          uint64_t loff, uint32_t size,
                                          softdpa_gpi_opts opts = {}) {
  using namespace softdpa_gpi_detail;
  post_with_local(ch, describe(DOCA_GPUNETIO_GPI_WQE_DATA_OP_SEND, ep, 0, 0, size, opts), lbind,
                  loff);
}

/* A descriptor of the caller's making. Its owner bits are set here. */
SOFTDPA_GPI_DEV void softdpa_gpi_dev_post(softdpa_gpi_channel ch, const uint64_t words[8]) {
  softdpa_gpi_detail::post(ch.dev, words);
}

/* The waits give DOCA_ERROR_INVALID_VALUE for an index that the channel does not have. */

/* Waits for all that this thread has posted to the endpoint. */
SOFTDPA_GPI_DEV doca_error_t softdpa_gpi_dev_flush(softdpa_gpi_channel ch, uint32_t ep) {
  using namespace softdpa_gpi_detail;
  if (ep >= ch.dev->num_ep) return DOCA_ERROR_INVALID_VALUE;
  softdpa_gpi_opts opts;
  opts.counter = static_cast<int32_t>(user_counters(ch.dev) + ep);
  fence(); /* Another thread's flush with a later ticket must be behind our earlier posts. */
  const uint64_t ticket = take_next(reinterpret_cast<uint64_t*>(ch.dev + 1) + ep);
  fence();
  post(ch.dev, describe(DOCA_GPUNETIO_GPI_WQE_DATA_OP_EP_FLUSH, ep, 0, 0, 0, opts));
  return wait_for_count(ch.dev->counters + opts.counter, ticket + 1);
}

SOFTDPA_GPI_DEV doca_error_t softdpa_gpi_dev_wait_counter(softdpa_gpi_channel ch, uint16_t idx,
                                                          uint64_t least) {
  using namespace softdpa_gpi_detail;
  if (idx >= user_counters(ch.dev)) return DOCA_ERROR_INVALID_VALUE;
  return wait_for_count(ch.dev->counters + idx, least);
}

/* The comparison wraps around. DOCA_ERROR_DRIVER: the signal is short of `least`, and either every
 * peer has gone, or a GPI peer has failed or has ended without destroying its channel. */
SOFTDPA_GPI_DEV doca_error_t softdpa_gpi_dev_wait_signal(softdpa_gpi_channel ch, uint16_t idx,
                                                         uint64_t least) {
  using namespace softdpa_gpi_detail;
  if (idx >= ch.dev->num_signals) return DOCA_ERROR_INVALID_VALUE;
  const uint64_t* const value = &ch.dev->signals[idx].value;
  const auto reached = [&] { return static_cast<int64_t>(load(value) - least) >= 0; };
  wait_until([&] { return reached() || load(&ch.dev->progress->signals_ended) != 0; });
  const bool success = reached(); /* A peer's last signal comes before the news of its end. */
  fence();
  return success ? DOCA_SUCCESS : DOCA_ERROR_DRIVER;
}

/* These two give 0 for an index that the channel does not have. */
SOFTDPA_GPI_DEV uint64_t softdpa_gpi_dev_read_counter(softdpa_gpi_channel ch, uint16_t idx) {
  using namespace softdpa_gpi_detail;
  if (idx >= user_counters(ch.dev)) return 0;
  return look_at(&ch.dev->counters[idx].value) & SOFTDPA_GPI_COUNTER_MASK;
}

SOFTDPA_GPI_DEV uint64_t softdpa_gpi_dev_read_signal(softdpa_gpi_channel ch, uint16_t idx) {
  return idx < ch.dev->num_signals ? softdpa_gpi_detail::look_at(&ch.dev->signals[idx].value) : 0;
}

/* Reset only what has no work outstanding on it. A counter's failure is forgotten too. */
SOFTDPA_GPI_DEV void softdpa_gpi_dev_reset_counter(softdpa_gpi_channel ch, uint16_t idx) {
  using namespace softdpa_gpi_detail;
  uint64_t* const value = idx < user_counters(ch.dev) ? &ch.dev->counters[idx].value : nullptr;
  if (value != nullptr) store(value, SOFTDPA_GPI_COUNTER_PENDING);
  post_control(ch, DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_RESET, idx);
  if (value != nullptr) wait_until([&] { return load(value) != SOFTDPA_GPI_COUNTER_PENDING; });
}

SOFTDPA_GPI_DEV void softdpa_gpi_dev_reset_signal(softdpa_gpi_channel ch, uint16_t idx) {
  using namespace softdpa_gpi_detail;
  if (idx >= ch.dev->num_signals)
    return post_control(ch, DOCA_GPUNETIO_GPI_WQE_CTRL_OP_SIGNAL_RESET, idx); /* It says why not. */
  doca_gpu_gpi_signal* const signal = ch.dev->signals + idx;
  if ((load(&signal->flags) & SOFTDPA_GPI_SIGNAL_COUNTED) == 0) {
    store(&signal->value, 0);
  } else {
    post_control(ch, DOCA_GPUNETIO_GPI_WQE_CTRL_OP_SIGNAL_RESET, idx);
    wait_until([&] { return load(&signal->value) == 0; });
    store(&signal->flags, 0);
  }
  fence();
}

#endif /* SOFTDPA_GPI_DEV_H_ */
