// Brook+'s way to choose a device for each thread.
#ifndef BROOK_DEVICE_H
#define BROOK_DEVICE_H

#include "core/api.h"

namespace brook {

namespace detail {
struct DeviceAccess;
}

class BROOK_API Device {
public:
    /// "cpu" for the cpu back end, and "cal" for any other.
    const char* getType() const;
    /// The graphics APIs with which it shares textures. There are none, so the text is empty.
    const char* getBindings() const { return ""; }
    /// As `deviceName` gives it.
    const char* name() const;

private:
    friend struct detail::DeviceAccess;

    void* device_;
};

/// An array of a back end's devices, which stays valid until exit. "cal" and null mean the default
/// back end, and "all" means its devices and then the cpu's.
BROOK_API Device* getDevices(const char* backEnd, unsigned* count);

/// The calling thread's new streams will live on the first of these. Returns the thread's earlier
/// device.
BROOK_API Device* useDevices(Device* devices, unsigned count, unsigned* earlierCount);

} // namespace brook

#endif
