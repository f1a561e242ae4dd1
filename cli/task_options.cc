#include "cli/task_options.h"

#include "common/collatz/codec.h"

namespace hailstone::cli {

std::vector<Option> TaskOptions() {
  const auto option = [](const char* name, const char* help, const char* value) {
    return Option{.name = name, .value_name = "N", .help = help, .default_value = value};
  };
  return {option("--k", "A start is A*2^k + B, and the sieve looks k steps ahead", "36"),
          option("--k2", "Steps in one table look-up", "16"),
          option("--task-size", "A task has 2^N values of B", "20"),
          option("--task-size-kernel2", "A block has 9*2^N starts", "47"),
          option("--delta-n", "Drop B if it merges with one of the N before it", "4"),
          option("--steps-max", "Report shortcut delays above N", "762")};
}

absl::StatusOr<v1::TaskSelection> ParseTaskOptions(const Arguments& arguments) {
  collatz::Geometry geometry;
  ASSIGN_OR_RETURN(geometry.k, arguments.Integer<uint32_t>("--k"));
  ASSIGN_OR_RETURN(geometry.task_size, arguments.Integer<uint32_t>("--task-size"));
  ASSIGN_OR_RETURN(geometry.task_size_kernel2, arguments.Integer<uint32_t>("--task-size-kernel2"));
  RETURN_IF_ERROR(collatz::ValidateGeometry(geometry));
  ASSIGN_OR_RETURN(const uint32_t k2, arguments.Integer<uint32_t>("--k2"));
  ASSIGN_OR_RETURN(const uint32_t delta_n, arguments.Integer<uint32_t>("--delta-n"));
  ASSIGN_OR_RETURN(const uint32_t steps_max, arguments.Integer<uint32_t>("--steps-max"));
  v1::TaskSelection selection;
  *selection.mutable_geometry() = collatz::ToProto(geometry);
  selection.set_k2(k2);
  selection.set_delta_n(delta_n);
  selection.set_steps_max(steps_max);
  return selection;
}

}  // namespace hailstone::cli
