// The edge of the API, where the runtime's exceptions become the failures that a program sees.
// Operations do not nest: what lies inside one calls functions that throw.
#pragma once

#include "base/default_arithmetic.h"
#include "base/failure.h"
#include "base/fork.h"
#include "base/observe/spans.h"

namespace brook::runtime {

/// Runs `body` with what every operation needs. Its exceptions go on to the caller.
template <typename Body> void runOperation(std::string_view operation, const Body& body) {
    // An operation may parse, fold and print a kernel's constants, and run a driver's compiler.
    const DefaultArithmetic arithmetic;
    requireSoundProcess();
    const observe::Span span(observe::Kind::Call, operation);
    body();
}

/// If `body` fails, `handle` is called with the recorded failure.
template <typename Body, typename Handle>
void tryOperation(std::string_view operation, BRerror code, const Body& body,
                  const Handle& handle) {
    const ForkGuard guard;
    try {
        runOperation(operation, body);
    } catch (const std::exception&) {
        Failure failure = recordFailure(operation, code);
        handle(failure);
    }
}

/// Reports a failure as the program has asked. `mark` first leaves it on the operation's outputs.
template <typename Body, typename Mark>
void attempt(std::string_view operation, BRerror code, const Body& body, const Mark& mark) {
    tryOperation(operation, code, body, [&](Failure& failure) {
        mark(failure);
        raiseFailure(failure);
    });
}

/// For an operation that has no outputs.
template <typename Body> void attempt(std::string_view operation, BRerror code, const Body& body) {
    tryOperation(operation, code, body, raiseFailure);
}

} // namespace brook::runtime
