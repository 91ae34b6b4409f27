#include "double.h"

#include "codegen/common/arguments.h"

#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <string_view>

DriverDouble& driverDouble() {
    static DriverDouble state;
    return state;
}

bool DriverDouble::fails(const char* function) {
    const int call = ++calls;
    const std::string_view name = function;
    if (name.ends_with("Synchronize") || name == "cuMemcpyDtoH_v2") ++waits;
    if ((name == "cuLaunchKernel" || name == "clEnqueueNDRangeKernel") &&
        ++launches == failingLaunch)
        failingCall = call;
    if (failingCall == 0 || call < failingCall || call >= failingCall + failingCount) return false;
    failedFunction = function;
    return true;
}

char* DriverDouble::allocate(size_t bytes) {
    if (bytesInUse + bytes > memoryBytes) return nullptr;
    auto* memory = static_cast<char*>(std::malloc(bytes));
    std::memset(memory, 0xAB, bytes);
    bytesInUse += sizeOf(memory);
    return memory;
}

void DriverDouble::release(char* memory) {
    bytesInUse -= sizeOf(memory);
    std::free(memory);
}

size_t DriverDouble::sizeOf(const char* memory) {
    return malloc_usable_size(const_cast<char*>(memory));
}

// Of whole streams, which are long in x alone or in w alone.
void DriverDouble::increment(const void* arguments, const char* from, char* to) {
    brook::codegen::LaunchHeader header;
    std::memcpy(&header, arguments, sizeof header);
    const int axis = header.end[3] > 1 ? 3 : 0;
    for (int index = header.first[axis]; index < header.end[axis]; ++index)
        reinterpret_cast<float*>(to)[index] = reinterpret_cast<const float*>(from)[index] + 1;
}

void DriverDouble::copyRows(char* to, size_t toPitch, const char* from, size_t fromPitch,
                            size_t bytes, size_t rows) {
    for (size_t row = 0; row < rows; ++row)
        std::memcpy(to + row * toPitch, from + row * fromPitch, bytes);
}
