#pragma once

#include "device/device.h"
#include "launch/box.h"

namespace brook::runtime {

/// The source or the target of a copy.
struct CopySide {
    Memory memory;
    Box box;
    bool isOnHost = false;
};

/// Copies between boxes of one shape, in as few pieces as their gaps allow.
void copyBox(Device& device, size_t elementBytes, const CopySide& to, const CopySide& from,
             const std::function<observe::Label()>& label = {});

} // namespace brook::runtime
