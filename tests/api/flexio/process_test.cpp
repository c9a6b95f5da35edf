#include <poll.h>
#include <sys/wait.h>

#include "fixture.h"

namespace softdpa::test {
namespace {

bool is_readable(int fd) {
  pollfd entry{fd, POLLIN};
  return poll(&entry, 1, 0) == 1;
}

TEST_F(FlexIo, AppsAreFoundByNameAndCanBeRead) {
  start();
  flexio_app_select_attr wanted{"flex_O0", FLEXIO_HW_MODEL_DEF, context};
  flexio_app* app = nullptr;
  EXPECT_OK(flexio_app_get(&wanted, &app));
  EXPECT_EQ(app, flex_O0);
  EXPECT_STREQ(flexio_app_get_name(app), "flex_O0");

  std::vector<uint64_t> elf(flexio_app_get_elf_size(app) / 8 + 1);
  EXPECT_OK(flexio_app_get_elf(app, elf.data(), 8 * elf.size()));
  EXPECT_EQ(elf[0] & 0xffffffff, 0x464c457fU);
  EXPECT_REFUSED(flexio_app_get_elf(app, elf.data(), 8), "and the buffer 8");
  uint64_t value = 0;
  size_t size = sizeof value;
  EXPECT_OK(flexio_app_extract_symbol(app, "revision", &value, &size));
  EXPECT_EQ(std::pair(value, size), std::pair(0x01020304UL, 4UL));
  EXPECT_OK(flexio_app_extract_symbol(app, "absent", &value, &size));
  EXPECT_EQ(size, 0U);

  flexio_app** list = nullptr;
  uint32_t count = 0;
  EXPECT_OK(flexio_app_get_list(&list, &count));
  EXPECT_THAT(std::vector(list, list + count), testing::UnorderedElementsAre(flex_O0, flex_O3));
  EXPECT_OK(flexio_app_list_free(list));
  wanted.app_name = "flex_O4";
  EXPECT_REFUSED(flexio_app_get(&wanted, &app), "no app 'flex_O4'; did you mean");
}

TEST_F(FlexIo, CallsTakeTheirOwnTypesAndEachProcessHasItsGlobals) {
  start();
  EXPECT_EQ(call(mix, -5, uint64_t{1} << 40, 200), (uint64_t{1} << 40) + 195 + 0x01020304);
  EXPECT_EQ(call(try_lock_twice), 1U);
  EXPECT_EQ(call(add_to_total, uint64_t{3}), 3U);
  flexio_process* other = nullptr;
  EXPECT_OK(flexio_process_create(context, flex_O3, nullptr, &other));
  uint64_t total = 0;
  EXPECT_OK(flexio_process_call(other, add_to_total, &total, uint64_t{1}));
  EXPECT_EQ(total, 1U);
  EXPECT_OK(flexio_process_destroy(other));
  EXPECT_REFUSED(flexio_process_call(other, try_lock_twice, &total), "destroyed");
  EXPECT_REFUSED(flexio_process_call(process, attend, &total, total), "with flexio_process_call");
  EXPECT_REFUSED(flexio_process_call(process, mix, &total, 1), "argument-mismatch");
  EXPECT_OK((flexio_process_call)(process, try_lock_twice, &total));
  EXPECT_OK(flexio_process_destroy(nullptr));
}

TEST_F(FlexIo, MemoryIsCopiedInEveryDirectionAndCheckedToTheByte) {
  start();
  uint64_t address = 1;
  EXPECT_OK(flexio_buf_dev_alloc(process, 0, &address));
  EXPECT_EQ(address, 0U);
  EXPECT_OK(flexio_buf_dev_free(process, 0));
  for (const size_t alignment : {64, 4096, 1 << 20}) {
    EXPECT_OK(flexio_buf_dev_memalign(process, alignment, 24, &address));
    EXPECT_EQ(address % alignment, 0U);
  }
  flexio_heap_mem_info heap{};
  EXPECT_OK(flexio_process_mem_info_get(process, &heap));
  EXPECT_EQ(std::pair(heap.size, heap.requested), std::pair(size_t{1} << 30, size_t{72}));

  flexio_mem from{.mem_type = FLEXIO_MEMTYPE_DPA, .daddr = upload(uint64_t{77})};
  flexio_mem to{.mem_type = FLEXIO_MEMTYPE_DPA, .daddr = address + 16};
  EXPECT_OK(flexio_memcpy(process, &from, &to, 8));
  EXPECT_EQ(call(load, address + 16), 77U);
  EXPECT_REFUSED(flexio_buf_dev_memset(process, 0, 25, address), "0 bytes after a 24-byte");
  EXPECT_EQ(read(address + 16), 77U);
  EXPECT_OK(flexio_buf_dev_free(process, address));
  EXPECT_REFUSED(flexio_buf_dev_free(process, address), "that flexio_buf_dev_alloc gave, once");
  EXPECT_REFUSED(flexio_buf_dev_memalign(process, 96, 8, &address), "power of two");
  EXPECT_REFUSED(flexio_buf_dev_alloc(process, heap.size, &address), "no room");
  EXPECT_EQ(address, 0U);
}

TEST_F(FlexIo, AFaultEndsTheProcessAndNotTheHost) {
  start();
  const int fd = flexio_err_handler_fd(process);
  const uint64_t kept = upload(uint64_t{5});
  const TempDir folder;
  EXPECT_FALSE(is_readable(fd));
  EXPECT_REFUSED(flexio_crash_data(process, (folder / "early").c_str()), "has not ended");

  uint64_t result = 0;
  EXPECT_EQ(flexio_process_call(process, load, &result, &result), FLEXIO_STATUS_FATAL_ERR);
  EXPECT_THAT(take_reports(),
              AllOf(HasSubstr("host-pointer"), HasSubstr("flexio_host2dev_memcpy")));
  EXPECT_TRUE(is_readable(fd));
  EXPECT_EQ(flexio_err_status_get(process), 1);
  EXPECT_EQ(flexio_process_call(process, try_lock_twice, &result), FLEXIO_STATUS_FATAL_ERR);
  EXPECT_THAT(take_reports(), HasSubstr("has ended with status 0x1"));
  EXPECT_EQ(read(kept), 5U);

  testing::internal::CaptureStdout();
  EXPECT_OK(flexio_crash_data(process, (folder / "dump").c_str()));
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_THAT(printed,
              AllOf(HasSubstr("version 1\nstatus: 0x1\n"), HasSubstr(place_of("calls.c", "load"))));
  EXPECT_EQ(read_file(folder / fmt::format("dump.{}.crash", getpid())), printed);
}

TEST_F(FlexIo, DeviceCodeChoosesItsStatus) {
  start();
  for (const auto& [code, status] : {std::pair{200, 200}, {5, 0x42}, {-1, 0x40}}) {
    EXPECT_OK(flexio_process_destroy(process));
    EXPECT_OK(flexio_process_create(context, flex_O3, nullptr, &process));
    feed(run_station(spins));
    EXPECT_EQ(flexio_process_call(process, give_up, nullptr, code), FLEXIO_STATUS_FATAL_ERR);
    EXPECT_EQ(flexio_err_status_get(process), status);
    EXPECT_TRUE(is_readable(flexio_err_handler_fd(process)));
    EXPECT_EQ(take_reports().find("note: device-error") != std::string::npos, code >= 0);
  }
  EXPECT_EQ(flexio_err_status_get(nullptr), 0);
}

TEST_F(FlexIo, CommandQueueRunsItsWorkersAtOnceWhenReleased) {
  start();
  std::array<uint64_t, 4> storage{};
  for (uint64_t& word : storage) word = upload(uint64_t{0});
  flexio_cmdq_attr attributes{4, 1, FLEXIO_CMDQ_STATE_PENDING, 1, storage.data()};
  flexio_cmdq* queue = nullptr;
  EXPECT_OK(flexio_cmdq_create(process, &attributes, &queue));
  EXPECT_EQ(flexio_cmdq_is_empty(queue), 1);
  for (int task = 0; task < 4; ++task) EXPECT_OK(flexio_cmdq_task_add(queue, meet, 4));
  for (int task = 0; task < 20; ++task) EXPECT_OK(flexio_cmdq_task_add(queue, add_to_total, 2000));
  EXPECT_REFUSED(flexio_cmdq_task_add(queue, mix, 0), "a task has one argument");
  EXPECT_EQ(call(add_to_total, uint64_t{0}), 0U);
  EXPECT_EQ(flexio_cmdq_is_empty(queue), 0);

  EXPECT_OK(flexio_cmdq_state_running(queue));
  wait_until([&] { return flexio_cmdq_is_empty(queue) == 1; });
  EXPECT_EQ(call(add_to_total, uint64_t{0}), 40000U);
  for (const uint64_t word : storage) EXPECT_EQ(read(word), 1U);
  EXPECT_OK(flexio_cmdq_task_add(queue, meet, 1000));  // It never ends by itself.
  EXPECT_OK(flexio_cmdq_destroy(queue));
}

/// Public programs set three fields of one struct and six of the other, and leave the rest.
TEST_F(FlexIo, AttributesThatWereNeverZeroedAreNotFollowed) {
  start();
  flexio_cmdq_attr commands;
  flexio_msg_stream_attr_t messages;
  std::memset(&commands, 0x5a, sizeof commands);
  std::memset(&messages, 0x5a, sizeof messages);
  commands.workers = commands.batch_size = 1;
  commands.state = FLEXIO_CMDQ_STATE_RUNNING;
  messages.data_bsize = 2048;
  messages.sync_mode = FLEXIO_LOG_DEV_SYNC_MODE_SYNC;
  messages.level = FLEXIO_MSG_DEV_DEBUG;
  flexio_cmdq* queue = nullptr;
  flexio_msg_stream* stream = nullptr;
  EXPECT_OK(flexio_cmdq_create(process, &commands, &queue));
  EXPECT_OK(flexio_msg_stream_create(process, &messages, stdout, nullptr, &stream));
  commands.set_workers_tls = 1;
  EXPECT_OK(flexio_cmdq_create(process, &commands, &queue));
  EXPECT_THAT(take_reports(), HasSubstr("no local storage"));
}

TEST_F(FlexIo, StreamsFilterByLevelAndATracerFormatsOnTheHost) {
  start();
  const TempDir folder;
  std::array<char*, 3> formats{const_cast<char*>("none %n\n"),
                               const_cast<char*>("%d %u %lx %d %d %d %d\n")};
  std::array<flexio_msg_stream*, 3> streams{};
  std::array<FILE*, 3> files{};
  EXPECT_EQ(call(say, 0, FLEXIO_MSG_DEV_INFO), 0U);
  for (int id = 0; id < 3; ++id) {
    flexio_msg_stream_attr_t attributes{
        .data_bsize = 4 << FLEXIO_MSG_DEV_LOG_DATA_CHUNK_BSIZE,
        .sync_mode = id == 2 ? FLEXIO_MSG_DEV_SYNC_MODE_TRACER : FLEXIO_MSG_DEV_SYNC_MODE_SYNC,
        .level = id == 2 ? FLEXIO_MSG_DEV_INFO : FLEXIO_MSG_DEV_ERROR,
        .tracer_msg_formats = formats.data()};
    files[id] = std::fopen((folder / std::to_string(id)).c_str(), "w");
    pthread_t reader{};
    EXPECT_OK(flexio_msg_stream_create(process, &attributes, files[id], &reader, &streams[id]));
    EXPECT_EQ(pthread_setname_np(reader, "reader"), 0);
    EXPECT_EQ(flexio_msg_stream_get_id(streams[id]), id);
  }
  for (const int level : {0, 2, 4, 5}) call(say, FLEXIO_MSG_DEV_BROADCAST_STREAM, level);
  EXPECT_OK(flexio_msg_stream_level_set(streams[1], FLEXIO_MSG_DEV_DEBUG));
  EXPECT_EQ(call(say, 1, FLEXIO_MSG_DEV_DEBUG), 16U);
  call(trace, 2);

  EXPECT_EQ(read_file(folder / "0"), "/  0/level 2 of five\n/  0/level 4 of five\n/  0/plain\n");
  EXPECT_EQ(read_file(folder / "1"), "/  0/level 2 of five\n/  0/level 5 of five\n");
  EXPECT_EQ(read_file(folder / "2"),
            "/  0/none %n\n/  0/1 2 3 4 5 6 0\n/  0/format 2 is unknown: 0x7 0x8 0 0 0 0\n");
  for (int id = 0; id < 3; ++id) {
    EXPECT_OK(flexio_msg_stream_flush(streams[id]));
    EXPECT_OK(flexio_msg_stream_destroy(streams[id]));
    std::fclose(files[id]);
  }
  EXPECT_EQ(call(say, 1, FLEXIO_MSG_DEV_ERROR), 0U);
  flexio_msg_stream_attr_t small{.data_bsize = 1024};
  EXPECT_REFUSED(flexio_msg_stream_create(process, &small, stdout, nullptr, streams.data()),
                 "2048");
}

TEST_F(FlexIo, WindowsWorkInBothDialects) {
  start();
  alignas(64) std::array<uint64_t, 16> source{7, 8, 9}, target{2};
  const uint64_t from = window_onto(source), to = window_onto(target);
  call(double_word, from, uint64_t{1}, 1);
  EXPECT_EQ(call(copy_between, from, to, 16), 5U);
  EXPECT_THAT(std::vector(target.begin(), target.begin() + 3), testing::ElementsAre(7, 16, 0));

  const uint64_t narrow = window_onto(std::span(target).first(2));
  EXPECT_EQ(flexio_process_call(process, copy_between, nullptr, from, narrow, 24),
            FLEXIO_STATUS_FATAL_ERR);
  EXPECT_THAT(take_reports(), HasSubstr("window-range: RPC copy_between cannot copy 24 bytes to"));
  EXPECT_EQ(target[2], 0U);
  EXPECT_EQ(flexio_err_status_get(process), 4);
}

TEST_F(FlexIo, AWindowReachesOnlyItsProtectionDomain) {
  start();
  alignas(64) std::array<uint64_t, 8> words{1};
  const uint64_t window = window_onto(words, ibv_alloc_pd(context));
  EXPECT_EQ(flexio_process_call(process, double_word, nullptr, window, uint64_t{0}, 1),
            FLEXIO_STATUS_FATAL_ERR);
  EXPECT_THAT(take_reports(), HasSubstr("a key of another protection domain"));
}

TEST_F(FlexIo, AHostMayExitWhileHandlersSpin) {
  const pid_t child = fork();
  if (child == 0) {
    context = open_context("mlx5_0");
    CHECK(flexio_process_create(context, flex_O3, nullptr, &process));
    for (uint32_t eu = 0; eu < 4; ++eu)
      feed(run_station(spins, {.affinity = {FLEXIO_AFFINITY_STRICT, eu}}));
    std::exit(7);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 7) << status;
}

}  // namespace
}  // namespace softdpa::test
