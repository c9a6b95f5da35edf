// Signatures of images. Each is a detached CMS SignedData, in DER, that carries the signer's chain
// of certificates. What fails here does so with invalid_value.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace softdpa::signing {

struct Certificate {
  std::string subject;
  std::string fingerprint;  ///< SHA-256, in hexadecimal.
  std::string pem;
};

/// One or more, from PEM or DER. `name` is for messages.
std::vector<Certificate> read_certificates(std::string_view bytes, std::string_view name);

/// `key` is PEM or DER, and one of `chain` is its certificate. OpenSSL asks for any passphrase.
std::vector<std::string> sign(const std::vector<std::string_view>& images, std::string_view key,
                              const std::vector<Certificate>& chain);

/// The subject of the signer's certificate, whoever issued that. Fails, with what follows "app
/// NAME", unless the signature is that of this image.
std::string signer_of(std::string_view image, std::string_view signature);

/// Fails likewise, and also unless the signer's chain leads to one of `trusted`, which is PEM.
void verify(std::string_view image, std::string_view signature, std::string_view trusted);

}  // namespace softdpa::signing
