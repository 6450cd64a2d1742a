// The graphinfo command: a subcommand for each rpc, and a flag for each field.

#include <CLI/CLI.hpp>
#include <deque>
#include <iostream>

#include "absl/strings/str_split.h"
#include "client/cli/flags.h"
#include "client/cli/output.h"
#include "client/cli/report.h"
#include "client/cpp/client.h"

namespace graphinfo {
namespace {

constexpr size_t kHelpIndent = 26;
constexpr size_t kHelpWidth = 80 - kHelpIndent;
constexpr char kArrayHelp[] =
    R"(An ARRAY is a CSV or .npy file, FILE:column,column (names, or positions from
0), - for standard input, or a literal such as "1,2;3,4". In its place,
--NAME.sample.n and --NAME.sample.distribution.* draw one as sample-points does.)";

constexpr char kGraphHelp[] =
    R"(A GRAPH is an edge list (FILE, or FILE:source,target,weight), an adjacency
matrix, Matrix Market, GraphML, or a graph in a TU folder (FOLDER:1). The nodes
are FILE or FILE:column.)";

// The flags that every subcommand has.
struct Settings {
  std::string server;
  std::optional<double> timeout;
  ReadOptions reading;
  bool json = false;
  std::string output;
  std::string format = "npy";
};

struct Command {
  const pb::MethodDescriptor* method;
  CLI::App* parser;
  std::vector<Flag> flags;
};

// Breaks lines to fit the help's second column.
std::string Wrap(const std::string& text) {
  std::string wrapped;
  for (const absl::string_view paragraph : absl::StrSplit(text, '\n')) {
    const std::string indent = wrapped.empty() ? "" : "  ";
    std::string line = indent;
    for (const absl::string_view word : absl::StrSplit(paragraph, ' ')) {
      if (line.size() + word.size() > kHelpWidth) {
        line.back() = '\n';
        wrapped += std::exchange(line, indent + indent);
      }
      absl::StrAppend(&line, word, " ");
    }
    line.back() = '\n';
    wrapped += line;
  }
  wrapped.pop_back();
  return wrapped;
}

void AddSettings(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("General");
  app.add_option("--server", settings.server,
                 Wrap("The server to call; by default GRAPHINFO_SERVER. "
                      "Without one, the work is done here."))
      ->type_name("ADDRESS");
  app.add_option("--timeout", settings.timeout, "Give up after this long.")
      ->type_name("SECONDS");
  app.add_flag_function(
      "--header,!--no-header",
      [&settings](int64_t count) { settings.reading.header = count > 0; },
      Wrap("Whether a table's first row names its columns, where that is "
           "unclear."));
  app.add_option("--encoding", settings.reading.encoding,
                 "Of text files, if not UTF-8.")
      ->type_name("NAME");
  app.add_flag("--drop-missing", settings.reading.drop_missing,
               "Leave out the rows that have a missing value.");
  app.add_flag("--json", settings.json, "Print the response as JSON.");
  app.add_option("--output", settings.output,
                 Wrap("Write each array to DIR/FIELD.npy, and what python -m "
                      "graphinfo.plot needs to DIR/run.json."))
      ->type_name("DIR");
  app.add_option("--format", settings.format, "Of those files.")
      ->type_name("")
      ->check(CLI::IsMember({"npy", "csv"}));
}

void AddFlag(CLI::App& parser, Flag& flag) {
  const std::string help = flag.listed ? Wrap(flag.help) : "";
  CLI::Option* option =
      flag.is_switch()
          ? parser.add_flag_function(
                absl::StrCat("--", flag.name, ",!--no-", flag.name),
                [&flag](int64_t count) {
                  flag.value = count > 0 ? "true" : "false";
                },
                help)
          : parser
                .add_option_function<std::string>(
                    "--" + flag.name,
                    [&flag](const std::string& text) { flag.value = text; },
                    help)
                ->type_name(flag.value_name);
  if (!flag.listed) option->group("");
}

// CLI11 would show a negated flag as --no-header{false}.
class HelpFormatter : public CLI::Formatter {
  std::string make_option_name(const CLI::Option* option,
                               bool positional) const override {
    const std::vector<std::string>& negations = option->get_fnames();
    if (negations.empty())
      return CLI::Formatter::make_option_name(option, positional);
    return "--[no-]" + option->get_lnames()[0];
  }
};

absl::Status Execute(const Command& command, const Settings& settings) {
  CallOptions options;
  if (settings.timeout) {
    if (!(*settings.timeout > 0)) return Invalid("--timeout: must be above 0");
    options.timeout = absl::Seconds(*settings.timeout);
  }
  const auto request = NewMessage(command.method->input_type());
  ASSIGN_OR_RETURN(const std::vector<std::string> inputs,
                   FillRequest(command.flags, settings.reading, *request));
  for (const std::string& input : inputs)
    (settings.json ? std::cerr : std::cout) << input << std::endl;
  // Before the work, so that none is lost to a folder that cannot be made.
  if (std::error_code error; !settings.output.empty()) {
    std::filesystem::create_directories(settings.output, error);
    if (error)
      return Invalid("--output: cannot create ", settings.output, ": ",
                     error.message());
  }

  // The call may take the request's arrays away.
  ASSIGN_OR_RETURN(const std::string asked, settings.output.empty()
                                                ? std::string()
                                                : RequestJson(*request));
  const auto client = settings.server.empty()
                          ? Client::Embedded()
                          : Client::Connect(settings.server);
  const auto response = NewMessage(command.method->output_type());
  const absl::Status status = client->Call(*request, *response, options);
  if (absl::IsDeadlineExceeded(status) && settings.timeout) {
    return absl::DeadlineExceededError(absl::StrCat(
        "gave up after the --timeout of ", *settings.timeout, " s"));
  }
  RETURN_IF_ERROR(status);

  for (const std::string& warning : WarningsOf(*response))
    std::cerr << "warning: " << warning << '\n';
  const std::string report = '\n' + Report(*response);
  if (!settings.output.empty()) {
    RETURN_IF_ERROR(SaveArrays(
        *response, settings.output,
        settings.format == "csv" ? ArrayFormat::kCsv : ArrayFormat::kNpy));
    RETURN_IF_ERROR(
        SaveRun(*command.method, asked, *response, settings.output));
  }
  ASSIGN_OR_RETURN(const std::string text,
                   settings.json ? Json(*response) : report);
  std::cout << text << std::flush;
  return std::cout ? absl::OkStatus()
                   : absl::UnavailableError("cannot write to standard output");
}

int Main(int argc, char** argv) {
  Settings settings;
  if (const char* server = std::getenv("GRAPHINFO_SERVER"))
    settings.server = server;
  CLI::App app("Measures information with graphs.", "graphinfo");
  app.formatter(std::make_shared<HelpFormatter>());
  app.get_formatter()->column_width(kHelpIndent);
  app.set_version_flag("--version", "graphinfo " + std::string(Version()));
  app.require_subcommand(0, 1);

  std::deque<Command> commands;
  for (int i = 0; i < EstimatorsService().method_count(); ++i) {
    const pb::MethodDescriptor* method = EstimatorsService().method(i);
    CLI::App* parser =
        app.add_subcommand(KebabCase(method->name()), Wrap(CommentOn(*method)));
    Command& command = commands.emplace_back(Command{method, parser, {}});
    // Adding every command's flags would take longer than a small call.
    parser->preparse_callback([&command, &settings](size_t) {
      command.flags = FlagsOf(*command.method->input_type());
      for (Flag& flag : command.flags) AddFlag(*command.parser, flag);
      AddSettings(*command.parser, settings);
    });
    parser->footer(method->input_type()->FindFieldByName("graph") != nullptr
                       ? kGraphHelp
                       : kArrayHelp);
  }
  AddSettings(app, settings);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  for (const Command& command : commands) {
    if (!command.parser->parsed()) continue;
    const absl::Status status = Execute(command, settings);
    if (status.ok()) return 0;
    std::cerr << "graphinfo: " << status.message() << '\n';
    return absl::IsInvalidArgument(status) ? 2 : 1;
  }
  std::cerr << app.help();
  return 2;
}

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) { return graphinfo::Main(argc, argv); }
