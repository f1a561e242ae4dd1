// Builds each program once: it is kept in memory, and on disk under a hash of the driver, the
// device, the options and the source. The disk is only an aid, so its failures are ignored.
#pragma once

#include <filesystem>
#include <list>
#include <memory>
#include <string>

#include "common/mutex.h"
#include "worker/opencl/discovery.h"
#include "worker/opencl/program.h"

namespace hailstone::opencl {

// $XDG_CACHE_HOME/hailstone, or ~/.cache/hailstone. Empty if there is no home.
std::filesystem::path CacheFolder();

// Thread-safe. Different programs build side by side.
class ProgramCache {
 public:
  // An empty `folder` keeps nothing on disk.
  ProgramCache(Handle<cl_context> context, DeviceInfo device, std::filesystem::path folder);

  Program Build(const ProgramSpec& spec);

 private:
  struct Entry {
    std::string key;
    Mutex building;
    Handle<cl_program> program ABSL_GUARDED_BY(building);
  };

  std::shared_ptr<Entry> EntryFor(const std::string& key);
  Handle<cl_program> Compile(const std::string& source, const std::string& options) const;
  Handle<cl_program> Load(const std::string& key, const std::string& options) const;
  void Store(const std::string& key, cl_program program) const;

  const Handle<cl_context> context_;
  const DeviceInfo device_;
  const std::filesystem::path folder_;
  Mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);  // The last used first.
};

}  // namespace hailstone::opencl
