#include "device/opencl/gpu_probe.h"

#include "device/opencl/loader.h"
#include "support/environment.h"
#include "support/shared_library.h"

#include <CL/cl_icd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace brook::runtime::opencl {
namespace {

/// The library that an .icd file names.
std::string libraryNamedIn(const std::filesystem::path& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

/// The drivers that ocl-icd or Khronos's loader would open.
std::vector<std::string> installedDrivers() {
    namespace fs = std::filesystem;
    std::vector<std::string> libraries;
    std::istringstream listed{std::string(environment(Env::OCL_ICD_FILENAMES))};
    for (std::string library; std::getline(listed, library, ':');) libraries.push_back(library);

    const std::string_view vendorPath = environment(Env::OPENCL_VENDOR_PATH);
    const fs::path usual = vendorPath.empty() ? "/etc/OpenCL/vendors" : vendorPath;
    const fs::path chosen = environment(Env::OCL_ICD_VENDORS);
    std::error_code error;
    if (chosen.empty() || fs::is_directory(chosen, error)) {
        for (fs::directory_iterator file(chosen.empty() ? usual : chosen, error), end;
             !error && file != end; file.increment(error))
            if (file->path().extension() == ".icd") libraries.push_back(libraryNamedIn(*file));
    } else if (chosen.extension() == ".icd") {
        const bool isInUsual = !chosen.has_parent_path() && fs::exists(usual / chosen, error);
        libraries.push_back(libraryNamedIn(isInUsual ? usual / chosen : chosen));
    } else {
        libraries.push_back(chosen);
    }
    return libraries;
}

bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(
        parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

bool isKnownToLackGpu(const std::filesystem::path& library) {
    const std::string name = library.filename();
    // A GPU that PoCL can drive has a driver of its own too, so it counts only if it is asked for.
    if (containsAny(name, {"libpocl"}))
        return !containsAny(environment(Env::POCL_DEVICES),
                            {"cuda", "level0", "vulkan", "hsa", "proxy", "remote"});
    if (std::error_code error; containsAny(name, {"libMesaOpenCL", "libRusticlOpenCL"}))
        return !std::filesystem::exists("/dev/dri", error) &&
               environment(Env::RUSTICL_ENABLE).empty();
    return containsAny(name, {"libintelocl"}); // Intel's runtime for CPUs.
}

bool driverHasGpu(const std::string& name) {
    void* (*findFunction)(const char*) = nullptr;
    try {
        SharedLibrary({name}).bind(findFunction, "clGetExtensionFunctionAddress");
    } catch (const std::runtime_error&) {
        return false; // The loader skips such a driver too.
    }
    auto* const listPlatforms =
        reinterpret_cast<decltype(&clGetPlatformIDs)>(findFunction("clIcdGetPlatformIDsKHR"));
    cl_uint count = 0;
    if (!listPlatforms || listPlatforms(0, nullptr, &count) != CL_SUCCESS) return false;
    std::vector<cl_platform_id> platforms(count);
    if (listPlatforms(count, platforms.data(), nullptr) != CL_SUCCESS) return false;
    return std::ranges::any_of(platforms, [](cl_platform_id platform) {
        // Every object of a driver begins with its table of functions.
        const auto listDevices = (*reinterpret_cast<cl_icd_dispatch**>(platform))->clGetDeviceIDs;
        cl_uint gpus = 0;
        return !listDevices ||
               (listDevices(platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &gpus) == CL_SUCCESS &&
                gpus > 0);
    });
}

} // namespace

bool mayHaveGpu() {
    const std::vector<std::string> drivers = installedDrivers();
    // With none listed, libOpenCL may be a driver itself, or keep its list elsewhere.
    return drivers.empty() || std::ranges::any_of(drivers, [](const std::string& driver) {
               return !driver.empty() && !isKnownToLackGpu(driver) && driverHasGpu(driver);
           });
}

} // namespace brook::runtime::opencl
