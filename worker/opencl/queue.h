// In-order command queues. Every command is sent to the device at once, and is timed.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "worker/opencl/buffer.h"
#include "worker/opencl/program.h"

namespace hailstone::opencl {

// One command. A default event is done and took no time.
class Event {
 public:
  Event() = default;
  Event(cl_event event, bool driver_spins)
      : event_(Own(event, clReleaseEvent)), driver_spins_(driver_spins) {}

  // All of these throw if the command failed.
  bool Done() const;
  // Leaves the CPU idle, and overshoots by about 3% of the wait, at most a millisecond.
  void Wait() const;
  // Device time, after waiting: of this command, or from the start of `first` to the end of this.
  double Seconds() const { return SecondsSince(*this); }
  double SecondsSince(const Event& first) const;

  cl_event get() const { return event_.get(); }

 private:
  Handle<cl_event> event_;
  bool driver_spins_ = false;
};

// `items` is rounded up to whole work-groups. A `group` of 0 leaves their size to the driver.
struct Range {
  size_t items = 0;
  size_t group = 0;
};

// For one thread at a time. Counts and offsets are in elements, and an empty command does nothing.
// Destroying the queue waits for its commands, so declare it after the host memory that they use.
class Queue {
 public:
  Queue(Handle<cl_command_queue> queue, bool driver_spins)
      : queue_(std::move(queue)), driver_spins_(driver_spins) {}

  template <typename... Arguments>
  Event Launch(const Kernel& kernel, Range range, const Arguments&... arguments) {
    kernel.SetArguments(arguments...);
    return Enqueue(kernel, range);
  }

  template <typename T>
  Event Fill(const Buffer<T>& buffer, std::type_identity_t<T> value) {
    return FillBytes(buffer.get(), &value, sizeof(T), buffer.size() * sizeof(T));
  }
  template <typename T>
  Event Clear(const Buffer<T>& buffer, size_t count = SIZE_MAX) {
    const uint32_t zero = 0;
    static_assert(sizeof(T) % sizeof zero == 0);
    return FillBytes(buffer.get(), &zero, sizeof zero, std::min(count, buffer.size()) * sizeof(T));
  }

  template <typename T>
  Event Copy(const Buffer<T>& from, size_t count, const Buffer<T>& to, size_t offset) {
    return CopyBytes(from.get(), count * sizeof(T), to.get(), offset * sizeof(T));
  }

  // These two return at once. The host's memory must stay until the event is done.
  template <typename T>
  Event StartRead(const Buffer<T>& from, std::type_identity_t<std::span<T>> to, size_t offset = 0) {
    return ReadBytes(from.get(), offset * sizeof(T), to.size_bytes(), to.data());
  }
  template <typename T>
  Event StartWrite(const Buffer<T>& to, std::type_identity_t<std::span<const T>> from,
                   size_t offset = 0) {
    return WriteBytes(to.get(), offset * sizeof(T), from.size_bytes(), from.data());
  }

  // These wait, first for the earlier commands, since a transfer that waits for them may spin.
  template <typename T>
  std::vector<T> Read(const Buffer<T>& from, std::optional<size_t> count = {}, size_t offset = 0) {
    std::vector<T> values(count.value_or(from.size()));
    Finish();
    StartRead(from, values, offset).Wait();
    return values;
  }
  template <typename T>
  void Write(const Buffer<T>& to, std::type_identity_t<std::span<const T>> from,
             size_t offset = 0) {
    Finish();
    StartWrite(to, from, offset).Wait();
  }

  // Done when all earlier commands are.
  Event Mark();
  void Finish() { Mark().Wait(); }

  cl_command_queue get() const { return queue_.get(); }

 private:
  Event Enqueue(const Kernel& kernel, Range range);
  Event FillBytes(cl_mem memory, const void* pattern, size_t pattern_size, size_t size);
  Event CopyBytes(cl_mem from, size_t size, cl_mem to, size_t offset);
  Event ReadBytes(cl_mem memory, size_t offset, size_t size, void* to);
  Event WriteBytes(cl_mem memory, size_t offset, size_t size, const void* from);
  template <typename Function, typename... Arguments>
  Event Submit(std::string_view action, Function enqueue, Arguments... arguments);

  Handle<cl_command_queue> queue_;
  bool driver_spins_;
};

}  // namespace hailstone::opencl
