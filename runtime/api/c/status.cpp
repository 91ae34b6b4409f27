#include "api/c/status.h"

#include <array>
#include <cstdio>

namespace brook::runtime::c {
namespace {

// As long as RuntimeError's. A thread_local string would be gone before the handlers of exit run.
thread_local std::array<char, 1024> lastMessage{};

} // namespace

brook_status classifyException(brook_status otherwise) try { throw; } catch (const OutOfMemory&) {
    return BROOK_OUT_OF_MEMORY;
} catch (const std::bad_alloc&) {
    return BROOK_OUT_OF_MEMORY;
} catch (const Failure& failure) {
    if (failure.code == BR_ERROR_NOT_SUPPORTED) return BROOK_NOT_SUPPORTED;
    if (failure.isRepeat) return BROOK_EARLIER_FAILURE;
    return failure.code == BR_ERROR_INVALID_PARAMATER ? BROOK_INVALID_ARGUMENT : otherwise;
} catch (const std::exception&) {
    return BROOK_FAILED;
}

Failure collectException(std::string_view operation) {
    Failure failure = describeException(operation, BR_ERROR_KERNEL);
    std::snprintf(lastMessage.data(), lastMessage.size(), "%s", failure.what());
    uncollected::collect(failure.ids);
    return failure;
}

void refuse(const std::string& message) { throw Failure(message, BR_ERROR_INVALID_PARAMATER); }

} // namespace brook::runtime::c

const char* brook_message() { return brook::runtime::c::lastMessage.data(); }
