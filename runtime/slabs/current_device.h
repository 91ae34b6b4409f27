// The device that a program's streams are on, unless it says otherwise.
#pragma once

#include "device/back_ends.h"

namespace brook::runtime {

/// What brrun and the environment choose. Throws Failure, which is a repeat after the first time.
Device& defaultDevice();

/// Null until the calling thread has chosen or used one.
Device*& deviceOfThread();
/// The thread's device, or else the default.
Device& currentDevice();
/// The device for streams in the host's own memory: the thread's if that can address it.
Device& hostDevice();

/// The device with the host's memory behind it, for a stream that is too large for it alone. Null
/// if that would be no larger.
Device* overflowOf(Device& device);
/// The same if a stream has needed it, and else null.
Device* usedOverflowOf(Device& device);

} // namespace brook::runtime
