#include "runtime/argp.h"

#include <cerrno>

#include "runtime/card.h"
#include "runtime/devices.h"
#include "runtime/logging.h"

namespace softdpa::runtime {
namespace {

std::shared_ptr<doca::argp::Parser>& current_parser() {
  static auto* const parser = new std::shared_ptr<doca::argp::Parser>;
  return *parser;
}

}  // namespace

void create_argp(const char* name, void* config) {
  if (current_parser()) fail(Status::bad_state, "it was called before, with no doca_argp_destroy");
  current_parser() = std::make_unique<doca::argp::Parser>(
      name != nullptr ? name : program_invocation_short_name, config, logging(),
      doca::argp::DeviceSource{card, devices(), representors()});
}

std::shared_ptr<doca::argp::Parser> argp() {
  if (!current_parser()) fail(Status::bad_state, "doca_argp_init must come first");
  return current_parser();
}

void destroy_argp() {
  argp();
  current_parser().reset();
}

}  // namespace softdpa::runtime
