// Inside the runtime, failures are exceptions. They turn into the user's kind at its edge.
#pragma once

#include "default_arithmetic.h"
#include "fork.h"
#include "observe/spans.h"
#include "support/text.h"

#include <brook/core/error.h>

#include <optional>
#include <stdexcept>

namespace brook::runtime {

struct Failure : std::runtime_error {
    explicit Failure(const std::string& message, BRerror code = BR_NO_ERROR, bool isRepeat = false)
        : std::runtime_error(message), code(code), isRepeat(isRepeat) {}

    BRerror code;  ///< If none, that of the operation that failed.
    bool isRepeat; ///< The user has been told, and it is only spreading.
};

struct OutOfMemory : Failure {
    using Failure::Failure;
};

/// Some of the work may have run. Any other failure of a launch leaves its memory as it was.
struct Interrupted : Failure {
    using Failure::Failure;
};

/// Tells the user of the exception in flight, by printing or by throwing RuntimeError, and gives
/// what is to stay on the streams.
Failure reportFailure(std::string_view operation, BRerror code);

/// Prints a warning, unless the same one has been printed before.
void warnOnce(const std::string& message);

/// How many operations of the API the calling thread is inside.
inline thread_local int operationDepth = 0;

/// Runs `body`, and gives its failure if it had one. Where one operation is built on another, the
/// inner one's failure is thrown on to the outer.
template <typename Body>
std::optional<Failure> attempt(std::string_view operation, BRerror code, const Body& body) {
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
        return std::nullopt;
    } catch (const std::exception&) {
        if (operationDepth > 0) throw;
        return reportFailure(operation, code);
    }
}

} // namespace brook::runtime
