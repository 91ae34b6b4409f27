// The failures that the program has not asked about. If one is left when it ends, an exit status of
// 0 becomes 1.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace brook::runtime {

/// Identifies a failure wherever it spreads, so that any stream that it reaches can collect it.
using FailureId = uint64_t;
using FailureIds = std::vector<FailureId>; ///< In ascending order.

// No one stream can hold these two, so each has one id for all the times that it happens.
inline constexpr FailureId noDeviceFailure = 0;
inline constexpr FailureId noShapeFailure = 1;

namespace uncollected {

FailureId newId();
/// If the failure is still there at exit, `unprinted` is printed then.
void add(FailureId id, const std::string& unprinted);
/// Whether the id is from `newId`, in this process and not in one that it was forked from.
bool isOwn(FailureId id);

/// Lets `collectThoseOfThread` collect these, on the calling thread.
void showToThread(const FailureIds& ids);
void collect(const FailureIds& ids);
void collectThoseOfThread();

/// Adds `more` to `ids`. When they grow many, the newer ones stand for the oldest, so that a loop
/// which keeps failing runs in constant memory.
void merge(FailureIds& ids, const FailureIds& more);

} // namespace uncollected
} // namespace brook::runtime
