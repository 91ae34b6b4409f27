// Brings a kernel's printf and assert to the host.
#pragma once

#include "api/stream_call.h"

namespace brook::runtime {

class MessageLog {
public:
    /// Gives the call its log.
    MessageLog(StreamCall& call, const Space& space);

    /// Waits for the call, and prints its messages in the order of their positions. Then throws
    /// Failure for the first position at which an assertion failed.
    void deliver() const;

private:
    void print(uint64_t length) const;

    const ir::Kernel& kernel_;
    const Space& space_;
    int headerWords_;
    View words_;
};

} // namespace brook::runtime
