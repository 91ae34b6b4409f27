// What --print-after prints.
#pragma once

#include "ir/ir.h"

#include <mutex>
#include <set>

namespace brook::driver {

/// Collects the IR after the chosen passes, and prints it to stderr when it is destroyed, so also
/// after an internal error. It sorts what it prints, since passes run on several threads.
class PassListing {
public:
    explicit PassListing(std::vector<std::string> chosen) : chosen_(std::move(chosen)) {}
    ~PassListing();

    /// Empty if no pass is chosen. It must not be called after the listing is gone.
    ir::PassObserver observer();

private:
    std::vector<std::string> chosen_;
    std::mutex mutex_;
    /// Each pass's place in the pipeline, and its text. A set, since variants repeat work.
    std::set<std::pair<ptrdiff_t, std::string>> listings_;
};

} // namespace brook::driver
