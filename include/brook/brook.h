// Everything that host code needs.
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "CPUThread.h"
#include "Device.h"
#include "Stream.h"
#include "core/device.h"

// Brook+ made these names global. The rest of the namespace stays out of a program's way.
namespace brook {
namespace detail {
namespace brookplus_names {
using brook::Device;
using brook::getDevices;
using brook::Stream;
using brook::useDevices;
} // namespace brookplus_names
} // namespace detail
} // namespace brook
using namespace brook::detail::brookplus_names;

#endif
