#include "dpa/jobs.h"

namespace softdpa::dpa {

Job make_job(const App& app, const Process& process, Role role, Stub function,
             Arguments arguments) {
  FindingSink& findings = process.machine().environment.findings;
  const size_t index =
      app.find(function, role == Role::rpc ? isa::FunctionKind::rpc : isa::FunctionKind::global,
               findings, process.words());
  Job job{
      .role = role, .function = &process.program().function(index), .origin = current_host_call()};
  if (arguments.list != nullptr)
    job.arguments = std::make_shared<std::vector<u8>>(app.pack(index, arguments.list));
  if (arguments.has_trailer) check_trailer(arguments.list, app.image().functions[index], findings);
  return job;
}

}  // namespace softdpa::dpa
