// What the code that brcc writes needs. Nothing here is for programs to use.
#ifndef BROOK_CORE_GENERATED_H
#define BROOK_CORE_GENERATED_H

#include "basic_stream.h"

// Raised with any change below. Code from another brcc then stops with a message.
#define BROOK_DETAIL_GENERATED_FORMAT 3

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

// Under -masm=intel, GCC's own code needs Intel's syntax back after ours. No macro tells of that
// option, but `push 1` has two bytes only in Intel's syntax. Clang reads each asm on its own.
#ifdef __clang__
#define BROOK_DETAIL_IN_ATT_SYNTAX(assembly) ".att_syntax\n" assembly
#else
#define BROOK_DETAIL_IN_ATT_SYNTAX(assembly)                                                       \
    ".pushsection .text\n.set .Lbrook_before, .\npush 1\n.set .Lbrook_push, . - .Lbrook_before\n"  \
    ".popsection\n.att_syntax\n" assembly                                                          \
    ".if .Lbrook_push == 2\n.intel_syntax noprefix\n.endif\n"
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

struct GenericImage {
    const char* name;
    const int* typeOfParameter; ///< -1 where it is not generic.
    int parameterCount;
    const ElementType* types; ///< Those of each instance in turn.
    int typeCount;
    KernelImage* const* instances;
    int instanceCount;
};

/// A stream, or bytes on the host.
class Argument {
public:
    Argument(const BasicStream& given) : stream_(&given), data_(0), type_() {}
    Argument(const BasicStream* given, ElementType /*type*/) : stream_(given), data_(0), type_() {}
    Argument(const void* data, ElementType type) : stream_(0), data_(data), type_(type) {}
    Argument(const void* data, size_t size) : stream_(0), data_(data), type_() {
        type_.size = size;
    }

    const BasicStream* asStream() const { return stream_; }
    const void* data() const { return data_; }
    size_t size() const { return type_.size; }
    const ElementType& type() const { return type_; }

private:
    const BasicStream* stream_;
    const void* data_;
    ElementType type_;
};

// The user's own types are not declared where brcc declares the kernels. These stand for them.

struct AnyValue : Argument {
    template <typename T>
    AnyValue(const T& value) : Argument(addressOf(&value), elementTypeOf<T>()) {}
    AnyValue(const void* value, ElementType type) : Argument(value, type) {}

private:
    struct ThisParameterTakesNoStream {};
    static const void* addressOf(const void* value) { return value; }
    static ThisParameterTakesNoStream addressOf(const BasicStream*);
};

struct AnyResult : Argument {
    AnyResult(const BasicStream& given) : Argument(given) {}
    template <typename T> AnyResult(T& variable) : Argument(&variable, elementTypeOf<T>()) {}
};

/// For a gather array with fixed extents.
struct AnyTable : Argument {
    AnyTable(const BasicStream& given) : Argument(given) {}
    AnyTable(const void* first) : Argument(of(first)) {}
    template <typename T> AnyTable(volatile T* first) : Argument(of(first)) {}
    template <typename T, size_t length> AnyTable(T (&array)[length]) : Argument(of(array)) {}

private:
    static Argument of(const HostSource& table) {
        return Argument(table.first(), table.contents());
    }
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
/// Calls the instance that has the `typeCount` given types first, and suits the arguments.
BROOK_API void call(const GenericImage& kernel, const ElementType* types, int typeCount,
                    const Argument* arguments);

} // namespace detail
} // namespace brook

#endif
