// What the code that brcc writes needs. Nothing here is for programs to use.
#ifndef BROOK_CORE_GENERATED_H
#define BROOK_CORE_GENERATED_H

#include "basic_stream.h"
#include "format.h"

#if defined(__x86_64__) && defined(__LP64__) && defined(__ELF__) && defined(__GLIBC__)
#define BROOK_DETAIL_HAS_VECTOR_CODE
#endif

#ifdef BROOK_DETAIL_HAS_VECTOR_CODE
#define BROOK_DETAIL_VECTOR_CODE(address) address
#else
#define BROOK_DETAIL_VECTOR_CODE(address) 0
#endif

namespace brook {
namespace detail {

typedef void (*CpuEntry)(const void* arguments, void* const* buffers, int64_t begin, int64_t end);

// The first two members of these two structs are the same in every format. With them, the runtime
// refuses a call of stale code and leaves that error on its outputs.

/// The module of one .br file.
struct FileImage {
    int format;
    const char* name;
    // Copied from the module, since the device is chosen before any module is read.
    int cudaVersion;
    int cudaArchitecture;
    const char* module;      ///< In base64.
    const char* machineCode; ///< Null unless the host's linker has placed it.
    size_t machineCodeBytes; ///< Without the stubs of its imports.
    void* loaded;            ///< The runtime's own.
};

struct KernelImage {
    FileImage* file;
    /// A letter for each argument: `r` if it is only read, `w` if written, and `p` for a `vout`.
    const char* uses;
    int index;                  ///< Among the module's kernels.
    const CpuEntry* scalarCode; ///< By variant. Null in a module file.
    void* loaded;               ///< The runtime's own.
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

/// An integer that is a generic kernel's template argument passes as a type of that name.
template <long number> ElementType argumentOf() {
    struct Digits {
        Digits() : text() { __builtin_snprintf(text, sizeof text, "%ld", number); }
        char text[24];
    };
    static const Digits digits;
    const ElementType type = {1, 0, digits.text};
    return type;
}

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

/// While it lives, the runtime can look up the fields of the structs that the file's kernels take.
class BROOK_API StructSource {
public:
    explicit StructSource(FileImage& file);
    ~StructSource();

private:
    FileImage* file_;
};

BROOK_API void call(KernelImage& kernel, const Argument* arguments);
/// Calls the instance that has the `typeCount` given types first, and suits the arguments.
BROOK_API void call(const GenericImage& kernel, const ElementType* types, int typeCount,
                    const Argument* arguments);

} // namespace detail
} // namespace brook

#endif
