#include "worker/opencl/device.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "worker/opencl/program_cache.h"

namespace hailstone::opencl {
namespace {

Handle<cl_context> MakeContext(const DeviceInfo& info) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(info.platform_id), 0};
  return Create("opening " + info.model, clReleaseContext, clCreateContext, &properties[0], 1,
                &info.id, nullptr, nullptr);
}

std::filesystem::path DefaultProgramFolder(const DeviceInfo& info) {
  // PoCL has a cache of its own, and asking it for a binary compiles every kernel once more.
  const bool caches_itself = info.platform == kPoclPlatform;
  if (caches_itself || info.platform == "Oclgrind" || CacheFolder().empty()) return {};
  return CacheFolder() / "programs";
}

cl_int FinishAndRelease(cl_command_queue queue) {
  clFinish(queue);
  return clReleaseCommandQueue(queue);
}

[[noreturn]] void RefuseBuffer(uint64_t bytes, const char* limit, uint64_t limit_bytes) {
  constexpr double kMebibyte = 1 << 20;
  throw OutOfMemory(
      absl::StatusCode::kFailedPrecondition,
      absl::StrFormat("not enough device memory: %.1f MiB is needed at once, and %s %.1f MiB",
                      static_cast<double>(bytes) / kMebibyte, limit,
                      static_cast<double>(limit_bytes) / kMebibyte));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> Device::Open(const DeviceInfo& info,
                                                     const DeviceOptions& options) {
  return Catching([&]() -> absl::StatusOr<std::unique_ptr<Device>> {
    return std::unique_ptr<Device>(new Device(info, options));
  });
}

Device::Device(const DeviceInfo& info, const DeviceOptions& options)
    : info_(info),
      memory_limit_(options.max_memory_bytes == 0
                        ? info.memory_bytes
                        : std::min(options.max_memory_bytes, info.memory_bytes)),
      memory_used_(std::make_shared<std::atomic<uint64_t>>(0)),
      context_(MakeContext(info)),
      programs_(std::make_unique<ProgramCache>(
          context_, info, options.cache_folder.value_or(DefaultProgramFolder(info)))) {
  if (info.is_cpu) ExpectSlowCommands();
}

Device::~Device() = default;

Queue Device::MakeQueue() {
  // NVIDIA's own waits keep a CPU core busy; no GPU driver is trusted to do better.
  return {Create("making a queue", FinishAndRelease, clCreateCommandQueue, context(), info_.id,
                 CL_QUEUE_PROFILING_ENABLE),
          /*driver_spins=*/!info_.is_cpu};
}

Program Device::Build(const ProgramSpec& spec) { return programs_->Build(spec); }

void Device::RequireMemory(uint64_t bytes) const {
  if (bytes > memory_left()) RefuseBuffer(bytes, "what is left is", memory_left());
}

Handle<cl_mem> Device::AllocateBytes(size_t bytes) {
  if (bytes > info_.max_buffer_bytes) {
    RefuseBuffer(bytes, "the largest allowed is", info_.max_buffer_bytes);
  }
  uint64_t used = *memory_used_;
  do {
    if (bytes > memory_limit_ - used) RefuseBuffer(bytes, "what is left is", memory_limit_ - used);
  } while (!memory_used_->compare_exchange_weak(used, used + bytes));
  const DriverCall call("allocating device memory");
  cl_int code = CL_SUCCESS;
  // OpenCL has no empty buffers.
  Handle<cl_mem> memory(
      clCreateBuffer(context(), CL_MEM_READ_WRITE, std::max<size_t>(bytes, 1), nullptr, &code),
      [bytes, total = memory_used_](cl_mem raw) {
        const DriverCall freeing("freeing device memory");
        if (raw != nullptr) clReleaseMemObject(raw);
        *total -= bytes;
      });
  Check(code, "allocating device memory");
  return memory;
}

std::shared_ptr<void> Device::AllocatePinnedBytes(size_t bytes) {
  constexpr char kAction[] = "allocating pinned memory";
  bytes = std::max<size_t>(bytes, 1);
  const Handle<cl_mem> memory = Create(kAction, clReleaseMemObject, clCreateBuffer, context(),
                                       CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
  const Queue queue = MakeQueue();
  const DriverCall call(kAction);
  cl_int code = CL_SUCCESS;
  void* mapping = clEnqueueMapBuffer(queue.get(), memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                     0, bytes, 0, nullptr, nullptr, &code);
  Check(code, kAction);
  return {mapping, [memory, queue](void* mapped) {
            const DriverCall freeing("freeing pinned memory");
            clEnqueueUnmapMemObject(queue.get(), memory.get(), mapped, 0, nullptr, nullptr);
          }};
}

}  // namespace hailstone::opencl
