// The graphinfo command: a subcommand for each rpc, and a flag for each field.

#include <CLI/CLI.hpp>

#include <functional>
#include <iostream>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands.h"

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
are FILE or FILE:column. In its place, --NAME.sample.n and --NAME.sample.model.*
draw one as sample-graph does.)";

constexpr char kGraphsHelp[] =
    R"(GRAPHS are a folder of graph files, FILE,FILE, or a TU folder: all of it,
FOLDER:1..50 or FOLDER:label=1. --model1.* are the same flags as --model0.*.)";

constexpr char kSweepHelp[] =
    R"(graphinfo sweep entropy --x wine.csv --vary k=1,2,5 --repeats 10

The sweep is a job, kept in the state folder or on the --server. Ctrl-C cancels
it.)";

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

// Without `files`, for a command that reads and writes none.
void AddSettings(CLI::App& app, Settings& settings, bool files = true) {
  app.option_defaults()->group("General");
  app.add_option("--server", settings.server,
                 Wrap("The server to call, or its connection file; by default "
                      "GRAPHINFO_SERVER. "
                      "Without one, the work is done here."))
      ->type_name("ADDRESS");
  app.add_option("--timeout", settings.timeout, "Give up after this long.")
      ->type_name("SECONDS");
  app.add_flag("--json", settings.json, "Print the response as JSON.");
  if (!files) return;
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

  app.add_option("--output", settings.output,
                 Wrap("Write each array to DIR/FIELD.npy, and what python -m "
                      "graphinfo.plot needs to DIR/run.json. A sweep writes "
                      "results.csv and summary.csv."))
      ->type_name("DIR");
  app.add_option("--format", settings.format, "Of those files.")
      ->type_name("")
      ->check(CLI::IsMember({"npy", "csv"}));
}

void AddFlag(CLI::App& parser, Flag& flag, bool explained) {
  const std::string help = explained && flag.listed ? Wrap(flag.Help()) : "";
  std::string names = absl::StrCat("--", flag.name);
  if (absl::StrContains(flag.name, ".sample."))
    absl::StrAppend(&names, ",--",
                    absl::StrReplaceAll(flag.name, {{".sample.", "."}}));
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
                    names,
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

void AddJobFlags(CLI::App& parser, JobSettings& job) {
  parser.option_defaults()->group(job.sweep ? "Sweep" : "Job");
  if (job.sweep) {
    parser
        .add_option("--vary", job.vary,
                    Wrap("A field and its values, as in k=1,2,5 or k=1..9; "
                         "give it once for each axis. Split values with ; if "
                         "they hold commas. a,b=... gives two fields each "
                         "value. x.n is short for x.sample.n."))
        ->type_name("SPEC");
    parser
        .add_option("--repeats", job.repeats,
                    "Runs of each point, with seed, seed + 1 and so on.")
        ->type_name("INTEGER");
    parser.add_flag("--zip", job.zip,
                    Wrap("Point i takes value i of each axis, in place of all "
                         "combinations."));
    parser.add_flag("--keep-arrays", job.keep_arrays,
                    "Store the arrays of each response too.");
  }
  CLI::Option* detach = parser.add_flag(
      "--detach", job.detach, "Submit a job, print its id and return.");
  for (CLI::Option* option :
       {parser.add_option("--name", job.name, "The job's name, for people."),
        parser.add_option("--request-id", job.request_id,
                          "Submitting again with this makes no second job.")}) {
    if (!job.sweep) option->needs(detach);
  }
}

class CommandLine {
 public:
  // Reading the schema's comments takes longer than a small call, so only one
  // that is `explained` has them, and can give help.
  explicit CommandLine(bool explained) : explained_(explained) {
    if (const char* server = std::getenv("GRAPHINFO_SERVER"))
      settings_.server = server;
    app_.formatter(std::make_shared<HelpFormatter>());
    app_.get_formatter()->column_width(kHelpIndent);
    app_.set_version_flag("--version", "graphinfo " + std::string(Version()));
    app_.require_subcommand(0, 1);

    AddMethods(app_);
    CLI::App* sweep =
        AddGroup("sweep", "Runs a method over many values of its fields.");
    sweep->footer(kSweepHelp)->preparse_callback([this, sweep](size_t) {
      job_.sweep = true;
      AddMethods(*sweep);
    });
    AddGroup("jobs", "Follows and manages jobs and sweeps.");
    AddGroup("datasets", "Manages the arrays that a server holds.");
    for (const JobCommand& command : JobCommands()) AddJobCommand(command);
    AddSettings(app_, settings_);
  }

  // The exit code. Nothing if help is needed, and it cannot give any.
  std::optional<int> Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (!explained_ && error.get_name() == "CallForHelp") return std::nullopt;
      return app_.exit(error) == 0 ? 0 : 2;
    }
    if (!action_) {
      if (!explained_) return std::nullopt;
      std::cerr << app_.help();
      return 2;
    }
    const absl::Status status = action_();
    if (status.ok()) return 0;
    std::cerr << "graphinfo: " << status.message() << '\n';
    return absl::IsInvalidArgument(status) ? 2 : 1;
  }

 private:
  CLI::App* AddGroup(const char* name, const char* help) {
    return app_.add_subcommand(name, help)->group("Jobs");
  }

  // Adding every command's flags would take longer than a small call, so each
  // gets them when it is chosen.
  void AddMethods(CLI::App& parent) {
    for (int i = 0; i < EstimatorsService().method_count(); ++i) {
      const pb::MethodDescriptor* method = EstimatorsService().method(i);
      CLI::App* parser =
          parent.add_subcommand(KebabCase(method->name()),
                                explained_ ? Wrap(CommentOn(*method)) : "");
      parser->group("Methods");
      std::string footer = kArrayHelp;
      if (method->input_type()->FindFieldByName("graph") != nullptr)
        absl::StrAppend(&footer, "\n\n", kGraphHelp);
      if (method->input_type()->FindFieldByName("graphs0") != nullptr)
        absl::StrAppend(&footer, "\n\n", kGraphsHelp);
      parser->footer(footer);
      parser->preparse_callback([this, method, parser](size_t) {
        flags_ = FlagsOf(*method->input_type());
        for (Flag& flag : flags_) AddFlag(*parser, flag, explained_);
        AddJobFlags(*parser, job_);
        AddSettings(*parser, settings_);
        action_ = [this, method] {
          return job_.sweep || job_.detach
                     ? SubmitMethod(*method, flags_, settings_, job_)
                     : CallMethod(*method, flags_, settings_);
        };
      });
    }
  }

  void AddJobCommand(const JobCommand& command) {
    CLI::App* parser = app_.get_subcommand(command.group)
                           ->add_subcommand(command.name, command.help);
    parser->group("Commands")
        ->preparse_callback([this, command, parser](size_t) {
          const std::string name = command.name;
          if (name != "list")
            parser->add_option("id", job_.id)->type_name("")->required();
          if (name == "results") {
            parser->add_flag("--summary", job_.summary,
                             "Means over repeats, with 95% intervals.");
            parser->add_flag("--timings", job_.timings,
                             "Add the column compute_seconds.");
            parser
                ->add_option("--row", job_.row,
                             Wrap("The whole response of this row, counting "
                                  "from 0, as a plain call shows it."))
                ->type_name("INTEGER")
                ->excludes("--summary");
          }
          AddSettings(*parser, settings_, name == "results");
          action_ = [this, command] {
            return Execute(command, settings_, job_);
          };
        });
  }

  bool explained_;
  CLI::App app_{"Measures information with graphs.", "graphinfo"};
  Settings settings_;
  JobSettings job_;
  std::vector<Flag> flags_;
  std::function<absl::Status()> action_;
};

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) {
  using graphinfo::CommandLine;
  if (const std::optional<int> code = CommandLine(false).Run(argc, argv))
    return *code;
  return CommandLine(true).Run(argc, argv).value_or(2);
}
