// Brook works in each device's primary context. The thread's current context belongs to the host
// program, so Brook's is current only while it calls the driver.
#pragma once

#include "base/once.h"
#include "device/cuda/driver.h"

namespace brook::runtime::cuda {

class PrimaryContext {
public:
    explicit PrimaryContext(int device) : device_(device) {}

    /// Retains the context on first use, for the life of the process.
    Context get();

private:
    int device_;
    Once retained_;
    Context context_ = nullptr;
};

/// Makes a context current, and at its end puts back the one that was, or none.
class ContextScope {
public:
    explicit ContextScope(Context context);
    explicit ContextScope(PrimaryContext& context) : ContextScope(context.get()) {}
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope();

private:
    Context ours_;
    Context theirs_ = nullptr;
};

} // namespace brook::runtime::cuda
