// The commands. Each prints its answer, or fails with what to tell the user.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace softdpa::admin {

struct Request {
  void (*command)(const Request&) = nullptr;
  int status = 0;  ///< With no command: help or a mistake has been printed.

  bool json = false;
  std::vector<std::string> words;
  std::string file;
  std::string output;
  std::string key;
  std::string certificates;
  std::optional<std::string> name;  ///< Of an app or a group.
  std::optional<unsigned> id;       ///< Of a group or a partition.
  std::string device = "mlx5_0";
  std::string eus;
  std::string functions;
  unsigned group_limit = 0;
};

Request parse_softdpa(int argc, char** argv);
Request parse_dpaeumgmt(int argc, char** argv);

void show_card(const Request& request);
void set_card(const Request& request);
void reset_card(const Request& request);
void trust(const Request& request);
void distrust(const Request& request);

void sign(const Request& request);
void inspect(const Request& request);
void doctor(const Request& request);

void show_group_limits(const Request& request);
void create_group(const Request& request);
void destroy_group(const Request& request);
void query_groups(const Request& request);
void apply_groups(const Request& request);

void show_partition_limits(const Request& request);
void create_partition(const Request& request);
void destroy_partition(const Request& request);
void query_partitions(const Request& request);

}  // namespace softdpa::admin
