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

using CopyRows = std::function<void(const Rows& to, const Rows& from, size_t bytes, size_t count)>;

/// Splits a copy between boxes of one shape into as few sets of rows as their gaps allow.
void splitIntoRows(size_t elementBytes, const CopySide& to, const CopySide& from,
                   const CopyRows& copyRows);
void copyBox(Device& device, size_t elementBytes, const CopySide& to, const CopySide& from,
             const std::function<observe::Label()>& label = {});

} // namespace brook::runtime
