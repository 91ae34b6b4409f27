// The state of a thread's `with brook.fuse():`. It is a FusionScope, and keeps the arrays of its
// calls alive until those have run.
#pragma once

#include "wrapping.h"

#include <brook/interop.h>

namespace brook::python {

class FuseBlock {
public:
    /// Null outside one.
    static FuseBlock* ofThread();
    static void enter();
    static void leave();
    /// Gives all arrays their values, if a block is open. It must come before their library reads
    /// one.
    static void settle();

    const std::vector<Wrapping>& wrappings() const { return wrappings_; }
    void keep(const std::vector<Wrapping>& wrappings, const std::vector<Queue>& queues);
    /// Whether a loop has made it keep so much that it is time to settle.
    bool isFull() const;

private:
    void runCalls();

    int depth_ = 0;
    std::unique_ptr<FusionScope> scope_ = std::make_unique<FusionScope>();
    std::vector<Wrapping> wrappings_;
    std::vector<Queue> queues_;
    size_t ownBytes_ = 0;
};

} // namespace brook::python
