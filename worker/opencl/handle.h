// Shared ownership of OpenCL's objects.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "worker/opencl/error.h"

namespace hailstone::opencl {

template <typename Raw>
using Handle = std::shared_ptr<std::remove_pointer_t<Raw>>;

// Calls one of the clCreate functions, which all report through their last argument.
template <typename Raw, typename Function, typename... Arguments>
Handle<Raw> Create(std::string_view action, cl_int (*release)(Raw), Function create,
                   Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  Raw raw = create(arguments..., &code);
  Check(code, action);
  return Handle<Raw>(raw, release);
}

}  // namespace hailstone::opencl
