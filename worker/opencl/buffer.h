// Typed memory. Device::Allocate and Device::AllocatePinned make it; copies share it.
#pragma once

#include <memory>
#include <span>
#include <utility>

#include "worker/opencl/handle.h"

namespace hailstone::opencl {

template <typename T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Handle<cl_mem> memory, size_t size) : memory_(std::move(memory)), size_(size) {}

  cl_mem get() const { return memory_.get(); }
  size_t size() const { return size_; }

 private:
  Handle<cl_mem> memory_;
  size_t size_ = 0;
};

// Host memory that the device reaches directly. With ordinary memory, a driver may hold up the
// caller of a non-blocking transfer.
template <typename T>
class Pinned {
 public:
  Pinned() = default;
  Pinned(std::shared_ptr<void> mapping, size_t size) : mapping_(std::move(mapping)), size_(size) {}

  std::span<T> span() const { return {static_cast<T*>(mapping_.get()), size_}; }

 private:
  std::shared_ptr<void> mapping_;
  size_t size_ = 0;
};

}  // namespace hailstone::opencl
