#include "algorithms.h"
#include "commands.h"
#include "output.h"

namespace softdpa::pcc_tool {

int sim_command(const Options& options, Console& console) {
  check_outputs(options);
  const fabric::Value document = compose(base_document(options.scenario), options.assignments);
  const fabric::Scenario scenario = fabric::read_scenario(document);
  const std::vector<fabric::Algorithm> algorithms = load_algorithms(options);
  fabric::check_parameters(scenario, algorithms, console.silent_audience());

  std::vector<fabric::Results> runs;
  runs.reserve(algorithms.size());
  for (const fabric::Algorithm& algorithm : algorithms) {
    runs.push_back(simulate(scenario, algorithm, console.audience(algorithm.name, options.traces)));
  }
  console.clear_progress();

  const fabric::Topology& topology = scenario.topology;
  if (options.json) {
    write_output("-", as_json(runs, topology));
  } else if (options.html != "-" && options.csv != "-" && options.series_csv != "-") {
    write_output("-", as_text(runs, topology));
  }
  if (!options.csv.empty()) write_output(options.csv, flows_as_csv(runs, topology));
  if (!options.series_csv.empty()) write_output(options.series_csv, series_as_csv(runs));
  if (!options.html.empty()) write_output(options.html, as_html(runs, scenario, document));
  return console.status();
}

}  // namespace softdpa::pcc_tool
