#include "isa/signature.h"
#include "signing/signing.h"

extern "C" softdpa::isa::Verifier softdpa_verify_image;

void softdpa_verify_image(std::string_view image, std::string_view signature,
                          std::string_view trusted, std::string& refusal) {
  try {
    softdpa::signing::verify(image, signature, trusted);
  } catch (const std::exception& error) {
    refusal = error.what();
  }
}
