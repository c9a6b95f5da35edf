#include <nlohmann/json.hpp>

#include "desk.h"

namespace softdpa::test {
namespace {

class Apps : public Desk {
 protected:
  /// root.pem vouches for middle.pem, and that for signer.key. chain.pem has the last two.
  void make_keys() const {
    must(R"sh(
      issue() {
        name=$1; shift
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$name" \
          -addext basicConstraints=CA:TRUE -config /dev/null -keyout "$name.key" -out "$name.pem" "$@"
      }
      issue root
      issue stranger
      issue middle -CA root.pem -CAkey root.key
      issue signer -CA middle.pem -CAkey middle.key
      cat middle.pem signer.pem >chain.pem)sh");
  }

  /// Changes a byte of the device's constants.
  void alter(const std::string& from, const std::string& to) const {
    std::string bytes = read_file(folder / from);
    bytes.at(bytes.find("as it was built") + 1) = 'x';
    copy_file(folder / from, folder / to);
    write_file(folder / to, bytes);
  }

  const std::string refused = "doca_dpa_start: DOCA_ERROR_DRIVER";
};

TEST_F(Apps, AuthenticationAdmitsOnlyWhatATrustedKeySigned) {
  make_keys();
  must("softdpa sign \"$PROGRAM\" --key signer.key --cert chain.pem -o signed");
  must("mlxconfig -d mlx5_0 -y s DPA_AUTHENTICATION=1");
  expect_run("\"$PROGRAM\" 0", "ok on 190 EUs");
  must("mlxfwreset -d mlx5_0 -y r");
  expect_run("\"$PROGRAM\" 0", refused, "app rehearsal is not signed");
  expect_run("\"$PROGRAM\" 0 flexio", "flexio_process_create: failed", "is not signed");
  expect_run("./signed 0", refused, "signed by CN=signer, whom the card does not trust");
  must("softdpa card trust stranger.pem");
  expect_run("./signed 0", refused, "does not trust");
  const std::string trusted = must("softdpa card trust root.pem");
  expect_run("./signed 0", "ok on 190 EUs");
  expect_run("strip signed; ./signed 0 flexio", "flexio_process_create: ok");

  alter("signed", "altered");
  expect_run("./altered 0", refused, "was altered after it was signed");
  EXPECT_THAT(must("softdpa inspect altered"), ContainsRegex("state +altered"));
  expect_refusal("softdpa sign altered -p signer.key -c chain.pem", "is damaged");

  must("softdpa card distrust " + trusted.substr(12, 16));
  expect_run("./signed 0", refused, "does not trust");
  must("softdpa card set DPA_AUTHENTICATION=0");
  expect_run("./altered 0", "doca_dpa_start: DOCA_ERROR_INVALID_VALUE", "is damaged");
}

TEST_F(Apps, OpenSslIsLoadedOnlyToCheckASignature) {
  make_keys();
  must("softdpa sign \"$PROGRAM\" -p root.key -c root.pem -o signed; softdpa card trust root.pem");
  const auto loaded = [&] {
    const auto program = start("./signed 0 hold");
    return read_file("/proc/" + std::to_string(program->pid()) + "/maps");
  };
  EXPECT_THAT(loaded(), Not(HasSubstr("libcrypto")));
  must("softdpa card set DPA_AUTHENTICATION=1");
  EXPECT_THAT(loaded(), HasSubstr("libcrypto"));
}

TEST_F(Apps, KeysAndCertificatesReadInAnyForm) {
  make_keys();
  must(R"sh(
    cp "$ARCHIVE" app.a
    for file in chain.pem signer.key; do
      printf '\357\273\277%s' "$(sed 's/.*/  & \r\n/' $file)" >typed-$file
    done
    openssl x509 -in signer.pem -outform DER >signer.der
    openssl pkey -in signer.key -outform DER >key.der)sh");
  for (const std::string files :
       {"-p typed-signer.key -c typed-chain.pem", "-p key.der -c signer.der"})
    EXPECT_EQ(must("softdpa sign app.a " + files), "signed rehearsal as CN=signer\n");
  EXPECT_THAT(must("softdpa inspect app.a"), HasSubstr("signed by CN=signer"));
  expect_refusal("softdpa sign app.a -p root.key -c chain.pem", "none of the certificates belongs");
  expect_refusal("softdpa sign app.a -p root.pem -c root.pem", "holds no private key");
  expect_refusal("softdpa sign app.a -p root.key -c root.pem -o root.key", "would replace the key");
  expect_refusal("softdpa card trust root.key", "root.key holds no certificate");
  expect_refusal("sed 3d chain.pem >cut.pem; softdpa card trust cut.pem",
                 "certificate 1 of cut.pem");
  expect_refusal("softdpa card distrust 00", "exactly one fingerprint");
}

TEST_F(Apps, SigningInPlaceChangesOnlyTheContents) {
  make_keys();
  must(R"sh(
    cp "$PROGRAM" program
    ln -s program link
    if [ "$(id -u)" = 0 ]; then chown 1:1 program || true; fi
    chmod 4750 program)sh");
  const std::string sign = "softdpa sign -p root.key -c root.pem ";
  expect_refusal(sign + "program -o ''", "the path is empty");
  expect_refusal("cat program | " + sign + "/dev/stdin", "the output /dev/stdin is not a file");
  must(sign + "program -o copy; cmp program \"$PROGRAM\"");
  EXPECT_EQ(must("stat -c %a copy"), "750\n");

  const std::string before = must("stat -c '%F %u %g %a' program link");
  must(sign + "link");
  EXPECT_EQ(must("stat -c '%F %u %g %a' program link"), before);
  EXPECT_THAT(must("softdpa inspect program"), HasSubstr("signed by CN=root"));
}

TEST_F(Apps, InspectListsTheHandlersOfAPccApp) {
  EXPECT_THAT(must("softdpa inspect \"$PREFIX/share/softdpa/algorithms/rtt.a\""),
              ContainsRegex("declare +extern struct doca_pcc_app \\*rtt;.*"
                            "handler +doca_pcc_dev_user_algo\n +stack: at least [1-9]"));
}

TEST_F(Apps, InspectExplainsAName) {
  EXPECT_THAT(
      must("softdpa inspect \"$ARCHIVE\""),
      ContainsRegex("^rehearsal\n +declare +extern struct doca_dpa_app \\*rehearsal;.*"
                    "kernel +void deep.uint64_t index.\n +stack: at least 4[0-9]{3} of 8184"));
  const auto app = nlohmann::json::parse(must("softdpa inspect --json \"$PROGRAM\""))["apps"][0];
  EXPECT_EQ(app["state"], "unsigned");
  EXPECT_THAT(app["functions"].dump(), HasSubstr("uint64_t first_letter(void)"));
  expect_refusal("softdpa inspect \"$PROGRAM\" --app-name rehersal", "did you mean 'rehearsal'?");
  expect_refusal("softdpa inspect \"$PREFIX/tools/dpacc\"", "holds no app");
}

TEST_F(Apps, AnythingButAnAppGetsTheNamesOfThoseLinked) {
  const std::string answer = "doca_dpa_set_app: DOCA_ERROR_INVALID_VALUE";
  expect_run("\"$PROGRAM\" 0 null", answer,
             "the app is NULL; the program is linked with rehearsal.");
  expect_run("\"$PROGRAM\" 0 wild", answer,
             "no app of softdpa's dpacc; the program is linked with rehearsal.");
  expect_run("\"$PROGRAM\" 0 address", answer, "this is &rehearsal, and the app is rehearsal");
}

}  // namespace
}  // namespace softdpa::test
