// What the code that brcc writes needs. Nothing here is for programs to use.
#ifndef BROOK_CORE_GENERATED_H
#define BROOK_CORE_GENERATED_H

#include "basic_stream.h"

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
    CpuEntry scalar;    ///< Null in a variant that only vectors gain from.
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
    Argument(const BasicStream& given) : stream_(&given), data_(0), size_(0) {}
    Argument(const BasicStream* given, size_t /*size*/) : stream_(given), data_(0), size_(0) {}
    Argument(const void* data, size_t size) : stream_(0), data_(data), size_(size) {}

    const BasicStream* asStream() const { return stream_; }
    const void* data() const { return data_; }
    size_t size() const { return size_; }

private:
    const BasicStream* stream_;
    const void* data_;
    size_t size_;
};

// The user's own types are not declared where brcc declares the kernels. These stand for them.

struct AnyValue : Argument {
    template <typename T> AnyValue(const T& value) : Argument(addressOf(&value), sizeof(T)) {}

private:
    struct ThisParameterTakesNoStream {};
    static const void* addressOf(const void* value) { return value; }
    static ThisParameterTakesNoStream addressOf(const BasicStream*);
};

struct AnyResult : Argument {
    AnyResult(const BasicStream& given) : Argument(given) {}
    template <typename T> AnyResult(T& variable) : Argument(&variable, sizeof(T)) {}
};

/// For a gather array with fixed extents.
struct AnyTable : Argument {
    AnyTable(const BasicStream& given) : Argument(given) {}
    AnyTable(const void* first) : Argument(first, 0) {}
};

BROOK_API void setDomainOffset(KernelImage& kernel, uint4 offset);
BROOK_API void setDomainSize(KernelImage& kernel, uint4 size);

/// A kernel as Brook+ has it. Both settings hold for the calling thread's next call of it.
template <typename Kernel> struct KernelObject {
    void domainOffset(uint4 offset) const { setDomainOffset(Kernel::image(), offset); }
    void domainSize(uint4 size) const { setDomainSize(Kernel::image(), size); }
};

/// Tells the runtime, before it chooses a device, what the file's code needs.
BROOK_API int announce(const FileImage& file);

BROOK_API void call(KernelImage& kernel, const Argument* arguments);

} // namespace detail
} // namespace brook

#endif
