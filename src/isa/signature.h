// An image as it lies in a host's file or memory. dpacc leaves room behind each for a signature, so
// that one can be added to an archive, a library or an executable without moving a byte.
#pragma once

#include "isa/image.h"

namespace softdpa::isa {

inline constexpr size_t signature_room = 8 * KiB;

/// What fills the room. An empty signature is none. Fails with too_big.
std::string write_signature(std::string_view signature);

/// The views are into what it was read from.
struct EmbeddedImage {
  Image image;
  bool is_intact = true;   ///< Otherwise its checksum is wrong, and it must not be run.
  std::string_view bytes;  ///< Of the image: what is signed.
  std::string_view room;   ///< Empty if the dpacc that built it left none.

  /// Empty if it has none. Fails with invalid_value if that is damaged.
  std::string signature() const;
};

/// `bytes` starts with an image. Fails as read_image() does, but not for a wrong checksum.
EmbeddedImage read_embedded_image(std::string_view bytes);

/// Like find_images(), but with those that were altered.
std::vector<EmbeddedImage> find_embedded_images(std::string_view file);

/// The one entry point of lib/softdpa/verifier.so, which is loaded only when a signature must be
/// checked, since OpenSSL would slow the start of every program. `trusted` is PEM. It leaves
/// `refusal` empty if the card accepts the image, and otherwise writes what follows "app NAME".
using Verifier = void(std::string_view image, std::string_view signature, std::string_view trusted,
                      std::string& refusal);

}  // namespace softdpa::isa
