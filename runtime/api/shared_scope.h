// The shared streams that a thread's FusionScope has unpinned. See the Note on shared memory in
// graph/graph.h. Like the thread's device, the scope is a setting of the thread.
#pragma once

#include "api/stream_cell.h"

namespace brook::runtime {

class SharedScope {
public:
    /// Null unless the thread has one open.
    static SharedScope* ofThread();

    static void open();
    /// The outermost pins every stream again. Throws the first failure, after trying them all.
    static void close();

    /// Takes the shared streams of a call. Gives false if that must run at once.
    bool admit(std::span<const std::shared_ptr<StreamCell>> cells);
    /// Does nothing unless this scope has unpinned it.
    void release(const StreamCell& cell);
    /// Must come before any use of a shared stream.
    void releaseAliasesOf(const StreamCell& cell);

private:
    template <typename IsWanted> void releaseIf(const IsWanted& isWanted);

    int depth_ = 0;
    std::vector<std::shared_ptr<StreamCell>> cells_;
};

} // namespace brook::runtime
