#include "os/gpu_drivers.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace hailstone::os {
namespace {

constexpr char kIcdFolderVariable[] = "OCL_ICD_VENDORS";
constexpr char kIcdLibrariesVariable[] = "OCL_ICD_FILENAMES";

std::string FirstLineOf(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

std::vector<std::string> LibrariesNamedIn(const std::filesystem::path& icd_folder) {
  std::vector<std::string> libraries;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(icd_folder, absent)) {
    if (entry.path().extension() == ".icd") libraries.push_back(FirstLineOf(entry.path()));
  }
  std::ranges::sort(libraries);
  return libraries;
}

bool IcdFolderIsChosen() {
  return std::getenv(kIcdFolderVariable) != nullptr || std::getenv("OPENCL_VENDOR_PATH") != nullptr;
}

// Empty if no temporary folder can be made.
std::filesystem::path MakeIcdFolder(const std::vector<std::string>& libraries) {
  std::error_code error;
  std::string folder = std::filesystem::temp_directory_path(error) / "hailstone-icd-XXXXXX";
  if (error || mkdtemp(folder.data()) == nullptr) return {};
  for (size_t i = 0; i < libraries.size(); ++i) {
    std::ofstream(folder + "/" + std::to_string(i) + ".icd") << libraries[i] << "\n";
  }
  return folder;
}

}  // namespace

std::vector<std::string> InstalledGpuVendors(const std::filesystem::path& pci_devices) {
  const std::map<std::string, std::string> names = {
      {"0x10de", "NVIDIA"}, {"0x1002", "AMD"}, {"0x8086", "Intel"}};
  std::set<std::string> vendors;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(pci_devices, absent)) {
    const bool is_display_class = FirstLineOf(entry.path() / "class").starts_with("0x03");
    const auto name = names.find(FirstLineOf(entry.path() / "vendor"));
    if (is_display_class && name != names.end()) vendors.insert(name->second);
  }
  return {vendors.begin(), vendors.end()};
}

bool CanLoadLibrary(const std::string& name) {
  // Never closed: drivers do not all survive being unloaded.
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr;
}

bool IcdLoaderIsConfigured() {
  return IcdFolderIsChosen() || std::getenv(kIcdLibrariesVariable) != nullptr;
}

ExtraIcd::ExtraIcd(const std::string& library, const std::filesystem::path& system_icds) {
  if (IcdFolderIsChosen()) return;
  std::vector<std::string> libraries = LibrariesNamedIn(system_icds);
  // Khronos's loader takes a list of libraries. ocl-icd takes a folder, or else one library.
  if (const char* list = std::getenv(kIcdLibrariesVariable)) {
    const std::vector<std::string> listed = absl::StrSplit(list, ':', absl::SkipEmpty());
    if (listed.empty()) return;
    libraries.insert(libraries.begin(), listed.begin(), listed.end());
  } else {
    if (std::ranges::count(libraries, library) > 0 || !CanLoadLibrary(library)) return;
    libraries.insert(libraries.begin(), library);
    setenv(kIcdLibrariesVariable, absl::StrJoin(libraries, ":").c_str(), 1);
    made_list_ = true;
  }
  folder_ = MakeIcdFolder(libraries);
  active_ = true;
  setenv(kIcdFolderVariable, folder_.empty() ? libraries.front().c_str() : folder_.c_str(), 1);
}

ExtraIcd::~ExtraIcd() {
  if (!active_) return;
  if (made_list_) unsetenv(kIcdLibrariesVariable);
  unsetenv(kIcdFolderVariable);
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

}  // namespace hailstone::os
