// Inside the runtime, failures are exceptions. They turn into the user's kind at its edge.
#pragma once

#include "support/text.h"
#include "uncollected.h"

#include <brook/core/error.h>

#include <stdexcept>
#include <utility>

namespace brook::runtime {

struct Failure : std::runtime_error {
    explicit Failure(const std::string& message, BRerror code = BR_NO_ERROR, bool isRepeat = false,
                     FailureIds ids = {})
        : std::runtime_error(message), code(code), isRepeat(isRepeat), ids(std::move(ids)) {}

    BRerror code;   ///< If none, that of the operation that failed.
    bool isRepeat;  ///< The user has been told, and it is only spreading.
    FailureIds ids; ///< Of the failures that it stands for. Most get one when they are recorded.
};

struct OutOfMemory : Failure {
    using Failure::Failure;
};

/// Some of the work may have run. Any other failure of a launch leaves its memory as it was.
struct Interrupted : Failure {
    using Failure::Failure;
};

/// The exception in flight, with the operation's name and code unless it has its own.
Failure describeException(std::string_view operation, BRerror code);
/// Prints the exception in flight, unless failures are to throw, and counts it as uncollected.
/// Gives what is to stay on the streams, which is a repeat from then on.
Failure recordFailure(std::string_view operation, BRerror code);
/// Makes a recorded failure the calling thread's last.
void setLastFailure(const Failure& failure);
/// The same, and throws RuntimeError if failures are to throw.
void raiseFailure(const Failure& failure);

/// Prints a warning, unless the same one has been printed before.
void warnOnce(const std::string& message);

} // namespace brook::runtime
