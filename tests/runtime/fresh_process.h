// The runtime reads its environment once, so a test that sets a variable needs a process of its
// own.
#pragma once

#include "streams.h"

#include <cstdlib>
#include <thread>

/// Runs `body` with the variable set, and matches all that the process prints to stderr.
template <typename Body>
void expectWith(const char* variable, const char* value, const Body& body,
                const testing::Matcher<const std::string&>& printed) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto run = [&] {
        setenv(variable, value, 1);
        body();
        brook::lastError(); // Failures that the body provoked are not to change the exit status.
        const auto end = [] { std::exit(testing::Test::HasFailure()); };
        // Oclgrind writes to thread-local data that exit has freed, if this thread has any.
        if (isUnderOclgrind()) std::thread(end).join();
        end();
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), printed);
}
