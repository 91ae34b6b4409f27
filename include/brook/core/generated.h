// What the code that brcc writes needs. Nothing here is for programs to use.
#ifndef BROOK_CORE_GENERATED_H
#define BROOK_CORE_GENERATED_H

#include "stream.h"

// Raised with any change below. Code from another brcc then stops with a message.
#define BROOK_DETAIL_GENERATED_FORMAT 1

#if defined(__x86_64__) && defined(__LP64__) && defined(__ELF__) && defined(__GLIBC__)
#if __GLIBC_PREREQ(2, 35) // Its libmvec has all of Brook's functions.
#define BROOK_DETAIL_HAS_VECTOR_CODE
#endif
#endif

#ifdef BROOK_DETAIL_HAS_VECTOR_CODE
#define BROOK_DETAIL_VECTOR_CODE(entry) entry
#else
#define BROOK_DETAIL_VECTOR_CODE(entry) 0
#endif

namespace brook {
namespace detail {

typedef void (*CpuEntry)(const void* arguments, void* const* buffers, int64_t begin, int64_t end);

/// One .br file.
struct FileImage {
    const char* fingerprint; // These two come first in every format.
    const char* name;
    const char* ptx; ///< Null if brcc found no NVRTC.
    int cudaVersion; ///< Of the NVRTC that made the PTX.
};

struct CpuCode {
    int variant;
    CpuEntry scalar;
    CpuEntry vector[3]; ///< For each instruction set, or null.
};

struct KernelImage {
    const FileImage* file;
    const char* ir;
    const CpuCode* cpuCode;
    int cpuCodeCount;
    void* loaded; ///< The runtime's own.
};

/// A stream, or bytes on the host.
class Argument {
public:
    Argument(const stream& given) : stream_(&given), data_(0), size_(0) {}
    Argument(const void* data, size_t size) : stream_(0), data_(data), size_(size) {}

    const stream* asStream() const { return stream_; }
    const void* data() const { return data_; }
    size_t size() const { return size_; }

private:
    const stream* stream_;
    const void* data_;
    size_t size_;
};

// The user's own types are not declared where brcc declares the kernels. These stand for them.

struct AnyValue : Argument {
    template <typename T> AnyValue(const T& value) : Argument(&value, sizeof(T)) {}

private:
    AnyValue(const stream&);
    template <typename T> AnyValue(const Stream<T>&);
};

struct AnyResult : Argument {
    AnyResult(const stream& given) : Argument(given) {}
    AnyResult(stream& given) : Argument(given) {}
    template <typename T> AnyResult(const Stream<T>& given) : Argument(given) {}
    template <typename T> AnyResult(Stream<T>& given) : Argument(given) {}
    template <typename T> AnyResult(T& variable) : Argument(&variable, sizeof(T)) {}
};

/// For a gather array with fixed extents.
struct AnyTable : Argument {
    AnyTable(const stream& given) : Argument(given) {}
    AnyTable(const void* first) : Argument(first, 0) {}
};

/// Tells the runtime, before it chooses a device, what the file's code needs.
BROOK_API int announce(const FileImage& file);

BROOK_API void call(KernelImage& kernel, const Argument* arguments);

} // namespace detail
} // namespace brook

#endif
