// The edge of the C API, where the runtime's exceptions become a status and a message.
#pragma once

#include "api/operation.h"

#include <brook/brook_c.h>

namespace brook::runtime::c {

/// The status of the exception in flight, which is `otherwise` if its kind says nothing.
brook_status classifyException(brook_status otherwise);
/// Describes the exception in flight to the calling thread. Gives what is to stay on the streams.
Failure collectException(std::string_view operation);

/// Runs `body` as one operation. `mark` leaves its failure on the outputs.
template <typename Body, typename Mark>
brook_status statusOf(std::string_view operation, brook_status otherwise, const Body& body,
                      const Mark& mark) {
    const ForkGuard guard;
    try {
        runOperation(operation, body);
        return BROOK_OK;
    } catch (const std::exception&) {
        mark(collectException(operation));
        return classifyException(otherwise);
    }
}

template <typename Body>
brook_status statusOf(std::string_view operation, brook_status otherwise, const Body& body) {
    return statusOf(operation, otherwise, body, [](const Failure& /*failure*/) {});
}

/// Throws a Failure whose status is BROOK_INVALID_ARGUMENT.
[[noreturn]] void refuse(const std::string& message);

template <typename T> T* required(T* pointer, std::string_view name) {
    if (!pointer) refuse(concat('\'', name, "' is null"));
    return pointer;
}

/// For a function that gives what `make` does through its parameter `name`.
template <typename Result, typename Make>
brook_status give(std::string_view operation, brook_status otherwise, Result* result,
                  std::string_view name, const Make& make) {
    if (result) *result = {};
    return statusOf(operation, otherwise, [&] {
        required(result, name);
        *result = make();
    });
}

} // namespace brook::runtime::c
