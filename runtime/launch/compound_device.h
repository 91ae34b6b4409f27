// A device that is made of others. It launches no code of its own, but takes whole calls, which it
// shares out among its members. runtime/slabs has the one kind.
#pragma once

#include "launch/call.h"
#include "launch/space.h"

namespace brook::runtime {

class CompoundDevice : public Device {
public:
    using Device::Device;

    bool isCompound() const final { return true; }
    virtual void run(Call& call, const Positions& positions) = 0;
};

} // namespace brook::runtime
