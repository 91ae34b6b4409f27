#include "device/cuda/ptx_choice.h"

#include "codegen/emit/gpu_source.h"
#include "device/code_cache.h"
#include "device/cuda/driver.h"

#include <atomic>
#include <climits>

namespace brook::runtime::cuda {
namespace {

using gpu::PtxLevel;

// The oldest driver and GPU that take every announced file as it is.
std::atomic<int> neededVersion = 0;
std::atomic<int> neededArchitecture = 0;

void raiseTo(std::atomic<int>& needed, int value) {
    int known = needed;
    while (known < value && !needed.compare_exchange_weak(known, value)) {
    }
}

PtxLevel levelOfFile(const detail::FileImage& file) {
    return {file.cudaVersion > 0 ? file.cudaVersion : INT_MAX, file.cudaArchitecture};
}

std::string describeVersion(PtxLevel level) {
    return concat("CUDA ", level.cudaVersion / 1000, '.', level.cudaVersion % 1000 / 10);
}

std::string describeArchitecture(PtxLevel level) {
    return concat("compute capability ", level.architecture / 10, '.', level.architecture % 10);
}

const gpu::Nvrtc* nvrtcFor(PtxLevel device) {
    return gpu::Nvrtc::find([&](const gpu::Nvrtc& nvrtc) { return nvrtc.level().runsOn(device); });
}

std::string whyNoNvrtcFor(PtxLevel device) {
    std::vector<std::string> reasons;
    gpu::Nvrtc::find([&](const gpu::Nvrtc& nvrtc) {
        const PtxLevel level = nvrtc.level();
        reasons.push_back(concat("the NVRTC of ", describeVersion(level),
                                 level.cudaVersion > device.cudaVersion
                                     ? " is newer than the driver"
                                     : " needs " + describeArchitecture(level)));
        return false;
    });
    return reasons.empty() ? gpu::whyNoNvrtc() : join(reasons, ", and ");
}

std::string whyNotEmbedded(PtxLevel device, const detail::FileImage& file) {
    if (file.cudaVersion == 0) return concat(file.name, " was compiled without NVRTC");
    const PtxLevel level = levelOfFile(file);
    if (level.architecture > device.architecture)
        return concat("the GPU has ", describeArchitecture(device), ", but ", file.name,
                      " was compiled for ", describeArchitecture(level));
    return concat("the driver is for ", describeVersion(device), ", but ", file.name,
                  " was compiled with ", describeVersion(level));
}

} // namespace

PtxLevel levelOfDevice(int device) {
    int version = 0;
    int major = 0;
    int minor = 0;
    driver().cuDriverGetVersion(&version);
    driver().cuDeviceGetAttribute(&major, capabilityMajor, device);
    driver().cuDeviceGetAttribute(&minor, capabilityMinor, device);
    return {version, major * 10 + minor};
}

bool takesEmbeddedPtx(PtxLevel device, const detail::FileImage& file) {
    if (levelOfFile(file).runsOn(device)) return true;
    if (nvrtcFor(device)) return false;
    throw Failure(concat(whyNotEmbedded(device, file), ", and ", whyNoNvrtcFor(device)),
                  BR_ERROR_NOT_SUPPORTED);
}

std::string compiledPtx(PtxLevel device, const gpu::Schedules& schedules,
                        codegen::Variant variant) {
    const gpu::Nvrtc* nvrtc = nvrtcFor(device);
    if (!nvrtc) throw Failure(whyNoNvrtcFor(device), BR_ERROR_NOT_SUPPORTED);
    const bool fastMath = schedules.kernel().fastMath;
    // While the driver finishes PTX, it holds up launches. Specialising must not pause the program.
    const int card =
        schedules.known() && nvrtc->knows(device.architecture) ? device.architecture : 0;
    const std::string source = emit::gpuSourceOf(schedules, variant);
    const std::string key = concat("NVRTC ", nvrtc->level().cudaVersion, ' ',
                                   join(nvrtc->optionsFor(fastMath, card), " "), '\n', source);
    if (auto known = CodeCache::shared().find(key)) return std::move(*known);
    std::string ptx = nvrtc->compile(source, fastMath, gpu::Effort::Full, card);
    CodeCache::shared().store(key, ptx);
    return ptx;
}

bool hasPtxForAnnouncedFiles(PtxLevel device) {
    return PtxLevel{neededVersion, neededArchitecture}.runsOn(device) || nvrtcFor(device);
}

} // namespace brook::runtime::cuda

int brook::detail::announce(const FileImage& file) {
    using namespace runtime::cuda;
    if (file.format != BROOK_FORMAT) return 0; // Its calls will say so.
    const gpu::PtxLevel level = levelOfFile(file);
    raiseTo(neededVersion, level.cudaVersion);
    raiseTo(neededArchitecture, level.architecture);
    return level.cudaVersion;
}
