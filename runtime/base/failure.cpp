#include "failure.h"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>
#include <unistd.h>
#include <utility>

namespace brook {
namespace {

std::atomic<bool> throwsOnError = false;
thread_local BRerror lastCode = BR_NO_ERROR;
thread_local pid_t processOfLastCode = 0; ///< A forked child has a copy of its parent's code.

} // namespace

runtime::Failure runtime::describeException(std::string_view operation, BRerror code) {
    try {
        throw;
    } catch (const Failure& failure) {
        return Failure(failure.isRepeat ? failure.what() : concat(operation, ": ", failure.what()),
                       failure.code == BR_NO_ERROR ? code : failure.code, failure.isRepeat,
                       failure.ids);
    } catch (const std::bad_alloc&) {
        return Failure(concat(operation, ": out of host memory"), code);
    } catch (const std::exception& other) {
        return Failure(concat(operation, ": ", other.what()), code);
    }
}

runtime::Failure runtime::recordFailure(std::string_view operation, BRerror code) {
    Failure failure = describeException(operation, code);
    const bool throws = throwsOnError;
    if (!failure.isRepeat && !throws) std::fprintf(stderr, "brook: error: %s\n", failure.what());
    if (failure.ids.empty()) failure.ids = {uncollected::newId()};
    // A failure that only spreads is counted already, or has been collected.
    for (const FailureId id : failure.ids)
        if (!failure.isRepeat || !uncollected::isOwn(id))
            uncollected::add(id, throws ? failure.what() : "");
    failure.isRepeat = true;
    return failure;
}

void runtime::setLastFailure(const Failure& failure) {
    lastCode = failure.code;
    processOfLastCode = getpid();
    uncollected::showToThread(failure.ids);
}

void runtime::raiseFailure(const Failure& failure) {
    setLastFailure(failure);
    if (!throwsOnError) return;
    uncollected::collect(failure.ids);
    throw RuntimeError(failure.code, failure.what());
}

void runtime::warnOnce(const std::string& message) {
    static std::mutex mutex;
    static auto& told = *new std::set<std::string>;
    const std::lock_guard lock(mutex);
    if (told.insert(message).second) std::fprintf(stderr, "brook: warning: %s\n", message.c_str());
}

RuntimeError::RuntimeError(BRerror code, const char* message) : code_(code), message_() {
    std::snprintf(message_, sizeof message_, "%s", message);
}

const char* RuntimeError::what() const noexcept { return message_; }

void throwOnError(bool throws) { throwsOnError = throws; }

BRerror lastError() {
    const BRerror code = std::exchange(lastCode, BR_NO_ERROR);
    if (code == BR_NO_ERROR || processOfLastCode != getpid()) return BR_NO_ERROR;
    runtime::uncollected::collectThoseOfThread();
    return code;
}

} // namespace brook
