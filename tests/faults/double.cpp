#include "double.h"

#include "mapping/arguments.h"

#include <cstdlib>
#include <cstring>
#include <malloc.h>

DriverDouble& driverDouble() {
    static DriverDouble state;
    return state;
}

bool DriverDouble::fails(const char* function) {
    const int call = ++calls;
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

// Of whole streams.
void DriverDouble::increment(const void* arguments, const char* from, char* to) {
    brook::mapping::LaunchHeader header;
    std::memcpy(&header, arguments, sizeof header);
    for (int index = header.first[0]; index < header.end[0]; ++index)
        reinterpret_cast<float*>(to)[index] = reinterpret_cast<const float*>(from)[index] + 1;
}

void DriverDouble::copyRows(char* to, size_t toPitch, const char* from, size_t fromPitch,
                            size_t bytes, size_t rows) {
    for (size_t row = 0; row < rows; ++row)
        std::memcpy(to + row * toPitch, from + row * fromPitch, bytes);
}
