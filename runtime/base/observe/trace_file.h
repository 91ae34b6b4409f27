// Writes events in the array form of Chrome's trace format, which viewers open even without its
// end.
#pragma once

#include "base/observe/event.h"

#include <cstdio>

namespace brook::runtime::observe {

/// A failure is reported once, and the program goes on.
class TraceFile {
public:
    explicit TraceFile(const char* path);

    void nameTrack(int track, const std::string& name);
    void add(const Event& event);
    void close();

private:
    void flush();
    void fail();

    const char* path_;
    std::FILE* file_;
    int process_;
    int64_t origin_ = now();
    std::string ownIds_;
    std::string pending_;
};

} // namespace brook::runtime::observe
