// The routes that take a query: the commands' lists, a page at a time, and the reading of a number.
#pragma once

#include <string>

#include "rpc/api.h"
#include "server/http/page.h"

namespace hailstone {

bool IsListRoute(const std::string& path);

// A bad query is kInvalidArgument, with words for the visitor.
absl::StatusOr<Page> RenderList(OperatorApi& api, const PageRequest& request);

}  // namespace hailstone
