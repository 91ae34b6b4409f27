#include "slabs/current_device.h"

#include "base/options.h"
#include "device/cpu/cpu_device.h"
#include "slabs/slab_device.h"

#include <ranges>

namespace brook::runtime {
namespace {

using slabs::SlabDevice;

/// The rest is for partial results and for code.
constexpr double shareForBlocks = 7.0 / 8;
/// The rest is for the streams that fit the device.
constexpr double shareForOverflow = 1.0 / 8;

thread_local Device* threadsDevice = nullptr;

/// Each GPU once, and then the CPU.
Devices allDevices() {
    Devices all = backEndNamed("cuda")->devices();
    const bool hasCuda = !all.empty();
    for (Device* device : openClGpus())
        if (!hasCuda || device->name().find("NVIDIA") == std::string::npos) all.push_back(device);
    all.push_back(&chooseDevice("cpu", ""));
    return all;
}

Devices devicesIn(std::string_view list) {
    if (list == "all") return allDevices();
    Devices devices;
    for (const auto part : std::views::split(list, ',')) {
        const std::string_view entry(part.begin(), part.end());
        const std::string_view name = entry.substr(0, entry.find(':'));
        if (!backEndNamed(name) || entry.ends_with(':'))
            throw Failure(concat("BRT_DEVICES is '", list,
                                 "', but it can only be all, or a list such as cuda:0,cuda:1,cpu"));
        const std::string label = concat("the number after '", name, ":' in BRT_DEVICES");
        Device& first = chooseDevice(name, entry.substr(std::min(name.size() + 1, entry.size())),
                                     {"BRT_DEVICES", label});
        if (name == entry)
            std::ranges::copy(backEndNamed(name)->devices(), std::back_inserter(devices));
        else
            devices.push_back(&first);
    }
    return devices;
}

Device& chooseDefault() {
    const std::string_view list = environment(Env::BRT_DEVICES);
    if (slabs::Ranks* ranks = slabs::Ranks::join()) {
        if (!list.empty())
            throw Failure("BRT_DEVICES cannot be used with brrun; start a rank for each device");
        return SlabDevice::make({&slabs::deviceOfRank(slabs::Launcher::ofProcess().value())}, ranks,
                                shareForBlocks);
    }
    const Devices devices =
        list.empty()
            ? Devices{&chooseDevice(environment(Env::BRT_RUNTIME), environment(Env::BRT_ADAPTER))}
            : devicesIn(list);
    const bool spills = slabOptions().memoryLimit && devices[0]->poolThreads() == 0;
    return devices.size() > 1 || spills ? SlabDevice::make(devices, nullptr, shareForBlocks)
                                        : *devices[0];
}

struct Choice {
    Device* device = nullptr;
    std::string whyNone;
    std::atomic<bool> hasBeenReported = false;

    Choice() {
        try {
            device = &chooseDefault();
        } catch (const Failure& failure) {
            whyNone = failure.what();
        }
    }
};

Device* findOverflow(Device& device, bool mayMake) {
    static std::mutex mutex;
    static auto& overflows = *new std::map<const Device*, Device*>;
    const std::lock_guard lock(mutex);
    Device*& found = overflows[&device];
    if (!found && mayMake) found = &SlabDevice::make({&device}, nullptr, shareForOverflow);
    return found;
}

} // namespace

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
    if (threadsDevice && threadsDevice->memoryKind() == detail::HostMemory)
        return threadsDevice->home();
    const bool wantsReference = !threadsDevice && environment(Env::BRT_RUNTIME) == "reference";
    return chooseDevice(wantsReference ? "reference" : "cpu", "");
}

Device* overflowOf(Device& device) {
    const bool gains = !device.isCompound() && device.poolThreads() == 0 &&
                       device.memoryBytes() < hostMemoryBytes();
    return gains ? findOverflow(device, true) : nullptr;
}

Device* usedOverflowOf(Device& device) { return findOverflow(device, false); }

} // namespace brook::runtime
