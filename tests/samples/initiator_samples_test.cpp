// The samples of RDMI and GPI, each against every kind of responder.
#include <gmock/gmock.h>

#include "base/text.h"
#include "support/network.h"
#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

class InitiatorSamples : public testing::Test, protected UserProgram {
 protected:
  void build_samples(const std::string& library, const Arguments& targets = {}) const {
    must({"meson", "setup", "--werror", library, in_prefix("samples") / library});
    Arguments ninja{"ninja", "-C", library};
    ninja.insert(ninja.end(), targets.begin(), targets.end());
    must(ninja);
  }

  Command in_folder(Arguments words, const SettingValues& environment = {}) const {
    words[0] = *this / words[0];
    return {words, environment, *this / ""};
  }

  /// Expects both to succeed, and the responder to find its block. Returns the initiator's outcome.
  Outcome converse(const Arguments& responder, const Arguments& initiator,
                   const SettingValues& environment = {}) const {
    Subprocess server(in_folder(responder));
    Outcome client = softdpa::run(in_folder(initiator, environment));
    EXPECT_EQ(client.status, 0) << responder[0] << client.err << server.output().err;
    if (client.status != 0) return client;
    const Outcome served = server.wait();
    EXPECT_EQ(served.status, 0);
    EXPECT_EQ(served.out + served.err, "The responder holds 4096 of 4096 bytes as expected.\n");
    return client;
  }

  /// The processes still meet in our folder, but their RDMA goes over a network that loses packets.
  void converse_between(const Machine& server, Arguments responder, const Machine& client,
                        Arguments initiator) const {
    for (Arguments* words : {&responder, &initiator}) {
      words->front() = *this / words->front();
      words->push_back(*this / "s");
    }
    EXPECT_THAT(converse_through_trouble(server, responder, client, initiator),
                testing::HasSubstr("4096"));
  }

  /// A key is 32 random bits, and so would show as a long number, as would the bytes of a blob.
  void expect_trace(const Arguments& initiator, const Arguments& steps) const {
    const std::string log =
        converse({"doca_rdmi/rdma_responder", "s"}, initiator, {{"DOCA_LOG_LEVEL", "trace"}}).err;
    size_t place = 0;
    for (const std::string& step : steps) {
      place = log.find(step, place);
      ASSERT_NE(place, std::string::npos) << step << " is missing, or out of order, in\n" << log;
    }
    for (const std::string_view line : split(log, "\n")) {
      const std::string message(line.substr(line.rfind(']') + 1));
      EXPECT_THAT(message, testing::Not(testing::ContainsRegex("[0-9a-fA-F]{7}|sdpaconn|[^ -~]")));
    }
  }
};

TEST_F(InitiatorSamples, MoveTheirDataAndTraceEachStep) {
  const std::string rdmi = "doca_rdmi/doca_rdmi_initiator";
  const std::string gpi = "doca_gpi/doca_gpi_write_read";
  const std::string all_reduce = "doca_gpi/doca_gpi_all_reduce";
  build_samples("doca_rdmi");
  build_samples("doca_gpi", {"doca_gpi_write_read", "doca_gpi_all_reduce"});
  const auto printed = [](const Outcome& outcome) { return outcome.out + outcome.err; };
  const std::string read_back = "The kernel read back 4096 of 4096 bytes as expected.\n";
  for (const char* responder : {"doca_rdmi/rdma_responder", "doca_rdmi/verbs_responder"}) {
    for (const char* engine : {"auto", "interpreter"}) {
      EXPECT_EQ(
          printed(converse({responder, "s", "mlx5_1"}, {rdmi, "s"}, {{"SOFTDPA_ENGINE", engine}})),
          "The kernel wrote 4096 bytes and read them back. The reply confirms 4096.\n");
    }
    EXPECT_EQ(printed(converse({responder, "s", "mlx5_1"}, {gpi, "-connect", "s"})), read_back);
  }
  EXPECT_EQ(printed(converse({gpi, "-listen", "s"}, {gpi, "-connect", "s"})), read_back);

  const Outcome ring = execute({"softdpa", "run", "--strict", "--", all_reduce});
  EXPECT_EQ(std::pair(ring.status, ring.err), std::pair(0, std::string()));
  for (const std::string rank : {"0", "1", "2", "3"})
    EXPECT_THAT(ring.out, testing::HasSubstr("Rank " + rank + " holds 16384 of 16384 sums"));
  Subprocess first(
      in_folder({all_reduce, "-rank", "0", "-ranks", "2", "-listen", "a", "-next", "b"}));
  EXPECT_EQ(printed(softdpa::run(in_folder(
                {all_reduce, "-rank", "1", "-ranks", "2", "-listen", "b", "-next", "a"}))),
            "Rank 1 holds 8192 of 8192 sums as expected.\n");
  EXPECT_EQ(first.wait().status, 0);

  expect_trace({rdmi, "s"},
               {"doca_rdmi_connection_create: DOCA_SUCCESS", "doca_rdmi_connection_init_receive",
                "doca_rdmi_poster_create", "softdpa_rdmi_connection_connect", "doca_ctx_start",
                "doca_rdmi_poster_get_dpa_handle", "device post: RDMA write",
                "device poll: an element of type 0x0", "device post: RDMA read", "device poll",
                "device post: send", "device poll: an element of type 0x2",
                "doca_rdmi_connection_recv_ack", "doca_ctx_stop", "doca_rdmi_connection_destroy"});
  expect_trace(
      {gpi, "-connect", "s"},
      {"doca_gpi_create: DOCA_SUCCESS", "doca_gpi_start", "doca_gpi_channel_create",
       "doca_gpi_channel_ep_connect", "GPI post: WRITE of 4096 bytes on endpoint 0",
       "GPI poll: a descriptor on endpoint 0 has completed", "GPI post: READ", "GPI post: SEND",
       "GPI post: EP_FLUSH", "doca_gpi_channel_destroy", "doca_gpi_destroy"});

  if (!enter_private_network()) GTEST_SKIP() << no_namespaces;
  const Machine server(1);
  const Machine client(2);
  for (const char* responder : {"doca_rdmi/rdma_responder", "doca_rdmi/verbs_responder"}) {
    converse_between(server, {responder}, client, {rdmi});
    converse_between(server, {responder}, client, {gpi, "-connect"});
  }
  converse_between(server, {gpi, "-listen"}, client, {gpi, "-connect"});
}

TEST_F(InitiatorSamples, BuildForAGpu) {
  if (execute({"sh", "-c", "command -v nvcc || test -x /usr/local/cuda/bin/nvcc"}).status != 0)
    GTEST_SKIP() << "there is no nvcc";
  build_samples("doca_gpi", {"doca_gpi_write_read_cuda", "doca_gpi_all_reduce_cuda"});
  EXPECT_THAT(read_file(*this / "doca_gpi/doca_gpi_all_reduce_cuda"),
              testing::HasSubstr(".nv_fatbin"));
}

}  // namespace
}  // namespace softdpa::test
