#include "api/stream_handle.h"
#include "slabs/current_device.h"

#include <brook/brookplus/functions.h>

#include <algorithm>
#include <map>
#include <span>

namespace brook {

struct detail::DeviceAccess {
    static runtime::Device& inner(const Device& device) {
        return *static_cast<runtime::Device*>(device.device_);
    }

    /// Within the array of its back end.
    static Device* outer(runtime::Device& device) {
        static std::mutex mutex;
        static auto& arrays = *new std::map<runtime::Device*, std::vector<Device>>;
        const std::lock_guard lock(mutex);
        runtime::Devices all = runtime::backEndNamed(device.backEnd())->devices();
        // A device in another program's OpenCL context is in no list.
        if (std::ranges::count(all, &device) == 0) all = {&device};
        std::vector<Device>& array = arrays[all[0]];
        array.resize(all.size());
        const auto index = std::ranges::find(all, &device) - all.begin();
        if (!array[0].device_)
            for (size_t each = 0; each < all.size(); ++each) array[each].device_ = all[each];
        return &array[index];
    }
};

using detail::DeviceAccess;

const char* Device::getType() const {
    return DeviceAccess::inner(*this).poolThreads() > 0 ? "cpu" : "cal";
}
const char* Device::name() const { return DeviceAccess::inner(*this).name().c_str(); }

namespace {

std::span<Device> devicesOfBackEnd(std::string_view name) {
    runtime::BackEnd* named = runtime::backEndNamed(
        runtime::meansDefault(name) ? runtime::defaultDevice().backEnd() : name);
    if (!named) throw runtime::Failure(concat("there is no back end named '", name, '\''));
    const runtime::Devices& all = named->devices();
    if (all.empty()) return {};
    // OpenCL lists the processor after the GPUs, and a program that spreads its work does not want
    // it.
    const size_t count = std::ranges::count(all, all[0]->isGpu(), &runtime::Device::isGpu);
    return {DeviceAccess::outer(*all[0]), count};
}

std::span<Device> devicesOfDefaultAndCpu() {
    const std::span<Device> first = devicesOfBackEnd("");
    const std::span<Device> cpus = devicesOfBackEnd("cpu");
    if (first.data() == cpus.data()) return cpus;
    static std::vector<Device>& both = [&]() -> auto& {
        auto& joined = *new std::vector(first.begin(), first.end());
        joined.insert(joined.end(), cpus.begin(), cpus.end());
        return joined;
    }();
    return both;
}

} // namespace

Device* getDevices(const char* backEnd, unsigned* count) {
    std::span<Device> found;
    runtime::attempt("getDevices", BR_ERROR_NOT_SUPPORTED, [&] {
        const std::string_view name = backEnd ? backEnd : "";
        found = name == "all" ? devicesOfDefaultAndCpu() : devicesOfBackEnd(name);
    });
    if (count) *count = found.size();
    return found.data();
}

Device* useDevices(Device* devices, unsigned count, unsigned* earlierCount) {
    Device* earlier = nullptr;
    runtime::attempt("useDevices", BR_ERROR_INVALID_PARAMATER, [&] {
        if (!devices || count == 0) throw runtime::Failure("it was given no device");
        earlier = DeviceAccess::outer(runtime::currentDevice());
        runtime::deviceOfThread() = &DeviceAccess::inner(*devices);
    });
    if (earlierCount) *earlierCount = earlier ? 1 : 0;
    return earlier;
}

Device* detail::deviceOf(const BasicStream& given, unsigned* count) {
    Device* device = nullptr;
    runtime::operate(
        given, "getDevices", BR_ERROR_INVALID_PARAMATER,
        [&](const runtime::View& view) { device = DeviceAccess::outer(view.device()); });
    if (count) *count = device ? 1 : 0;
    return device;
}

} // namespace brook
