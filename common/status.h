// Errors are values. kInvalidArgument means bad input from a user (exit status 2).
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define RETURN_IF_ERROR(expression)                       \
  do {                                                    \
    if (absl::Status error = (expression); !error.ok()) { \
      return error;                                       \
    }                                                     \
  } while (false)

#define HAILSTONE_PASTE_NOW(a, b) a##b
#define HAILSTONE_PASTE(a, b) HAILSTONE_PASTE_NOW(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define HAILSTONE_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                  \
  if (!result.ok()) return result.status();                    \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define ASSIGN_OR_RETURN(target, expression) \
  HAILSTONE_ASSIGN_OR_RETURN(HAILSTONE_PASTE(result_, __LINE__), target, expression)
