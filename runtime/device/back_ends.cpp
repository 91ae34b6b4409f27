#include "back_ends.h"

#include "base/failure.h"
#include "base/options.h"
#include "base/signal_handlers.h"
#include "device/cpu/cpu_device.h"
#include "device/cuda/cuda_device.h"
#include "device/opencl/gpu_probe.h"
#include "device/opencl/opencl_device.h"
#include "support/environment.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace brook::runtime {
namespace {

BackEnd& bestBackEnd() {
    const SignalHandlers programsHandlers;
    BackEnd& cuda = *backEndNamed("cuda");
    const bool hasCuda = !cuda.devices().empty();
    if (hasCuda && (areDriversDead() || canRunAnnouncedFiles())) return cuda;
    if (!openClGpus().empty()) return *backEndNamed("opencl");
    // With a GPU at hand, its error says more than a quiet fall to the CPU would.
    if (hasCuda) return cuda;
    programsHandlers.restore();
    return *backEndNamed("cpu");
}

} // namespace

const Devices& BackEnd::devices() {
    searched_.run([&] {
        try {
            if (hasDriver_) requireLiveDrivers();
            devices_ = find_();
            if (const auto limit = slabOptions().memoryLimit)
                for (Device* device : devices_) device->limitTo(*limit);
        } catch (const std::runtime_error& error) {
            whyMissing_ = error.what();
        }
    });
    return devices_;
}

const std::string& BackEnd::whyMissing() {
    devices();
    return whyMissing_;
}

std::span<BackEnd> backEnds() {
    static auto& all = *new std::array{
        BackEnd("cuda", findCudaDevices, true), BackEnd("opencl", findOpenClDevices, true),
        BackEnd("cpu", findCpuDevices, false), BackEnd("reference", findReferenceDevices, false)};
    return all;
}

BackEnd* backEndNamed(std::string_view name) {
    const auto found = std::ranges::find(backEnds(), name, &BackEnd::name);
    return found == backEnds().end() ? nullptr : &*found;
}

bool meansDefault(std::string_view name) {
    constexpr std::array<std::string_view, 6> names{"", "cal", "ogl", "dx9", "gles", "ctm"};
    return std::ranges::find(names, name) != names.end();
}

Device& chooseDevice(std::string_view runtime, std::string_view adapter,
                     std::array<std::string_view, 2> names) {
    // A wrong setting is told here, once.
    fusionOptions();
    slabOptions();
    BackEnd* backEnd = meansDefault(runtime) ? &bestBackEnd() : backEndNamed(runtime);
    if (!backEnd)
        throw Failure(concat(names[0], " is '", runtime,
                             "', which is none of cuda, opencl, cpu and reference"));
    const Devices& devices = backEnd->devices();
    if (devices.empty())
        throw Failure(
            concat("the ", backEnd->name(), " back end is missing: ", backEnd->whyMissing()));
    size_t index = 0;
    const auto [end, error] = std::from_chars(adapter.begin(), adapter.end(), index);
    if (!adapter.empty() &&
        (error != std::errc() || end != adapter.end() || index >= devices.size()))
        throw Failure(concat(names[1], " is '", adapter, "', but ", backEnd->name(), " has ",
                             counted(devices.size(), "device"), ", numbered from 0"));
    devices[index]->requireAlive();
    return *devices[index];
}

Devices openClGpus() {
    // The child of a fork can only go by what its parent found.
    if (!areDriversDead() && !opencl::mayHaveGpu()) return {};
    Devices gpus = backEndNamed("opencl")->devices();
    std::erase_if(gpus, [](const Device* each) { return !each->isGpu(); });
    return gpus;
}

} // namespace brook::runtime
