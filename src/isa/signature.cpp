#include "isa/signature.h"

#include "base/status.h"
#include "isa/container.h"

namespace softdpa::isa {
namespace {

constexpr StoredFormat signature_format{"\x89SDPASIG", 1, "signature"};

std::string padded_signature(std::string_view signature, size_t padding) {
  ContainerWriter out;
  out.text(signature);
  out.text(std::string(padding, ' '));
  return out.seal(signature_format);
}

}  // namespace

std::string write_signature(std::string_view signature) {
  const size_t size = padded_signature(signature, 0).size();
  if (size > signature_room) {
    fail(Status::too_big,
         "the signature and its certificates take {} bytes, and there is room for {}", size,
         signature_room);
  }
  return padded_signature(signature, signature_room - size);
}

std::string EmbeddedImage::signature() const {
  return room.empty() ? "" : ContainerReader(signature_format, room).text();
}

EmbeddedImage read_embedded_image(std::string_view bytes) {
  const bool intact = is_intact(bytes);
  EmbeddedImage found{intact ? read_image(bytes) : read_image(resealed(bytes)), intact,
                      whole_container(bytes)};
  const std::string_view room = bytes.substr(found.bytes.size(), signature_room);
  if (room.size() == signature_room && room.starts_with(signature_format.magic)) found.room = room;
  return found;
}

std::vector<EmbeddedImage> find_embedded_images(std::string_view file) {
  std::vector<EmbeddedImage> images;
  for (size_t at = 0; (at = file.find(image_magic, at)) != std::string_view::npos;) {
    try {
      at += images.emplace_back(read_embedded_image(file.substr(at))).bytes.size();
    } catch (const Error&) {
      if (is_intact(file.substr(at))) throw;
      ++at;  // The magic alone, or an image that is past reading.
    }
  }
  return images;
}

}  // namespace softdpa::isa
