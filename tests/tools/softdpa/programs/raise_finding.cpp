// Acts out its arguments: "error", "warning" and "note" each raise a finding; "figure" adds to the
// summary; "fork" goes on in a
// child that then exits; "hang" waits for ever, and raises a warning at the timeout.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "base/survey.h"
#include "base/watch.h"
#include "runtime/environment.h"

int main(int argc, char** argv) {
  using namespace softdpa;
  for (const std::string_view word : std::span(argv + 1, argc - 1)) {
    if (word == "error") runtime::findings().raise({Rule::bad_free, "planted"});
    if (word == "warning") runtime::findings().raise({Rule::thread_limit, "planted"});
    if (word == "note") runtime::findings().raise({Rule::lifecycle, "planted"});
    if (word == "figure") runtime::findings().count("frames dropped", 2);
    if (word == "fork" && fork() != 0) return wait(nullptr) > 0 ? 0 : 1;
    if (word != "hang") continue;
    const Watch watch([](Survey& survey) {
      if (survey.is_impatient()) survey.raise({Rule::launch_never_ready, "stuck"});
    });
    std::puts("left in the buffer");
    for (;;) pause();
  }
}
