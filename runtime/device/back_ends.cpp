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
#include <atomic>
#include <charconv>
#include <cstdlib>

namespace brook::runtime {
namespace {

thread_local Device* threadsDevice = nullptr;

bool hasOpenClGpu() {
    // The child of a fork can only go by what its parent found.
    if (!areDriversDead() && !opencl::mayHaveGpu()) return false;
    const Devices& devices = backEndNamed("opencl")->devices();
    return !devices.empty() && devices[0]->isGpu();
}

BackEnd& bestBackEnd() {
    const SignalHandlers programsHandlers;
    BackEnd& cuda = *backEndNamed("cuda");
    const bool hasCuda = !cuda.devices().empty();
    if (hasCuda && (areDriversDead() || canRunAnnouncedFiles())) return cuda;
    if (hasOpenClGpu()) return *backEndNamed("opencl");
    // With a GPU at hand, its error says more than a quiet fall to the CPU would.
    if (hasCuda) return cuda;
    programsHandlers.restore();
    return *backEndNamed("cpu");
}

struct Choice {
    Device* device = nullptr;
    std::string whyNone;
    std::atomic<bool> hasBeenReported = false;

    Choice() {
        try {
            device = &chooseDevice(environment(Env::BRT_RUNTIME), environment(Env::BRT_ADAPTER));
        } catch (const Failure& failure) {
            whyNone = failure.what();
        }
    }
};

} // namespace

const Devices& BackEnd::devices() {
    searched_.run([&] {
        try {
            if (hasDriver_) requireLiveDrivers();
            devices_ = find_();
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
    fusionOptions(); // A wrong BRT_FUSION is told here, once.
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

Device& defaultDevice() {
    static Choice& choice = *new Choice;
    if (!choice.device)
        throw Failure(choice.whyNone, BR_ERROR_NOT_SUPPORTED, choice.hasBeenReported.exchange(true),
                      {noDeviceFailure});
    return *choice.device;
}

Device*& deviceOfThread() { return threadsDevice; }

Device& currentDevice() {
    if (!threadsDevice) threadsDevice = &defaultDevice();
    return *threadsDevice;
}

Device& hostDevice() {
    if (threadsDevice && threadsDevice->memoryKind() == detail::HostMemory) return *threadsDevice;
    const bool wantsReference = !threadsDevice && environment(Env::BRT_RUNTIME) == "reference";
    return chooseDevice(wantsReference ? "reference" : "cpu", "");
}

} // namespace brook::runtime
