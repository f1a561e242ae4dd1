#include "cli/command.h"

namespace hailstone::cli {

std::vector<Option> GlobalOptions() {
  return {
      {.name = "--data",
       .value_name = "DIR",
       .help = "Folder of the ledger, keys and spool (default: $XDG_STATE_HOME/hailstone)",
       .environment = "HAILSTONE_DATA"},
      {.name = "--format",
       .value_name = "FORMAT",
       .help = "How results are printed",
       .default_value = "table",
       .choices = {"table", "csv", "json"}},
      {.name = "--device",
       .value_name = "WHICH",
       .help = "all, gpu, cpu or INDEX[,INDEX] (default: every GPU, or else the CPU)"},
      {.name = "--log-level",
       .value_name = "LEVEL",
       .help = "The least that is logged",
       .default_value = "info",
       .choices = {"debug", "info", "warning", "error"}},
      {.name = "--log-format",
       .value_name = "FORMAT",
       .help = "How logs are written to standard error",
       .default_value = "text",
       .choices = {"text", "json"}},
      {.name = "--config",
       .value_name = "FILE",
       .help = "Defaults for options (default: $XDG_CONFIG_HOME/hailstone/config.toml)",
       .environment = "HAILSTONE_CONFIG"},
  };
}

}  // namespace hailstone::cli
