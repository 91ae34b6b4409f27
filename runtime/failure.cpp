#include "failure.h"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>
#include <utility>

namespace brook {
namespace {

std::atomic<bool> throwsOnError = false;
thread_local BRerror lastCode = BR_NO_ERROR;

runtime::Failure describeException(std::string_view operation, BRerror code) {
    try {
        throw;
    } catch (const runtime::Failure& failure) {
        return runtime::Failure(
            failure.isRepeat ? failure.what() : concat(operation, ": ", failure.what()),
            failure.code == BR_NO_ERROR ? code : failure.code, failure.isRepeat);
    } catch (const std::bad_alloc&) {
        return runtime::Failure(concat(operation, ": out of host memory"), code);
    } catch (const std::exception& other) {
        return runtime::Failure(concat(operation, ": ", other.what()), code);
    }
}

} // namespace

runtime::Failure runtime::reportFailure(std::string_view operation, BRerror code) {
    Failure failure = describeException(operation, code);
    lastCode = failure.code;
    if (throwsOnError) throw RuntimeError(failure.code, failure.what());
    if (!failure.isRepeat) std::fprintf(stderr, "brook: error: %s\n", failure.what());
    return failure;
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

BRerror lastError() { return std::exchange(lastCode, BR_NO_ERROR); }

} // namespace brook
