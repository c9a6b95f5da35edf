#pragma once

#include "doca/argp/parser.h"

namespace softdpa::runtime {

/// Fails with bad_state if there is a parser already. `name` may be null.
void create_argp(const char* name, void* config);

/// Both fail with bad_state if there is none. A caller's copy keeps it alive, since a callback may
/// destroy it in the middle of parsing.
std::shared_ptr<doca::argp::Parser> argp();
void destroy_argp();

}  // namespace softdpa::runtime
