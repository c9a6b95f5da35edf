#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <climits>

#include "base/text.h"
#include "base/version.h"
#include "commands.h"

namespace softdpa::admin {
namespace {

constexpr int usage_status = 2;

class Parser {
 public:
  Parser(const std::string& name, const std::string& help) : app(help, name) {
    app.require_subcommand(1);
  }

  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& help,
                void (*command)(const Request&)) {
    // A subcommand's callback runs before its parent's.
    return *parent.add_subcommand(name, help)->callback([this, command] {
      if (request.command == nullptr) request.command = command;
    });
  }

  CLI::App& with_json(CLI::App& command) {
    command.add_flag("--json", request.json, "Print one JSON object");
    return command;
  }

  Request parse(int argc, char** argv) {
    try {
      app.parse(argc, argv);
      return request;
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) std::cerr << app.get_name() << ": ";
      return {.status = app.exit(error) == 0 ? 0 : usage_status};
    }
  }

  CLI::App app;
  Request request;
};

/// CLI11 would read 010 as 8, and an empty word as no number at all.
template <class Number>
CLI::Option* add_number(CLI::App& command, const std::string& names, Number& target,
                        const std::string& help) {
  const auto read = [&target, names](const std::string& word) {
    const std::optional<u64> number = parse_size(word);
    if (!number || *number > UINT_MAX)
      throw CLI::ValidationError(names, fmt::format("'{}' is not a number", printable(word)));
    target = static_cast<unsigned>(*number);
  };
  return command.add_option_function<std::string>(names, read, help)->type_name("N");
}

void describe_card_commands(Parser& parser) {
  Request& request = parser.request;
  CLI::App& card = parser.with_json(
      parser.add(parser.app, "card", "Show or change what the card keeps between runs", show_card));
  card.require_subcommand(0, 1);
  parser.with_json(parser.add(card, "show", "Show all of it (the default)", show_card));
  parser.add(card, "set", "Change it at once; an empty value is the default", set_card)
      .footer(
          "Keys:\n"
          "  model       bf3, cx7, cx8, or bf2, which has no DPA\n"
          "  firmware    A version such as 32.48.1000\n"
          "  partitions  optional, or required: a host's function has no EUs without one\n"
          "  Any of mlxconfig's, such as DPA_AUTHENTICATION")
      ->add_option("KEY=VALUE", request.words, "The changes")
      ->required();
  parser.add(card, "reset", "Go back to the defaults in everything", reset_card);
  parser.add(card, "trust", "Accept the apps that these certificates vouch for", trust)
      .add_option("FILE", request.file, "The certificates, as PEM or DER")
      ->required();
  parser.add(card, "distrust", "Take a certificate out again", distrust)
      .add_option("FINGERPRINT", request.name, "Its fingerprint, or the start of that")
      ->required();
}

void describe_file_commands(Parser& parser) {
  Request& request = parser.request;
  CLI::App& signer = parser.add(
      parser.app, "sign", "Sign the apps in a file, for a card with DPA_AUTHENTICATION", sign);
  signer.add_option("FILE,-e,--host_elf", request.file, "An archive, library or program")
      ->required();
  signer.add_option("-p,--key,--private_key", request.key, "The private key, RSA or ECDSA")
      ->required();
  signer
      .add_option("-c,--cert,--cert_chain", request.certificates,
                  "Its certificate, with any up to the one that the card trusts")
      ->required();
  signer
      .add_option("-o,--output,--output_file", request.output,
                  "Where the signed file goes; by default it replaces FILE")
      ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; });
  signer.add_option("--app-name", request.name, "Only this app");

  CLI::App& inspector = parser.with_json(parser.add(
      parser.app, "inspect", "List a file's apps, kernels, signatures and stack needs", inspect));
  inspector.add_option("FILE", request.file, "An archive, library or program")->required();
  inspector.add_option("--app-name", request.name, "Only this app; a misspelling is explained");
}

CLI::App& add_eu_command(Parser& parser, CLI::App& object, const std::string& name,
                         const std::string& help, void (*command)(const Request&)) {
  CLI::App& added = parser.add(object, name, help, command);
  added.add_option("-d,--dpa_device", parser.request.device, "The device; mlx5_0 by default");
  return name == "destroy" ? added : parser.with_json(added);
}

void describe_group_commands(Parser& parser) {
  Request& request = parser.request;
  CLI::App& group = *parser.app.add_subcommand("eu_group", "The groups in a device's partition");
  group.require_subcommand(1);
  add_eu_command(parser, group, "info", "Show the limits", show_group_limits);
  CLI::App& create = add_eu_command(parser, group, "create", "Make a group", create_group);
  create.add_option("-n,--name_group", request.name, "Its name");
  create.add_option("-r,--range_eus", request.eus, "Its EUs, such as 6-8,16")->required();
  for (CLI::App* const command :
       {&add_eu_command(parser, group, "destroy", "Remove a group", destroy_group),
        &add_eu_command(parser, group, "query", "Show one group, or all", query_groups)}) {
    add_number(*command, "-g,--id_group", request.id, "The group's ID")
        ->excludes(command->add_option("-n,--name_group", request.name, "Or its name"));
  }
  add_eu_command(parser, group, "apply", "Replace all groups by those of a file", apply_groups)
      .add_option("-f,--file_groups", request.file,
                  R"(JSON such as {"eu_groups": [{"name": "rx", "range": "2-10"}]})")
      ->required();
}

void describe_partition_commands(Parser& parser) {
  Request& request = parser.request;
  CLI::App& partition = *parser.app.add_subcommand("partition", "The card's partitions");
  partition.require_subcommand(1);
  add_eu_command(parser, partition, "info", "Show the limits", show_partition_limits);
  CLI::App& create =
      add_eu_command(parser, partition, "create", "Make a partition", create_partition);
  create
      .add_option("-v,--vhca_list", request.functions,
                  "Its functions, by the vHCA IDs that `softdpa card` shows")
      ->required();
  create.add_option("-r,--range_eus", request.eus, "Its EUs, such as 10-20")->required();
  add_number(create, "-m,--max_num_eu_group", request.group_limit,
             "How many groups it can have; 0 by default");
  CLI::App& destroy = add_eu_command(parser, partition, "destroy",
                                     "Remove a partition, with its groups", destroy_partition);
  add_number(destroy, "-p,--id_partition", request.id, "The partition's ID")->required();
  CLI::App& query =
      add_eu_command(parser, partition, "query", "Show one partition, or all", query_partitions);
  add_number(query, "-p,--id_partition", request.id, "The partition's ID");
}

void print_version(const Request&) {
  fmt::print("dpaeumgmt (softdpa {}, DOCA {})\n", version(), doca_api_version());
}

}  // namespace

Request parse_softdpa(int argc, char** argv) {
  Parser parser("softdpa", "The commands that softdpa hands over to this program.");
  describe_card_commands(parser);
  describe_file_commands(parser);
  parser.with_json(
      parser.add(parser.app, "doctor", "Check the installation, and say how to mend it", doctor));
  return parser.parse(argc, argv);
}

Request parse_dpaeumgmt(int argc, char** argv) {
  Parser parser("dpaeumgmt", "Divides the DPA's execution units into partitions and groups.");
  describe_group_commands(parser);
  describe_partition_commands(parser);
  parser.add(parser.app, "version", "Print the version", print_version);
  parser.app.add_subcommand("help", "Describe every command");
  if (argc != 2 || std::string_view(argv[1]) != "help") return parser.parse(argc, argv);
  for (const char* const object : {"eu_group", "partition"}) {
    std::cout << parser.app.get_subcommand(object)->help("dpaeumgmt", CLI::AppFormatMode::All);
  }
  return {};
}

}  // namespace softdpa::admin
