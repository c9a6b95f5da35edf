// The test's own thread is a kernel, unless it launches more.
#include <dlfcn.h>

#include "rig.h"

namespace softdpa::test {
namespace {

constexpr u64 control = SOFTDPA_GPI_OP_CONTROL;

/// Word 0 of a descriptor, by the layout and not by the header's functions.
constexpr u64 header(u64 op, u64 flags = 0, u64 counter = 0, u64 signal = 0) {
  return op << 16 | flags << 24 | counter << 32 | signal << 48;
}

void post_raw(doca_gpu_gpi_channel* ring, const std::array<u64, 8>& words) {
  softdpa_gpi_dev_post(ring, words.data());
}

u64 load_word(const u64& word) {
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
}

class GpiPair : public Initiators {
 protected:
  void make_pair(const GpiShape& shape = {}) {
    near = make_gpi(shape);
    far = make_gpi(shape);
    connect(near, 0, far, 0);
  }

  GpiEnd near;
  GpiEnd far;
};

TEST_F(GpiPair, DoesEveryDataOperation) {
  make_pair();
  const Bytes theirs = far.memory->bytes;
  const u64 word = far.memory->word(200'000);
  constexpr u64 value = 0x1122'3344'5566'7788;
  softdpa_gpi_dev_put(near.ring, 0, 0, 1, 0, 7, 100'000, {.counter = 1});
  softdpa_gpi_dev_get(near.ring, 0, 0, 110'000, 0, 120'000, 70'000, {.counter = 1});
  softdpa_gpi_dev_atomic_add(near.ring, 0, 0, 200'000, value, {.counter = 1});
  softdpa_gpi_dev_put_value(near.ring, 0, 0, 200'008, value, 8);
  softdpa_gpi_dev_put_value(near.ring, 0, 0, 200'016, value, 3, {.signal = 2});
  softdpa_gpi_dev_put(near.ring, 0, 0, 210'000, 0, 0, 5000, {.signal = 2});
  softdpa_gpi_dev_put(near.ring, 0, 9, 1 << 30, 9, 1 << 30, 0,
                      {.signal = 2});  // No bind is needed.
  softdpa_gpi_dev_put(near.ring, 0, 0, 220'000, 0, 0, 5000, {.signal = 3, .signal_add = value});
  softdpa_gpi_dev_put_value(near.ring, 0, 0, 200'024, 5, 8, {.signal = 3, .signal_add = 1});

  ASSERT_OK(softdpa_gpi_dev_wait_signal(far.ring, 3, value + 1));
  EXPECT_EQ(softdpa_gpi_dev_read_signal(far.ring, 2), 3);
  EXPECT_EQ(std::pair(far.ring->dev.signals[2].flags, far.ring->dev.signals[3].flags),
            std::pair(1UL, 0UL));
  EXPECT_EQ(far.memory->part(1, 100'000), near.memory->part(7, 100'000));
  EXPECT_EQ(far.memory->part(210'000, 5000), near.memory->part(0, 5000));
  EXPECT_EQ(far.memory->part(220'000, 5000), near.memory->part(0, 5000));
  EXPECT_EQ(far.memory->word(200'000), word + value);
  EXPECT_EQ(far.memory->word(200'008), value);
  EXPECT_EQ(far.memory->part(200'016, 4), (Bytes{0x88, 0x77, 0x66, theirs[200'019]}));
  EXPECT_EQ(far.memory->word(200'024), 5);
  ASSERT_OK(softdpa_gpi_dev_flush(near.ring, 0));
  EXPECT_EQ(softdpa_gpi_dev_read_counter(near.ring, 1), 3);
  EXPECT_EQ(near.memory->part(120'000, 70'000), Bytes(&theirs[110'000], &theirs[180'000]));

  softdpa_gpi_dev_reset_counter(near.ring, 1);
  for (const u16 signal : {2, 3}) softdpa_gpi_dev_reset_signal(far.ring, signal);
  EXPECT_EQ(softdpa_gpi_dev_read_counter(near.ring, 1) | softdpa_gpi_dev_read_signal(far.ring, 2) |
                softdpa_gpi_dev_read_signal(far.ring, 3) | far.ring->dev.signals[2].flags,
            0);
  // The comparison wraps.
  softdpa_gpi_dev_put(near.ring, 0, 0, 0, 0, 0, 0, {.signal = 3, .signal_add = 5});
  ASSERT_OK(softdpa_gpi_dev_wait_signal(far.ring, 3, UINT64_MAX));
  ASSERT_OK(softdpa_gpi_dev_flush(near.ring, 0));
  EXPECT_OK(doca_gpi_channel_get_error_state(near.channel));
}

TEST_F(GpiPair, NothingOvertakesARead) {
  make_pair({.memory = 4 * MiB});
  const Bytes theirs = far.memory->part(0, 2 * MiB);
  softdpa_gpi_dev_get(near.ring, 0, 0, 0, 0, 0, 2 * MiB);
  softdpa_gpi_dev_put_value(near.ring, 0, 0, 2 * MiB - 8, 0, 8);
  softdpa_gpi_dev_put(near.ring, 0, 0, 2 * MiB, 0, 0, 2 * MiB);
  ASSERT_OK(softdpa_gpi_dev_flush(near.ring, 0));
  EXPECT_TRUE(far.memory->part(2 * MiB, 2 * MiB) == theirs);
}

TEST_F(GpiPair, DoesEveryControlOperation) {
  make_pair({.endpoints = 3});
  connect(near, 2, far, 1);
  const u64& published = near.ring->dev.counters[4].value;
  const auto after = [&](u64 word) {
    post_raw(near.ring, {word});
    EXPECT_OK(softdpa_gpi_dev_flush(near.ring, 0));
    return load_word(published);
  };
  const u64 write = DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE;
  EXPECT_EQ(after(header(write, SOFTDPA_GPI_FLAG_COUNT, 4)), 0);
  EXPECT_EQ(after(header(write, SOFTDPA_GPI_FLAG_HAS_COUNTER, 4)), 0);
  EXPECT_EQ(after(header(write, SOFTDPA_GPI_FLAG_WRITE_BACK, 4)), 1);
  EXPECT_EQ(after(header(write, SOFTDPA_GPI_FLAG_COUNT, 4)), 1);
  EXPECT_EQ(after(header(control | DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_WRITEBACK, 0, 4)), 2);
  EXPECT_EQ(after(header(control | DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_RESET_NO_WRITEBACK, 0, 4)),
            2);
  EXPECT_EQ(after(header(write, 6, 4)), 1);
  EXPECT_EQ(after(header(control | DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_RESET, 0, 4)), 0);

  softdpa_gpi_dev_put(near.ring, 0, 0, 0, 0, 0, 100'000);
  softdpa_gpi_dev_put(near.ring, 2, 0, 100'000, 0, 100'000, 100'000);
  post_raw(near.ring, {header(control | DOCA_GPUNETIO_GPI_WQE_CTRL_OP_CHANNEL_FLUSH, 6, 4)});
  ASSERT_OK(softdpa_gpi_dev_wait_counter(near.ring, 4, 1));
  EXPECT_TRUE(far.memory->part(0, 200'000) == near.memory->part(0, 200'000));
  EXPECT_EQ(after(header(write)), 1);
}

TEST_F(GpiPair, TheNicTakesADescriptorByItselfOnceAllItsWordsHaveLanded) {
  make_pair();
  doca_gpu_dev_gpi_channel* dev = nullptr;
  ok(doca_gpu_gpi_export_channel(near.ring, &dev));
  EXPECT_EQ(std::tie(dev->log_depth, dev->num_ep, dev->num_signals), std::tuple(8U, 1, 16));
  EXPECT_EQ(static_cast<void*>(dev->counters + 17), dev->signals);
  // The local side is not used, and holds junk.
  const std::array<u64, 8> words{
      header(DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE, 6, 2, 0xffff) | 0xfffe,
      u64{8} << 32,
      0xfffe,
      ~u64{1},
      40 << 1,
      ~u64{1},
      u64{0x89abcdef} << 32,
      u64{0x01234567} << 32};
  for (const size_t index : {7, 0, 3, 1, 6, 2, 4, 5}) {
    softdpa_gpi_run_nic();
    EXPECT_EQ(load_word(dev->progress->consumed), 0);
    __atomic_store_n(&dev->ring[index], words[index], __ATOMIC_RELEASE);
  }
  until([&] { return load_word(dev->counters[2].value) == 1; });
  EXPECT_EQ(far.memory->word(40), 0x0123'4567'89ab'cdef);
  EXPECT_EQ(load_word(dev->progress->consumed), 1);
}

__global__ void add_and_signal(doca_gpu_gpi_channel* ring, u32 rounds, u32* failures) {
  const u32 self = blockIdx.x * blockDim.x + threadIdx.x;
  const u32 endpoint = self % 2;
  for (u32 round = 0; round < rounds; ++round) {
    softdpa_gpi_dev_atomic_add(ring, endpoint, 0, 0, self + 1, {.counter = 0});
    softdpa_gpi_dev_put_value(ring, endpoint, 0, 8 + 8 * self, round, 8, {.signal = 0});
    if (round % 16 == 0) atomicAdd(failures, softdpa_gpi_dev_flush(ring, endpoint) != DOCA_SUCCESS);
  }
  atomicAdd(failures, softdpa_gpi_dev_flush(ring, endpoint) != DOCA_SUCCESS);
}

TEST_F(GpiPair, ManyProducersShareTinyQueues) {
  constexpr u32 rounds = 50;
  for (const GpiShape& shape : {GpiShape{2, 1, 1, 1, 15}, GpiShape{2, 5, 3, 2, 2}, GpiShape{2}}) {
    make_pair(shape);
    connect(near, 1, far, 1);
    const u64 before = far.memory->word(0);
    u32 failures = 0;
    ASSERT_OK(softdpa_gpu_launch(2, 4, add_and_signal, near.ring, rounds, &failures));
    EXPECT_EQ(failures, 0);
    EXPECT_EQ(softdpa_gpi_dev_read_counter(near.ring, 0), 8 * rounds);
    EXPECT_EQ(softdpa_gpi_dev_read_signal(far.ring, 0), 8 * rounds);
    EXPECT_EQ(far.memory->word(0), before + 36 * rounds);
    for (u32 each = 0; each < 8; ++each) EXPECT_EQ(far.memory->word(8 + 8 * each), rounds - 1);
  }
}

TEST_F(GpiPair, ABadDescriptorFailsAloneAndEndsTheWaitsOnIt) {
  make_pair({.endpoints = 2});
  doca_gpu_gpi_channel* const ring = near.ring;
  const u64 size = near.memory->bytes.size();
  const softdpa_gpi_opts first{.counter = 0};
  const std::pair<std::function<void()>, const char*> cases[] = {
      {[&] { softdpa_gpi_dev_put(ring, 2, 0, 0, 0, 0, 8, first); }, "the channel has 2 endpoints"},
      {[&] { softdpa_gpi_dev_put(ring, 1, 0, 0, 0, 0, 8, first); }, "not connected"},
      {[&] { softdpa_gpi_dev_put(ring, 0, 1, 0, 0, 0, 8, first); }, "no remote memory"},
      {[&] { softdpa_gpi_dev_get(ring, 0, 0, 0, 65535, 0, 8, first); }, "no local memory"},
      {[&] { softdpa_gpi_dev_put(ring, 0, 0, size - 7, 0, 0, 8, first); }, "outside remote bind 0"},
      {[&] { softdpa_gpi_dev_get(ring, 0, 0, 0, 0, u64{1} << 63, 8, first); },
       "outside local bind 0"},
      {[&] { softdpa_gpi_dev_put_value(ring, 0, 0, 0, 1, 9, first); }, "at most 8 bytes"},
      {[&] { softdpa_gpi_dev_atomic_add(ring, 0, 0, 4, 1, first); }, "not aligned"},
      {[&] { softdpa_gpi_dev_put(ring, 0, 0, 0, 0, 0, 8, {0, 65536}); }, "the peer has 16 signals"},
      {[&] { softdpa_gpi_dev_send(ring, 0, 0, 0, 8, first); }, "nowhere to put a message"},
      {[&] { post_raw(ring, {header(9, 1)}); }, "PERSISTENT_TRIGGER"},
      {[&] { post_raw(ring, {header(11, 1)}); }, ""},
      {[&] { post_raw(ring, {header(control | 5, 1)}); }, ""},
      {[&] { post_raw(ring, {header(control | 3, 1, 0, 16)}); }, "no signal 16"},
  };
  const Bytes theirs = far.memory->bytes;
  u64 good = 0;
  for (const auto& [post, reason] : cases) {
    post();
    EXPECT_EQ(softdpa_gpi_dev_wait_counter(ring, 0, 1), DOCA_ERROR_DRIVER) << reason;
    EXPECT_THAT(take_reports(), HasSubstr(reason));
    softdpa_gpi_dev_reset_counter(ring, 0);
    EXPECT_OK(softdpa_gpi_dev_wait_counter(ring, 0, 0));
    softdpa_gpi_dev_put(ring, 0, 0, 0, 0, 0, 0, {.counter = 1});
    EXPECT_OK(softdpa_gpi_dev_wait_counter(ring, 1, ++good));
  }
  softdpa_gpi_dev_put(ring, 0, 0, 0, 0, 0, 8, {.counter = 18});
  softdpa_gpi_dev_reset_counter(ring, 16);  // A flush counter.
  softdpa_gpi_dev_reset_counter(ring, 0);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("WRITE of 8 bytes on endpoint 0, with counter 18"),
                                    HasSubstr("no counter 16")));
  EXPECT_TRUE(far.memory->bytes == theirs);
  EXPECT_EQ(softdpa_gpi_dev_flush(ring, 0), DOCA_ERROR_DRIVER);
  post_raw(ring, {header(control | DOCA_GPUNETIO_GPI_WQE_CTRL_OP_CHANNEL_FLUSH, 6, 3)});
  EXPECT_EQ(softdpa_gpi_dev_wait_counter(ring, 3, 1), DOCA_ERROR_DRIVER);
  EXPECT_EQ(softdpa_gpi_dev_flush(ring, 2), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(softdpa_gpi_dev_wait_counter(ring, 16, 1), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(softdpa_gpi_dev_wait_signal(ring, 16, 1), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_gpi_channel_get_error_state(near.channel), DOCA_ERROR_DRIVER);
  EXPECT_OK(doca_gpi_channel_get_error_state(far.channel));
}

TEST_F(GpiPair, RandomDescriptorsNeverWedgeTheChannel) {
  make_pair({.ring_slots = 8, .in_flight = 4, .error_monitor = 0, .memory = 4 * KiB});
  std::mt19937_64 random(1);
  for (int round = 0; round < 3000; ++round) {
    // Each field is mostly in range, and sometimes anything.
    const auto field = [&](u64 limit, u32 first, u32 bits) {
      return (random() % 16 == 0 ? random() >> (64 - bits) : random() % limit) << first;
    };
    post_raw(near.ring,
             {field(12, 16, 7) | u64{random() % 4 == 0} << 23 | field(8, 24, 8) |
                  field(15, 32, 16) | field(16, 48, 16),
              field(1, 1, 31) | field(10, 32, 32), field(1, 16, 16) | field(9, 32, 32),
              field(1, 16, 16), field(500, 4, 60), field(4096, 1, 63), random(), random()});
  }
  softdpa_gpi_dev_reset_counter(near.ring, 15);
  softdpa_gpi_dev_put_value(near.ring, 0, 0, 0, 42, 8, {.counter = 15});
  ASSERT_OK(softdpa_gpi_dev_wait_counter(near.ring, 15, 1));
  EXPECT_EQ(far.memory->word(0), 42);
  EXPECT_OK(doca_gpi_channel_get_error_state(near.channel)) << "the monitor is off";
  take_reports();
}

TEST_F(GpiPair, ATransportErrorFailsOnlyItsEndpoint) {
  make_pair({.endpoints = 2});
  connect(near, 1, far, 1);
  ok(softdpa_gpi_domain_attach_remote_mr(near.domain, 0, far.memory->at(0), 64, far.memory->key + 1,
                                         1));
  softdpa_gpi_dev_put(near.ring, 0, 1, 0, 0, 0, 8, {.counter = 0, .signal = 0, .signal_add = 1});
  softdpa_gpi_dev_put(near.ring, 0, 0, 0, 0, 0, 8, {.counter = 1});
  EXPECT_EQ(softdpa_gpi_dev_wait_counter(near.ring, 1, 1), DOCA_ERROR_DRIVER);
  EXPECT_EQ(softdpa_gpi_dev_wait_counter(near.ring, 0, 1), DOCA_ERROR_DRIVER);
  EXPECT_EQ(softdpa_gpi_dev_wait_signal(far.ring, 0, 1), DOCA_ERROR_DRIVER);
  softdpa_gpi_dev_put(near.ring, 0, 0, 0, 0, 0, 8, {.counter = 2});
  EXPECT_EQ(softdpa_gpi_dev_wait_counter(near.ring, 2, 1), DOCA_ERROR_DRIVER);
  post_raw(near.ring, {header(control | DOCA_GPUNETIO_GPI_WQE_CTRL_OP_CHANNEL_FLUSH, 6, 3)});
  EXPECT_EQ(softdpa_gpi_dev_wait_counter(near.ring, 3, 1), DOCA_ERROR_DRIVER);
  EXPECT_EQ(softdpa_gpi_dev_flush(near.ring, 0), DOCA_ERROR_DRIVER);

  softdpa_gpi_dev_put(near.ring, 1, 0, 0, 0, 0, 8);
  EXPECT_OK(softdpa_gpi_dev_flush(near.ring, 1));
  EXPECT_OK(doca_gpi_domain_detach_mmap(near.domain, 1));
  EXPECT_THAT(take_reports(), HasSubstr("the peer refused the key"));
}

TEST_F(GpiPair, APeerThatLeavesInOrderEndsNoWaitWhileAnotherCanSignal) {
  make_pair({.endpoints = 2});
  const GpiEnd third = make_gpi();
  connect(near, 1, third, 0);
  ok(doca_gpi_channel_destroy(far.channel));
  softdpa_gpi_dev_put(third.ring, 0, 0, 0, 0, 0, 0, {.signal = 0});
  EXPECT_OK(softdpa_gpi_dev_wait_signal(near.ring, 0, 1));
  EXPECT_OK(softdpa_gpi_dev_flush(third.ring, 0));
  EXPECT_OK(softdpa_gpi_dev_flush(near.ring, 0));
  EXPECT_EQ(near.ring->dev.progress->signals_ended, 0);

  ok(doca_gpi_channel_destroy(third.channel));
  EXPECT_EQ(softdpa_gpi_dev_wait_signal(near.ring, 0, 2), DOCA_ERROR_DRIVER);
  EXPECT_OK(softdpa_gpi_dev_wait_signal(near.ring, 0, 1));
  EXPECT_OK(doca_gpi_channel_get_error_state(near.channel));
}

TEST_F(GpiPair, AnEndpointCannotSignalUntilItIsConnected) {
  make_pair({.endpoints = 2});
  ok(doca_gpi_channel_destroy(far.channel));
  EXPECT_EQ(softdpa_gpi_dev_wait_signal(near.ring, 0, 1), DOCA_ERROR_DRIVER);
  const GpiEnd late = make_gpi();
  connect(near, 1, late, 0);
  softdpa_gpi_dev_put(late.ring, 0, 0, 0, 0, 0, 0, {.signal = 0});
  EXPECT_OK(softdpa_gpi_dev_wait_signal(near.ring, 0, 1));
}

TEST_F(GpiPair, TalksToAPeerThatIsNotGpi) {
  const RdmiEnd peer = make_end(Datapath::host, 4 * KiB);
  near = make_gpi();
  near.connect(0, peer.details(), peer.memory->at(0), peer.memory->bytes.size(), peer.memory->key);
  peer.connect(near.details());
  peer.start();
  softdpa_gpi_dev_send(near.ring, 0, 0, 5, 100, {.counter = 0});
  softdpa_gpi_dev_put(near.ring, 0, 0, 0, 0, 0, 10, {.signal = 777});
  ASSERT_OK(softdpa_gpi_dev_wait_counter(near.ring, 0, 1));
  EXPECT_EQ(next_completion(peer.receive_cq).byte_len, 100);
  EXPECT_EQ(peer.window->part(0, 100), near.memory->part(5, 100));

  // The one slot is full, so the write is still in flight.
  until([&] { return load_word(near.ring->dev.progress->consumed) == 2; });
  EXPECT_EQ(doca_gpi_domain_detach_mmap(near.domain, 0), DOCA_ERROR_IN_USE);
  ok(doca_rdmi_connection_recv_ack(peer.connection, 1));
  EXPECT_EQ(be32toh(next_completion(peer.receive_cq).imm_data), 777);

  peer.post(between(write_immediate_op, *peer.memory, *near.memory, 0, 64, 5));
  EXPECT_OK(softdpa_gpi_dev_wait_signal(near.ring, 5, 1));
  softdpa_gpi_dev_put(near.ring, 0, 0, 0, 0, 0, 10, {.counter = 1, .signal = 0, .signal_add = 1});
  EXPECT_EQ(softdpa_gpi_dev_wait_counter(near.ring, 1, 1), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(),
              AllOf(HasSubstr("work in flight uses bind 0"), HasSubstr("is not GPI")));
}

TEST_F(GpiPair, BindsTakeTheLowestFreeId) {
  near = make_gpi();
  const auto attach = [&](doca_mmap* mmap) {
    u16 id = 0;
    const doca_error_t code = doca_gpi_domain_attach_local_mmap(near.domain, mmap, &id);
    return code == DOCA_SUCCESS ? id : -code;
  };
  for (int id = 1; id < 16; ++id) EXPECT_EQ(attach(near.memory->mmap), id);
  EXPECT_EQ(attach(near.memory->mmap), -DOCA_ERROR_NO_MEMORY);
  for (const u16 id : {9, 4}) ok(doca_gpi_domain_detach_mmap(near.domain, id));
  EXPECT_EQ(attach(near.memory->mmap), 4);

  doca_mmap* bare = nullptr;
  ok(doca_mmap_create(&bare));
  own(bare, doca_mmap_destroy);
  ok(doca_mmap_set_memrange(bare, near.memory->bytes.data(), 64));
  EXPECT_EQ(attach(bare), -DOCA_ERROR_BAD_STATE);
  ok(doca_mmap_start(bare));
  EXPECT_EQ(attach(bare), -DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(softdpa_gpi_domain_attach_remote_mr(near.domain, 0, 0, (u64{1} << 40) + 1, 1, 0),
            DOCA_ERROR_INVALID_VALUE);
  take_reports();
}

TEST_F(GpiPair, ACreateOrAStartChecksEachRangeToItsEnds) {
  near = make_gpi();
  ok(doca_gpi_channel_destroy(near.channel));
  const auto try_channel = [&](auto set, u64 value) {
    doca_gpi_channel_attr* attr = nullptr;
    doca_gpi_channel* channel = nullptr;
    ok(doca_gpi_channel_attr_create(&attr));
    ok(set(attr, value));
    const doca_error_t code = doca_gpi_channel_create(near.gpu, near.domain, attr, &channel);
    ok(doca_gpi_channel_attr_destroy(attr));
    return code == DOCA_SUCCESS ? doca_gpi_channel_destroy(channel) : code;
  };
  const auto try_domain = [&](auto set, u64 value) {
    doca_gpi* gpi = nullptr;
    doca_gpi_domain_attr* attr = nullptr;
    doca_gpi_domain* domain = nullptr;
    ok(doca_gpi_create(device, &gpi));
    ok(doca_gpi_domain_attr_create(&attr));
    if constexpr (std::is_invocable_v<decltype(set), doca_gpi*, u64>) {
      ok(set(gpi, value));
    } else {
      ok(set(attr, value));
    }
    doca_error_t code = doca_gpi_start(gpi);
    if (code == DOCA_SUCCESS) {
      code = doca_gpi_domain_create(gpi, attr, &domain);
      if (code == DOCA_SUCCESS) ok(doca_gpi_domain_destroy(domain));
      ok(doca_gpi_stop(gpi));
    }
    ok(doca_gpi_domain_attr_destroy(attr));
    ok(doca_gpi_destroy(gpi));
    return code;
  };
  const auto expect_range = [](const auto& attempt, auto set, u64 least, u64 most) {
    EXPECT_OK(attempt(set, least));
    EXPECT_OK(attempt(set, most));
    EXPECT_EQ(attempt(set, least - 1), DOCA_ERROR_INVALID_VALUE) << least;
    EXPECT_EQ(attempt(set, most + 1), DOCA_ERROR_INVALID_VALUE) << most;
  };
  expect_range(try_domain, doca_gpi_set_num_domains, 1, 64);
  expect_range(try_domain, doca_gpi_set_gid_index, 0, 3);
  expect_range(try_domain, doca_gpi_set_port_num, 1, 1);
  expect_range(try_domain, doca_gpi_domain_attr_set_num_channels, 1, 256);
  expect_range(try_domain, doca_gpi_domain_attr_set_num_ep, 1, 4096);
  expect_range(try_domain, doca_gpi_domain_attr_set_num_binds, 1, 65535);
  expect_range(try_domain, doca_gpi_domain_attr_set_bind_size, 1, u64{1} << 62);
  expect_range(try_channel, doca_gpi_channel_attr_set_gpu_wqe_num, 1, 32768);
  expect_range(try_channel, doca_gpi_channel_attr_set_sq_wqe_num, 1, 32768);
  expect_range(try_channel, doca_gpi_channel_attr_set_srq_wqe_num, 1, 32768);
  expect_range(try_channel, doca_gpi_channel_attr_set_num_counters, 0, 16384);
  expect_range(try_channel, doca_gpi_channel_attr_set_num_signals, 0, 16384);
  expect_range(try_channel, doca_gpi_channel_attr_set_pending_credits_writeback_shift, 0, 15);
  EXPECT_OK(try_channel(doca_gpi_channel_attr_set_low_latency, 1));
  take_reports();
}

TEST_F(GpiPair, OnAGpuTheHostNeverTouchesTheControlBlock) {
  void* const driver = dlopen(MOCK_CUDA, RTLD_NOW);  // Under the name that softdpa asks for.
  ASSERT_NE(driver, nullptr);
  const auto held = reinterpret_cast<int (*)()>(dlsym(driver, "mock_cuda_held"));
  doca_gpu* other = nullptr;
  EXPECT_EQ(doca_gpu_create("0000:18:00.0", &other), DOCA_ERROR_NOT_FOUND);
  EXPECT_THAT(take_reports(), HasSubstr("SOFTDPA_GPU=cpu"));

  make_pair({.gpu = "0000:17:00.0"});
  void* for_gpu = nullptr;
  void* for_cpu = nullptr;
  ok(doca_gpu_mem_alloc(near.gpu, 100, 64 * KiB, DOCA_GPU_MEM_TYPE_GPU_CPU, &for_gpu, &for_cpu));
  EXPECT_EQ(std::pair(address_of(for_gpu) % (64 * KiB), for_cpu), std::pair(0UL, for_gpu));
  EXPECT_EQ(held(), 7);
  doca_gpu_dev_gpi_channel* exported = nullptr;
  ok(doca_gpu_gpi_export_channel(near.ring, &exported));
  auto* const as_gpu_sees_it =
      reinterpret_cast<doca_gpu_dev_gpi_channel*>(address_of(exported) ^ u64{1} << 62);
  softdpa_gpi_dev_put(as_gpu_sees_it, 0, 0, 0, 0, 0, 64);
  EXPECT_OK(softdpa_gpi_dev_flush(as_gpu_sees_it, 0));
  EXPECT_EQ(far.memory->part(0, 64), near.memory->part(0, 64));
  destroy_made();
  EXPECT_EQ(held(), 0);
}

TEST(GpuOnCpu, TheSettingTakesAnyBusId) {
  setenv("SOFTDPA_GPU", "cpu", 1);
  doca_gpu* gpu = nullptr;
  ASSERT_OK(doca_gpu_create("0000:ff:00.0", &gpu));
  EXPECT_OK(doca_gpu_destroy(gpu));
}

__global__ void rotate(u32* values, float* total) {
  const u32 size = blockDim.x * blockDim.y;
  const u32 self = threadIdx.y * blockDim.x + threadIdx.x;
  u32* const block = values + (blockIdx.z * gridDim.x + blockIdx.x) * size;
  block[self] = self;
  __syncthreads();
  const u32 neighbour = block[(self + 1) % size];
  atomicAdd(total, 0.5F);
  if (self == 0) return;  // The others do not wait for it.
  __syncthreads();
  block[self] = neighbour;
}

TEST(GpuOnCpu, ThreadsHavePlacesAndABarrierForEachBlock) {
  std::vector<u32> values(24, 99);
  float total = 0;
  ASSERT_OK(softdpa_gpu_launch({2, 1, 2}, {3, 2}, rotate, values.data(), &total));
  for (size_t i = 0; i < values.size(); ++i) EXPECT_EQ(values[i], i % 6 == 0 ? 0 : (i + 1) % 6);
  EXPECT_EQ(total, 12);
  for (const dim3 block : {dim3(0), dim3(1025), dim3(1U << 31, 1U << 31, 4)})
    EXPECT_EQ(softdpa_gpu_launch(1, block, rotate, values.data(), &total),
              DOCA_ERROR_INVALID_VALUE);
}

}  // namespace
}  // namespace softdpa::test
