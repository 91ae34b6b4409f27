#pragma once
#include <cstdlib>
inline int tuned(const char* name, int otherwise) {
    const char* v = std::getenv(name);
    return v ? std::atoi(v) : otherwise;
}
