// Inside the runtime, failures are exceptions. They turn into the user's kind at its edge.
#pragma once

#include "base/observe/spans.h"
#include "default_arithmetic.h"
#include "fork.h"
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

/// Prints the exception in flight, unless failures are to throw, and counts it as uncollected.
/// Gives what is to stay on the streams, which is a repeat from then on.
Failure recordFailure(std::string_view operation, BRerror code);
/// Makes a recorded failure the calling thread's last.
void setLastFailure(const Failure& failure);
/// The same, and throws RuntimeError if failures are to throw.
void raiseFailure(const Failure& failure);

/// Prints a warning, unless the same one has been printed before.
void warnOnce(const std::string& message);

/// How many operations of the API the calling thread is inside.
inline thread_local int operationDepth = 0;

/// Runs `body`. If it fails, `handle` is called with the recorded failure. Where one operation is
/// built on another, the inner one's failure is thrown on to the outer.
template <typename Body, typename Handle>
void runOperation(std::string_view operation, BRerror code, const Body& body,
                  const Handle& handle) {
    struct Inside {
        Inside() { ++operationDepth; }
        ~Inside() { --operationDepth; }
    };
    // An operation may parse, fold and print a kernel's constants, and run a driver's compiler.
    const DefaultArithmetic arithmetic;
    const ForkGuard guard;
    try {
        requireSoundProcess();
        const observe::Span span(observe::Kind::Call, operationDepth == 0 ? operation : "");
        const Inside inside;
        body();
    } catch (const std::exception&) {
        if (operationDepth > 0) throw;
        Failure failure = recordFailure(operation, code);
        handle(failure);
    }
}

/// Runs an operation of the API. `mark` leaves a failure on its outputs, before that can be thrown.
template <typename Body, typename Mark>
void attempt(std::string_view operation, BRerror code, const Body& body, const Mark& mark) {
    runOperation(operation, code, body, [&](Failure& failure) {
        mark(failure);
        raiseFailure(failure);
    });
}

/// For an operation that has no outputs.
template <typename Body> void attempt(std::string_view operation, BRerror code, const Body& body) {
    runOperation(operation, code, body, raiseFailure);
}

} // namespace brook::runtime
