// The log through which a kernel's messages reach the host. It is an array of 64-bit words.
#pragma once

#include <cstddef>

namespace brook::ir::log {

/// This word counts the words of all records, including those that did not fit in the log.
constexpr int lengthWord = 0;
/// From this word on, the host puts the strides of y, z and w, which give a position's number.
constexpr int firstStride = 1;
/// From this word on, each message has one. That of an assertion is zero, or the complement of the
/// lowest number of a position at which it failed.
constexpr int firstFailure = 4;

/// A printf appends a record: its message's index, its position's number, and its values' bits.
inline int firstRecord(size_t messageCount) {
    return firstFailure + static_cast<int>(messageCount);
}
constexpr int wordsBeforeValues = 2;

} // namespace brook::ir::log
