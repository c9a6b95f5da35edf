// Runs are numbered, and each process takes every nth. A run's row depends only on its number, so
// the table is the same however the work was shared out.
#include "algorithms.h"
#include "cluster.h"
#include "commands.h"
#include "grid.h"
#include "output.h"
#include "workers.h"

namespace softdpa::pcc_tool {
namespace {

class Sweep {
 public:
  Sweep(const Options& options, Console& console)
      : options_(options),
        console_(console),
        grid_(options),
        document_(base_document(options.scenario)),
        algorithms_(load_algorithms(options)) {}

  u64 size() const { return grid_.size() * algorithms_.size(); }

  /// Finds the mistakes of the whole grid before any of it runs.
  void check() const {
    for (u64 point = 0; point < grid_.size(); point += grid_.seeds()) {
      check_parameters(scenario_at(point), algorithms_, console_.silent_audience());
    }
  }

  Outcome run(u64 number) const {
    Json row;
    try {
      const fabric::Results results = simulate(scenario_at(number % grid_.size()),
                                               algorithm_of(number), console_.silent_audience());
      row = figures_of(results);
      row["wall_seconds"] = rounded(results.wall_seconds);
    } catch (const Error& error) {
      row["error"] = error.what();
    }
    const bool failed = row.contains("error") && console_.status() == 0;
    return {failed ? failure_status : console_.status(), dump(row)};
  }

  /// A run that failed has the same columns, and an error in place of its figures.
  Json row_of(u64 number, const Outcome& outcome) const {
    Json row = {{"run", number}, {"algorithm", algorithm_of(number).name}};
    const std::vector<Assignment> point = grid_.at(number % grid_.size());
    for (size_t i = 0; i < point.size(); ++i) {
      const Json number_given = Json::parse(point[i].value, nullptr, false);
      row[grid_.axes()[i].name] = number_given.is_number() ? number_given : Json(point[i].value);
    }
    const Json columns = figures_of({});
    for (const auto& column : columns.items()) row.emplace(column.key(), nullptr);
    for (const char* last : {"wall_seconds", "error"}) row[last] = nullptr;
    const Json figures = Json::parse(outcome.out, nullptr, false);
    row.update(figures.is_object()
                   ? figures
                   : Json{{"error", fmt::format("the run ended with status {}", outcome.status)}});
    return row;
  }

 private:
  const fabric::Algorithm& algorithm_of(u64 number) const {
    return algorithms_[number / grid_.size()];
  }

  fabric::Scenario scenario_at(u64 point) const {
    std::vector<Assignment> assignments = options_.assignments;
    for (Assignment& given : grid_.at(point)) {
      // --set is applied after options, and would hide an axis that is the option for its key.
      if (const ScenarioFlag* flag = find_flag(given.key)) {
        const std::string key = (flag->kind.empty() ? "" : "traffic.") + std::string(flag->path);
        std::erase_if(assignments, [&](const Assignment& other) { return other.key == key; });
      }
      assignments.push_back(std::move(given));
    }
    return fabric::read_scenario(compose(document_, std::move(assignments)));
  }

  const Options& options_;
  Console& console_;
  const Grid grid_;
  const fabric::Value document_;
  const std::vector<fabric::Algorithm> algorithms_;
};

void write_rows(const Options& options, const Json& rows) {
  if (options.json) write_output("-", dump({{"version", output_version}, {"runs", rows}}) + "\n");
  if (options.json && options.csv.empty()) return;
  std::string table;
  for (const Json& row : rows) add_csv_row(table, row);
  write_output(options.csv.empty() ? "-" : options.csv, table);
}

}  // namespace

int sweep_command(const Options& options, Console& console) {
  const Cluster cluster;
  const bool leads = cluster.rank() == 0;
  const Sweep sweep(options, console);
  if (leads) {
    check_outputs(options);
    sweep.check();
  }

  const u64 own = (sweep.size() + cluster.size() - 1 - cluster.rank()) / cluster.size();
  const auto number_of = [&](u64 n) { return n * cluster.size() + cluster.rank(); };
  Json ended = Json::array();
  run_in_children(
      own, options.jobs != 0 ? options.jobs : cluster.cpus(),
      [&](u64 n) { return sweep.run(number_of(n)); },
      [&](u64 n, const Outcome& outcome) {
        ended.push_back({outcome.status, sweep.row_of(number_of(n), outcome)});
        if (!leads || !console.progress_is_due()) return;
        console.show_progress(fmt::format("{} runs", sweep.size()),
                              static_cast<double>(ended.size()) / own);
      });
  console.clear_progress();

  int status = 0;
  Json rows = Json::array();
  for (const std::string& text : cluster.gather(dump(ended))) {
    for (const Json& entry : Json::parse(text)) {
      const Json& row = rows[entry[1]["run"].get<size_t>()] = entry[1];
      status = std::max(status, std::min(entry[0].get<int>(), failure_status));
      if (row["error"].is_null()) continue;
      fmt::print(stderr, "softdpa: run {}: {}\n", dump(row["run"]),
                 row["error"].get<std::string>());
    }
  }
  if (leads) write_rows(options, rows);
  return status;
}

}  // namespace softdpa::pcc_tool
