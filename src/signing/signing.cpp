#include "signing/signing.h"

#include <openssl/cms.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::signing {
namespace {

template <auto release>
struct Releaser {
  template <class T>
  void operator()(T* object) const {
    release(object);
  }
};

template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

void free_stack(STACK_OF(X509) * stack) {
  sk_X509_pop_free(stack, X509_free);
}

using Bio = Owned<BIO, BIO_free>;
using Cert = Owned<X509, X509_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Cms = Owned<CMS_ContentInfo, CMS_ContentInfo_free>;

/// The program may use OpenSSL too, so what we leave in this thread's queue of errors must go.
struct OwnErrors : Pinned {
  OwnErrors() { ERR_set_mark(); }
  ~OwnErrors() { ERR_pop_to_mark(); }
};

std::string last_reason() {
  const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
  return reason == nullptr ? "unknown error" : reason;
}

template <class T>
T* made(T* object) {
  if (object == nullptr) fail(Status::no_memory, "OpenSSL: {}", last_reason());
  return object;
}

Bio reader_of(std::string_view bytes) {
  if (bytes.size() > INT_MAX) fail(Status::too_big, "OpenSSL cannot take {} bytes", bytes.size());
  return Bio(
      made(BIO_new_mem_buf(bytes.empty() ? "" : bytes.data(), static_cast<int>(bytes.size()))));
}

template <class Write>
std::string written_by(const Write& write) {
  const Bio out(made(BIO_new(BIO_s_mem())));
  if (write(out.get()) < 0) fail(Status::no_memory, "OpenSSL: {}", last_reason());
  std::string bytes(BIO_ctrl_pending(out.get()), '\0');
  BIO_read(out.get(), bytes.data(), static_cast<int>(bytes.size()));
  return bytes;
}

bool is_pem(std::string_view bytes) {
  return bytes.find("-----BEGIN") != std::string_view::npos;
}

/// OpenSSL takes a byte-order mark and CRLF, but no indented or empty lines.
std::string tidied(std::string_view bytes) {
  if (!is_pem(bytes)) return std::string(bytes);
  std::string text;
  for (const std::string_view line : split(bytes.substr(bytes.find("-----BEGIN")), "\r\n")) {
    if (trim(line).empty()) continue;
    // The headers of an encrypted key end with an empty line.
    text += fmt::format("{}\n{}", trim(line), trim(line).starts_with("DEK-Info:") ? "\n" : "");
  }
  return text;
}

std::vector<Cert> parse_certificates(std::string_view given, std::string_view name) {
  const std::string bytes = tidied(given);
  const Bio in = reader_of(bytes);
  std::vector<Cert> certificates;
  const bool pem = is_pem(bytes);
  while (BIO_ctrl_pending(in.get()) != 0) {
    Cert next(pem ? PEM_read_bio_X509(in.get(), nullptr, nullptr, nullptr)
                  : d2i_X509_bio(in.get(), nullptr));
    if (!next && pem && ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE) break;
    if (!next) {
      fail(Status::invalid_value, "certificate {} of {} is neither sound PEM nor DER: {}",
           certificates.size() + 1, name, last_reason());
    }
    certificates.push_back(std::move(next));
  }
  return certificates;
}

std::string subject_of(const X509* certificate) {
  return written_by([&](BIO* out) {
    return X509_NAME_print_ex(out, X509_get_subject_name(certificate), 0,
                              XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
  });
}

Certificate describe(const X509* certificate) {
  std::array<u8, 32> digest{};
  X509_digest(certificate, EVP_sha256(), digest.data(), nullptr);
  Certificate described{.subject = subject_of(certificate)};
  for (const u8 byte : digest) described.fingerprint += fmt::format("{:02x}", byte);
  described.pem = written_by([&](BIO* out) { return PEM_write_bio_X509(out, certificate) - 1; });
  return described;
}

Key parse_key(std::string_view given) {
  const std::string bytes = tidied(given);
  const Bio in = reader_of(bytes);
  Key key(is_pem(bytes) ? PEM_read_bio_PrivateKey(in.get(), nullptr, nullptr, nullptr)
                        : d2i_PrivateKey_bio(in.get(), nullptr));
  if (!key) fail(Status::invalid_value, "the key file holds no private key: {}", last_reason());
  return key;
}

/// A signature that fits its image.
class SoundSignature {
 public:
  SoundSignature(std::string_view image, std::string_view signature)
      : cms_(d2i_CMS_bio(reader_of(signature).get(), nullptr)) {
    if (!cms_ || CMS_is_detached(cms_.get()) != 1 ||
        sk_CMS_SignerInfo_num(CMS_get0_SignerInfos(cms_.get())) != 1) {
      fail(Status::invalid_value, "has a damaged signature; sign it again");
    }
    if (CMS_verify(cms_.get(), nullptr, nullptr, reader_of(image).get(), nullptr,
                   CMS_BINARY | CMS_NO_SIGNER_CERT_VERIFY) != 1) {
      fail(Status::invalid_value, "was altered after it was signed; build and sign it again");
    }
    CMS_SignerInfo_get0_algs(sk_CMS_SignerInfo_value(CMS_get0_SignerInfos(cms_.get()), 0), nullptr,
                             &signer_, nullptr, nullptr);
  }

  X509* signer() const { return signer_; }
  auto chain() const { return Owned<STACK_OF(X509), free_stack>(CMS_get1_certs(cms_.get())); }

 private:
  Cms cms_;
  X509* signer_ = nullptr;
};

}  // namespace

std::vector<Certificate> read_certificates(std::string_view bytes, std::string_view name) {
  const OwnErrors errors;
  std::vector<Certificate> certificates;
  for (const Cert& each : parse_certificates(bytes, name))
    certificates.push_back(describe(each.get()));
  if (certificates.empty()) fail(Status::invalid_value, "{} holds no certificate", name);
  return certificates;
}

std::vector<std::string> sign(const std::vector<std::string_view>& images, std::string_view key,
                              const std::vector<Certificate>& chain) {
  const OwnErrors errors;
  const Key secret = parse_key(key);
  const Owned<STACK_OF(X509), free_stack> others(made(sk_X509_new_null()));
  Cert own;
  for (auto each = chain.begin(); each != chain.end(); ++each) {
    if (std::ranges::find(chain, each->pem, &Certificate::pem) != each) continue;
    Cert certificate = std::move(parse_certificates(each->pem, each->subject).at(0));
    if (!own && X509_check_private_key(certificate.get(), secret.get()) == 1) {
      own = std::move(certificate);
    } else {
      sk_X509_push(others.get(), certificate.release());
    }
  }
  if (!own) fail(Status::invalid_value, "none of the certificates belongs to the private key");

  std::vector<std::string> signatures;
  for (const std::string_view image : images) {
    const Cms cms(CMS_sign(own.get(), secret.get(), others.get(), reader_of(image).get(),
                           CMS_BINARY | CMS_DETACHED | CMS_NOSMIMECAP));
    if (!cms)
      fail(Status::invalid_value, "cannot sign with this key ({}); use RSA or ECDSA",
           last_reason());
    signatures.push_back(written_by([&](BIO* out) { return i2d_CMS_bio(out, cms.get()) - 1; }));
  }
  return signatures;
}

std::string signer_of(std::string_view image, std::string_view signature) {
  const OwnErrors errors;
  return subject_of(SoundSignature(image, signature).signer());
}

void verify(std::string_view image, std::string_view signature, std::string_view trusted) {
  const OwnErrors errors;
  const SoundSignature sound(image, signature);
  const Owned<X509_STORE, X509_STORE_free> store(made(X509_STORE_new()));
  // What is trusted need not be a root.
  X509_STORE_set_flags(store.get(), X509_V_FLAG_PARTIAL_CHAIN);
  for (const Cert& each : parse_certificates(trusted, "those that the card trusts"))
    X509_STORE_add_cert(store.get(), each.get());
  const auto chain = sound.chain();
  const Owned<X509_STORE_CTX, X509_STORE_CTX_free> check(made(X509_STORE_CTX_new()));
  if (X509_STORE_CTX_init(check.get(), store.get(), sound.signer(), chain.get()) == 1 &&
      X509_verify_cert(check.get()) == 1) {
    return;
  }
  fail(
      Status::invalid_value,
      "is signed by {}, whom the card does not trust ({}); `softdpa card trust` adds a certificate",
      printable(subject_of(sound.signer())),
      X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get())));
}

}  // namespace softdpa::signing
