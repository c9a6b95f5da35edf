// From what a host API is given to what an activation or a thread takes.
#pragma once

#include "dpa/activation.h"
#include "dpa/app.h"
#include "dpa/arguments.h"

namespace softdpa::dpa {

/// Fails as App::find and check_trailer do. Without `arguments`, the function will get
/// Job::argument.
Job make_job(const App& app, const Process& process, Role role, Stub function, Arguments arguments);

}  // namespace softdpa::dpa
