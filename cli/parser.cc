// The one file that includes CLI11, which splits the command line and lays out the help. Values
// stay text until a command asks for them.
#include "cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/config_file.h"
#include "common/text.h"
#include "common/version.h"
#include "os/files.h"

namespace hailstone::cli {
namespace {

using Source = Arguments::Source;
// A command's name ("" for the top) and an option's name give its value.
using Configuration = std::map<std::pair<std::string, std::string>, std::string>;

constexpr char kProgramSummary[] =
    "Hailstone searches for Collatz delay records, on one GPU or on a fleet of them.";
constexpr char kProgramFooter[] =
    "Examples:\n"
    "  hailstone search --to 1e11\n"
    "  hailstone check 27\n"
    "  hailstone serve\n\n"
    "Numbers are exact: 1e12, 46.5e18, 2^64+2^40, 1,000,000. Every command has --help.";

// Lists options as "--name VALUE  help", without CLI11's notes on types and counts.
class HelpLayout : public CLI::Formatter {
 public:
  HelpLayout() {
    column_width(28);
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string value = option->get_type_name();
    return value.empty() ? "" : " " + value;
  }
};

void DeclareOption(CLI::App& app, const Option& option) {
  std::vector<std::string> notes;
  if (!option.choices.empty()) notes.push_back(absl::StrJoin(option.choices, "|"));
  if (option.required) notes.emplace_back("required");
  if (!option.default_value.empty()) notes.push_back("default: " + option.default_value);
  if (!option.environment.empty()) notes.push_back("or $" + option.environment);
  std::string help = option.help;
  if (!notes.empty()) absl::StrAppend(&help, " [", absl::StrJoin(notes, "; "), "]");
  if (option.value_name.empty()) {
    app.add_flag(option.name)->description(help)->disable_flag_override();
  } else {
    app.add_option(option.name)->description(help)->type_name(option.value_name)->take_last();
  }
}

std::string Wrapped(const std::string& paragraph) {
  constexpr size_t kHelpWidth = 80;
  std::string text = absl::StrReplaceAll(paragraph, {{"\n", " "}});
  for (size_t start = 0; text.size() - start > kHelpWidth;) {
    const size_t space = text.rfind(' ', start + kHelpWidth);
    if (space == std::string::npos || space < start) break;
    text[space] = '\n';
    start = space + 1;
  }
  return text;
}

std::string HelpFooter(const Command& command) {
  std::string footer;
  if (!command.details.empty()) absl::StrAppend(&footer, Wrapped(command.details), "\n\n");
  if (!command.extra_formats.empty()) {
    absl::StrAppend(&footer, "--format also takes ", absl::StrJoin(command.extra_formats, ", "),
                    ".\n\n");
  }
  footer += "Examples:\n";
  for (const std::string& example : command.examples) footer += "  hailstone " + example + "\n";
  return footer + "\n`hailstone --help` lists the options that all commands share, such as --data.";
}

CLI::App* DeclareCommand(CLI::App& root, const Command& command) {
  const size_t space = command.name.find(' ');
  CLI::App* parent =
      space == std::string::npos ? &root : root.get_subcommand(command.name.substr(0, space));
  CLI::App* app = parent->add_subcommand(command.name.substr(space + 1), command.summary);
  app->footer(HelpFooter(command));
  for (const Option& option : command.options) DeclareOption(*app, option);
  for (const Positional& positional : command.positionals) {
    CLI::Option* declared = app->add_option(positional.name)->description(positional.help);
    declared->required(positional.required);
    if (positional.repeated) declared->expected(1, -1)->allow_extra_args()->take_all();
  }
  return app;
}

// A setting above the first section goes to every command that has the option.
absl::Status CheckSetting(const std::vector<Command>& commands, const Setting& setting) {
  for (const Command& command : commands) {
    if (!command.run || !(setting.command.empty() || setting.command == command.name)) continue;
    for (const Option& option : GlobalOptions() + command.options) {
      if (option.name != "--" + setting.name || option.name == "--config") continue;
      // Joined by commas, [100, 200] would pass for one number.
      if (!setting.is_array || option.name == "--device" || option.value_name.ends_with(",...")) {
        return absl::OkStatus();
      }
      return absl::InvalidArgumentError(Quoted(setting.Key()) + " takes one value, not an array");
    }
  }
  return absl::InvalidArgumentError(absl::StrCat("unknown setting ", Quoted(setting.Key()),
                                                 absl::EqualsIgnoreCase(setting.command, "default")
                                                     ? ": put it above the first section"
                                                     : ""));
}

absl::StatusOr<Configuration> ReadConfiguration(const std::vector<Command>& commands,
                                                const Arguments& arguments) {
  std::filesystem::path path = arguments.Text("--config");
  if (path.empty()) {
    const std::filesystem::path folder = XdgFolder("XDG_CONFIG_HOME", ".config");
    path = folder / "config.toml";
    std::error_code ignored;
    if (folder.empty() || !std::filesystem::exists(path, ignored)) return Configuration{};
  }
  ASSIGN_OR_RETURN(const std::string text, arguments.Named("--config", os::ReadFile(path)));
  const auto refuse = [&path](const auto&... why) {
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ": ", why...));
  };
  const absl::StatusOr<std::vector<Setting>> settings = ParseConfigFile(text);
  if (!settings.ok()) return refuse(settings.status().message());

  Configuration configuration;
  for (const Setting& setting : *settings) {
    if (const absl::Status known = CheckSetting(commands, setting); !known.ok()) {
      return refuse("line ", setting.line, ": ", known.message());
    }
    std::string value = setting.text;
    // No shell has seen it.
    if (value.starts_with("~/")) value.replace(0, 1, EnvironmentVariable("HOME"));
    if (!configuration.emplace(std::pair(setting.command, "--" + setting.name), value).second) {
      return refuse("line ", setting.line, ": ", Quoted(setting.Key()), " is set twice");
    }
  }
  return configuration;
}

void TakeGiven(const CLI::App& app, const std::vector<Option>& options, Arguments& arguments) {
  for (const Option& option : options) {
    const std::string inherited = EnvironmentVariable(option.environment);
    if (app.count(option.name) > 0) {
      arguments.Set(option.name, app.get_option(option.name)->results(), Source::kCommandLine);
    } else if (!inherited.empty()) {
      arguments.Set(option.name, {inherited}, Source::kEnvironment);
    } else if (!option.default_value.empty()) {
      arguments.Set(option.name, {option.default_value}, Source::kDefault);
    }
  }
}

absl::Status TakeConfigured(const Configuration& configuration, const Command& command,
                            const Option& option, Arguments& arguments) {
  auto found = configuration.find({command.name, option.name});
  if (found == configuration.end()) found = configuration.find({"", option.name});
  if (found == configuration.end() || arguments.Has(option.name)) return absl::OkStatus();
  const bool is_flag = option.value_name.empty();
  if (is_flag && found->second == "false") return absl::OkStatus();
  arguments.Set(option.name, {found->second}, Source::kConfiguration);
  if (is_flag && found->second != "true") return arguments.Refuse(option.name, "say true or false");
  return absl::OkStatus();
}

absl::Status CheckValue(const Command& command, const Option& option, const Arguments& arguments) {
  if (!arguments.Has(option.name)) {
    if (!option.required) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat(command.name, " needs ", option.name, " ", option.value_name));
  }
  const std::string value = arguments.Text(option.name);
  if (value.empty()) return arguments.Refuse(option.name, "the value is empty");
  std::vector<std::string> choices = option.choices;
  if (option.name == "--format") {
    choices.insert(choices.end(), command.extra_formats.begin(), command.extra_formats.end());
  }
  if (choices.empty() || std::ranges::count(choices, value) > 0) return absl::OkStatus();
  return arguments.Refuse(option.name,
                          Quoted(value) + " is not one of " + absl::StrJoin(choices, ", "));
}

absl::StatusOr<Arguments> CollectArguments(const std::vector<Command>& commands,
                                           const Command& command, const CLI::App& root,
                                           const CLI::App& app) {
  Arguments arguments;
  TakeGiven(root, GlobalOptions(), arguments);
  TakeGiven(app, command.options, arguments);
  for (const Positional& positional : command.positionals) {
    const CLI::results_t& values = app.get_option(positional.name)->results();
    if (!values.empty()) arguments.Set(positional.name, values, Source::kCommandLine);
  }
  ASSIGN_OR_RETURN(const Configuration configuration, ReadConfiguration(commands, arguments));
  for (const Option& option : GlobalOptions() + command.options) {
    RETURN_IF_ERROR(TakeConfigured(configuration, command, option, arguments));
    RETURN_IF_ERROR(CheckValue(command, option, arguments));
  }
  return arguments;
}

// `command` is the deepest one that was named, if any.
absl::Status RefuseUsage(const Command* command, const std::string& why) {
  const std::string name = command == nullptr ? "" : command->name + " ";
  return absl::InvalidArgumentError(absl::StrCat(why, " (see `hailstone ", name, "--help`)"));
}

absl::Status CheckNothingIsLeft(const CLI::App& root, const Command* command) {
  const bool runnable = command != nullptr && command->run;
  for (const std::string& word : root.remaining(true)) {
    if (word == "--") continue;
    // An option's value may be a secret.
    if (absl::StartsWith(word, "-")) {
      return RefuseUsage(command, "unknown option " + Quoted(word.substr(0, word.find('='))));
    }
    return RefuseUsage(command,
                       (runnable ? "unexpected argument " : "unknown command ") + Quoted(word));
  }
  return runnable ? absl::OkStatus() : RefuseUsage(command, "a command is missing");
}

}  // namespace

absl::StatusOr<Invocation> ParseCommandLine(const std::vector<Command>& commands,
                                            const std::vector<std::string>& words) {
  CLI::App root(kProgramSummary, "hailstone");
  root.formatter(std::make_shared<HelpLayout>());
  root.fallthrough()->allow_extras()->require_subcommand(0, 1)->group("Commands");
  root.set_help_flag("-h,--help", "Print this help");
  root.set_version_flag("--version", absl::StrCat("hailstone ", ProgramVersion(), " (protocol ",
                                                  kProtocolVersion, ")"));
  root.footer(kProgramFooter);
  for (const Option& option : GlobalOptions()) DeclareOption(root, option);
  std::map<const CLI::App*, const Command*> declared;
  for (const Command& command : commands) declared[DeclareCommand(root, command)] = &command;

  std::vector<std::string> reversed(words.rbegin(), words.rend());
  if (!words.empty() && words.front() == "help") {
    reversed.pop_back();
    reversed.insert(reversed.begin(), "--help");
  }
  Invocation invocation;
  std::string complaint;
  try {
    root.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    invocation.reply = root.help();
  } catch (const CLI::CallForVersion& version) {
    invocation.reply = absl::StrCat(version.what(), "\n");
  } catch (const CLI::ParseError& error) {
    complaint = error.what();
  }
  if (!invocation.reply.empty()) return invocation;

  const CLI::App* app = &root;
  while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
  invocation.command = declared[app];
  if (!complaint.empty()) return RefuseUsage(invocation.command, complaint);
  RETURN_IF_ERROR(CheckNothingIsLeft(root, invocation.command));
  ASSIGN_OR_RETURN(invocation.arguments,
                   CollectArguments(commands, *invocation.command, root, *app));
  return invocation;
}

}  // namespace hailstone::cli
