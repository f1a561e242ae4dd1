// The scripts ask `hailstone completion --after ...` at each Tab, so they never go out of date.
#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "cli/commands/table.h"
#include "cli/output.h"

namespace hailstone::cli {
namespace {

constexpr char kBashCompletion[] = R"bash(_hailstone() {
  local offered
  offered=$("$1" completion --after " ${COMP_WORDS[*]:1:COMP_CWORD-1}" 2>/dev/null)
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$2")
}
complete -o default -F _hailstone hailstone
)bash";

constexpr char kZshCompletion[] = R"zsh(#compdef hailstone
_hailstone() {
  compadd -- ${(f)"$(${words[1]} completion --after " ${words[2,CURRENT-1]}" 2>/dev/null)"} || _files
}
if [[ $funcstack[1] == _hailstone ]]; then _hailstone; else compdef _hailstone hailstone; fi
)zsh";

constexpr char kFishCompletion[] = R"fish(function __hailstone_offers
    set -l words (commandline -opc)
    $words[1] completion --after " $words[2..]" 2>/dev/null
end
complete -c hailstone -a '(__hailstone_offers)'
)fish";

// What may follow `words`. Nothing, where the shell's file names serve better.
std::vector<std::string> Offers(const std::vector<std::string>& words) {
  const std::vector<Command> commands = AllCommands();
  Command named;
  std::vector<Option> options = GlobalOptions();
  const Option* awaiting = nullptr;  // The option whose value comes next.
  for (const std::string& word : words) {
    if (word == "=" || std::exchange(awaiting, nullptr) != nullptr) continue;
    const auto option = std::ranges::find(options, word, &Option::name);
    const std::string longer = named.name.empty() ? word : named.name + " " + word;
    const auto command = std::ranges::find(commands, longer, &Command::name);
    if (option != options.end() && !option->value_name.empty()) awaiting = &*option;
    if (command != commands.end()) {
      named = *command;
      options = named.options + GlobalOptions();
    }
  }
  std::vector<std::string> offers;
  if (awaiting != nullptr) {
    if (awaiting->name == "--format") offers = named.extra_formats;
    offers.insert(offers.begin(), awaiting->choices.begin(), awaiting->choices.end());
    return offers;
  }
  const std::string prefix = named.name.empty() ? "" : named.name + " ";
  for (const Command& command : commands) {
    if (command.name.starts_with(prefix) &&
        !absl::StrContains(command.name.substr(prefix.size()), ' ')) {
      offers.push_back(command.name.substr(prefix.size()));
    }
  }
  for (const Option& option : options) offers.push_back(option.name);
  offers.emplace_back("--help");
  return offers;
}

absl::Status RunCompletion(const Arguments& arguments) {
  if (arguments.Has("--after")) {
    std::string lines;
    for (const std::string& offer :
         Offers(absl::StrSplit(arguments.Text("--after"), ' ', absl::SkipEmpty()))) {
      lines += offer + "\n";
    }
    return Print(lines);
  }
  const std::string shell = arguments.Text("SHELL");
  if (shell == "bash") return Print(kBashCompletion);
  if (shell == "zsh") return Print(kZshCompletion);
  if (shell == "fish") return Print(kFishCompletion);
  return arguments.Refuse("SHELL", "name bash, zsh or fish");
}

}  // namespace

Command CompletionCommand() {
  return {.name = "completion",
          .summary = "Print a script that completes commands and options in a shell",
          .examples = {"completion bash > ~/.local/share/bash-completion/completions/hailstone",
                       "completion fish > ~/.config/fish/completions/hailstone.fish"},
          .options = {{.name = "--after",
                       .value_name = "WORDS",
                       .help = "List what may follow these words; the scripts call this"}},
          .positionals = {{.name = "SHELL", .help = "bash, zsh or fish", .required = false}},
          .run = RunCompletion};
}

}  // namespace hailstone::cli
