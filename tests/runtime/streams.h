#pragma once

#include <brook/brook.h>

#include <gmock/gmock.h>

#include <cstdlib>
#include <vector>

using Floats = std::vector<float>;

/// The tests provoke failures, which would otherwise end the program with a status of 1.
struct CollectsFailures : testing::Environment {
    void TearDown() override { brook::lastError(); }
};
inline const auto* const collectsFailures = testing::AddGlobalTestEnvironment(new CollectsFailures);

inline bool isUnderOclgrind() { return std::getenv("OCLGRIND_CHECK_API") != nullptr; }

/// A count that Oclgrind, which interprets its kernels, can get through too.
inline int large(int count) { return isUnderOclgrind() ? count / 256 : count; }

inline brook::Stream<float> streamOf(const brook::Shape& shape, const Floats& values) {
    brook::Stream<float> stream(shape);
    stream.read(values.data());
    return stream;
}

/// What a write leaves alone stays -1.
inline Floats contentsOf(const brook::stream& stream) {
    Floats values(stream.size(), -1);
    stream.write(values.data());
    return values;
}

template <typename Action> std::string errorsOf(const Action& action) {
    testing::internal::CaptureStderr();
    action();
    return testing::internal::GetCapturedStderr();
}
