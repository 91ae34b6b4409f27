// What brcc refuses, so that it never runs out of time, memory or stack. docs/language.md lists
// them.
#pragma once

#include <cstddef>

namespace brook::frontend::limits {

constexpr int nesting = 200;
constexpr size_t tokensInExpression = 20'000;
constexpr size_t tokensInFile = 10'000'000;
constexpr size_t elsesInKernel = 10'000;
constexpr size_t instructionsInKernel = 1'000'000;
constexpr int stepsOfConstant = 50'000'000;
constexpr size_t parameters = 120;
constexpr size_t scalarsInElement = 1024;
constexpr size_t localBytes = size_t{128} << 10;
constexpr int impliedInstances = 256;
constexpr int groupSize = 1024;
constexpr size_t sharedBytes = size_t{32} << 10;
constexpr size_t localBytesInGroup = size_t{1} << 20;
constexpr size_t typeBytes = size_t{1} << 20;

} // namespace brook::frontend::limits
