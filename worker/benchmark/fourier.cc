#include "worker/benchmark/fourier.h"

#include <mutex>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"

namespace {

// VkFFT's kernels overwrite their input after barriers that order local memory alone, which OpenCL
// counts as a race. This makes them order global memory too.
cl_program CreateFencedProgram(cl_context context, cl_uint /*count*/, const char** source,
                               const size_t* /*length*/, cl_int* code) {
  const std::string fenced = absl::StrReplaceAll(
      *source, {{"CLK_LOCAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"}});
  const char* text = fenced.c_str();
  return clCreateProgramWithSource(context, 1, &text, nullptr, code);
}

// VkFFT's errors do not tell what the driver said, and so whether the fault may pass.
thread_local cl_int drivers_refusal = CL_SUCCESS;

cl_int NoteRefusal(cl_int code) {
  if (code != CL_SUCCESS) drivers_refusal = code;
  return code;
}

}  // namespace

#define VKFFT_BACKEND 3  // OpenCL
#define clBuildProgram(...) NoteRefusal(clBuildProgram(__VA_ARGS__))
#define clEnqueueNDRangeKernel(...) NoteRefusal(clEnqueueNDRangeKernel(__VA_ARGS__))
#define clEnqueueWriteBuffer(...) NoteRefusal(clEnqueueWriteBuffer(__VA_ARGS__))
#define clFinish(...) NoteRefusal(clFinish(__VA_ARGS__))
#define clSetKernelArg(...) NoteRefusal(clSetKernelArg(__VA_ARGS__))
#define clCreateProgramWithSource CreateFencedProgram
#include <vkFFT.h>
#undef clBuildProgram
#undef clEnqueueNDRangeKernel
#undef clEnqueueWriteBuffer
#undef clFinish
#undef clSetKernelArg
#undef clCreateProgramWithSource

namespace hailstone::benchmark {
namespace {

// A device for which VkFFT has no plan, or none that it takes, may be sound at everything else.
bool DoesNotSuitDevice(VkFFTResult result, cl_int refusal) {
  // From FAILED_TO_ALLOCATE on, the errors are those of calls into the driver.
  return result < VKFFT_ERROR_FAILED_TO_ALLOCATE || refusal == CL_BUILD_PROGRAM_FAILURE ||
         refusal == CL_INVALID_WORK_GROUP_SIZE || refusal == CL_INVALID_WORK_ITEM_SIZE;
}

void CheckVkFft(VkFFTResult result, const std::string& action) {
  const cl_int refusal = std::exchange(drivers_refusal, CL_SUCCESS);
  if (result == VKFFT_SUCCESS) return;
  const std::string message =
      "VkFFT cannot " + action + " on this device (its error " + std::to_string(result) + ")";
  if (result == VKFFT_ERROR_MALLOC_FAILED || result == VKFFT_ERROR_FAILED_TO_ALLOCATE) {
    throw opencl::OutOfMemory(absl::StatusCode::kResourceExhausted, message + ": out of memory");
  }
  if (DoesNotSuitDevice(result, refusal)) {
    throw opencl::Error(absl::StatusCode::kFailedPrecondition, message);
  }
  opencl::Check(refusal, message);
  throw opencl::Error(absl::StatusCode::kInternal, message);
}

}  // namespace

// VkFFT keeps pointers to all of these.
struct Fourier::Plan {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  uint64_t bytes;
  uint64_t scratch_bytes;
  opencl::Buffer<uint8_t> scratch;
  cl_mem scratch_memory;
  cl_mem buffer = nullptr;
  VkFFTApplication application = {};
};

Fourier::Fourier(TimedDevice& device, uint32_t side, bool fp64, bool needs_inverse)
    : plan_(std::make_unique<Plan>()) {
  plan_->device = device.info().id;
  plan_->context = device.device().context();
  plan_->queue = device.queue().get();
  const uint64_t column_bytes = uint64_t{side} * (fp64 ? sizeof(double) : sizeof(float));
  plan_->bytes = column_bytes * (side + 2);
  // From 1.3 on, VkFFT asks for room for a complex grid.
  plan_->scratch_bytes = VkFFTGetVersion() < 10300 ? plan_->bytes : column_bytes * side * 2;
  plan_->scratch = device.Allocate<uint8_t>(plan_->scratch_bytes);
  plan_->scratch_memory = plan_->scratch.get();

  VkFFTConfiguration configuration = {};
  configuration.FFTdim = 2;
  configuration.size[0] = configuration.size[1] = side;
  configuration.performR2C = 1;
  configuration.doublePrecision = fp64 ? 1 : 0;
  configuration.makeForwardPlanOnly = needs_inverse ? 0 : 1;
  configuration.device = &plan_->device;
  configuration.context = &plan_->context;
  configuration.bufferSize = &plan_->bytes;
  configuration.tempBufferSize = &plan_->scratch_bytes;
  configuration.userTempBuffer = 1;
  configuration.tempBuffer = &plan_->scratch_memory;

  static std::mutex planning;  // VkFFT sets the process's locale while it writes its kernels.
  const std::lock_guard lock(planning);
  const ScopeTimer timer = device.TimeBuild();
  const opencl::DriverCall call("planning a transform", opencl::DriverCall::kSlow);
  CheckVkFft(initializeVkFFT(&plan_->application, configuration), "plan the transform");
}

Fourier::~Fourier() {
  const opencl::DriverCall call("releasing a transform");
  deleteVkFFT(&plan_->application);
}

void Fourier::Transform(cl_mem buffer, int direction) {
  plan_->buffer = buffer;
  VkFFTLaunchParams launch = {};
  launch.commandQueue = &plan_->queue;
  launch.buffer = &plan_->buffer;
  const opencl::DriverCall call("launching a transform");
  CheckVkFft(VkFFTAppend(&plan_->application, direction, &launch), "run the transform");
}

}  // namespace hailstone::benchmark
