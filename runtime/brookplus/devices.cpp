#include "back_ends.h"
#include "stream_handle.h"

#include <brook/brookplus/functions.h>

#include <algorithm>
#include <map>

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
    return DeviceAccess::inner(*this).backEnd() == "cpu" ? "cpu" : "cal";
}
const char* Device::name() const { return DeviceAccess::inner(*this).name().c_str(); }

Device* getDevices(const char* backEnd, unsigned* count) {
    Device* first = nullptr;
    if (count) *count = 0;
    runtime::attempt("getDevices", BR_ERROR_NOT_SUPPORTED, [&] {
        const bool isDefault = !backEnd || runtime::meansDefault(backEnd);
        runtime::BackEnd* named =
            runtime::backEndNamed(isDefault ? runtime::defaultDevice().backEnd() : backEnd);
        if (!named) throw runtime::Failure(concat("there is no back end named '", backEnd, '\''));
        const runtime::Devices& all = named->devices();
        if (all.empty()) return;
        first = DeviceAccess::outer(*all[0]);
        // OpenCL lists the processor after the GPUs, and a program that spreads its work does not
        // want it.
        if (count) *count = std::ranges::count(all, all[0]->isGpu(), &runtime::Device::isGpu);
    });
    return first;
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
        [&](const runtime::View& view) { device = DeviceAccess::outer(*view.storage->device); });
    if (count) *count = device ? 1 : 0;
    return device;
}

} // namespace brook
