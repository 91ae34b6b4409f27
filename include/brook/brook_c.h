// Brook for C99, and for languages that call C. docs/c-api.md gives the rules.
//
// A function that returns a status and fails gives null in place of its result, and
// brook_message() says why.
#ifndef BROOK_BROOK_C_H
#define BROOK_BROOK_C_H

#include "core/api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum brook_status {
    BROOK_OK = 0,
    BROOK_INVALID_ARGUMENT, ///< A wrong type, shape, count, name or pointer.
    BROOK_BAD_MODULE,       ///< It is missing, damaged, or of another format.
    BROOK_NOT_SUPPORTED,    ///< There is no such device, or it cannot do this.
    BROOK_OUT_OF_MEMORY,
    BROOK_EARLIER_FAILURE, ///< A stream has no values, since what was to write it failed.
    BROOK_FAILED           ///< A driver failed, or a kernel's assertion did.
} brook_status;

/// Of the calling thread's last failure, and valid until its next one. Never null.
BROOK_API const char* brook_message(void);

// Modules. One lasts as long as the process, with all that it points to.

typedef enum brook_type_kind {
    BROOK_SCALAR,
    BROOK_VECTOR,
    BROOK_ARRAY,
    BROOK_STRUCT
} brook_type_kind;

typedef struct brook_field {
    const char* name;
    size_t offset;
    const struct brook_type* type;
} brook_field;

/// As C lays it out. An enum is its underlying type.
typedef struct brook_type {
    const char* name; ///< "float", "float3", "int[4]", "Particle"
    brook_type_kind kind;
    size_t size;
    size_t alignment;
    /// A vector or an array has `length` of `element`, one after another.
    const struct brook_type* element;
    size_t length;
    const brook_field* fields; ///< Of a struct.
    size_t field_count;
} brook_type;

typedef enum brook_parameter_kind {
    BROOK_CONSTANT, ///< float a
    BROOK_INPUT,    ///< float a<>
    BROOK_ITERATOR, ///< iter float a<>
    BROOK_OUTPUT,   ///< out float a<>
    BROOK_GATHER,   ///< float a[][]
    BROOK_SCATTER,  ///< out float a[]
    BROOK_PACKED,   ///< vout float a<>
    BROOK_RESULT    ///< reduce float a<>
} brook_parameter_kind;

typedef struct brook_parameter {
    const char* name;
    brook_parameter_kind kind;
    const brook_type* type; ///< Null where a generic kernel leaves it open.
    int rank;               ///< The number of subscripts of a gather or scatter array.
    const int64_t* extents; ///< The slowest first, if a gather array declares them. Or null.
} brook_parameter;

typedef struct brook_kernel {
    const char* name; ///< "blur", "physics::step", "add" for a generic one, "add<float>"
    const brook_parameter* parameters;
    size_t parameter_count;
    const void* internal;
} brook_kernel;

typedef struct brook_module {
    const char* name; ///< Of its source file.
    const brook_kernel* kernels;
    size_t kernel_count;
} brook_module;

/// Both take what `brcc --module` wrote.
BROOK_API brook_status brook_load_module(const char* path, const brook_module** module);
BROOK_API brook_status brook_load_module_bytes(const void* bytes, size_t size,
                                               const brook_module** module);

BROOK_API brook_status brook_find_kernel(const brook_module* module, const char* name,
                                         const brook_kernel** kernel);
/// Any scalar or vector, for which `module` may be null; or a type that its parameters use.
BROOK_API brook_status brook_find_type(const brook_module* module, const char* name,
                                       const brook_type** type);

// Devices. They last as long as the process. A null device is the environment's choice.

typedef struct brook_device brook_device;

/// `back_end` is "cuda", "opencl", "cpu" or "reference", and `index` is as brinfo lists them.
BROOK_API brook_status brook_find_device(const char* back_end, int index, brook_device** device);
/// As in "cuda: NVIDIA H100".
BROOK_API brook_status brook_device_name(brook_device* device, const char** name);
/// Runs the device's queued calls whose outputs nothing has read, and waits for it.
BROOK_API brook_status brook_finish(brook_device* device);

// Streams. Extents and positions have the slowest dimension first.

typedef struct brook_stream brook_stream;

typedef struct brook_stream_info {
    brook_device* device;
    const brook_type* type;
    int rank;
    int64_t extents[4];
    size_t size; ///< Of all its elements, in bytes.
} brook_stream_info;

typedef enum brook_memory_kind {
    BROOK_HOST_MEMORY,
    BROOK_CUDA_MEMORY,
    BROOK_OPENCL_MEMORY
} brook_memory_kind;

/// Memory that the caller owns, and keeps until the stream is released.
typedef struct brook_memory {
    brook_memory_kind kind;
    void* address; ///< A pointer or a cl_mem.
    size_t offset; ///< Of the first element, in bytes.
    /// The CUDA stream or OpenCL queue whose work so far fills it. OpenCL needs one.
    void* queue;
    const int64_t* strides; ///< In elements. Null if there are no gaps.
    int is_read_only;
} brook_memory;

/// Its elements are zeros. `type` comes from a parameter or from brook_find_type.
BROOK_API brook_status brook_create_stream(brook_device* device, const brook_type* type, int rank,
                                           const int64_t* extents, brook_stream** stream);
/// It lives on the device that has the memory.
BROOK_API brook_status brook_wrap_stream(const brook_memory* memory, const brook_type* type,
                                         int rank, const int64_t* extents, brook_stream** stream);
/// Calls that use it need not have run yet. Null is allowed.
BROOK_API brook_status brook_release_stream(brook_stream* stream);
BROOK_API brook_status brook_describe_stream(const brook_stream* stream, brook_stream_info* info);

/// `size` must be that of all the elements. Both are done with the host's memory on return.
BROOK_API brook_status brook_upload(brook_stream* stream, const void* source, size_t size);
BROOK_API brook_status brook_download(const brook_stream* stream, void* destination, size_t size);
/// Lets a stream be used again after a failure, with whatever values it has.
BROOK_API brook_status brook_clear_failure(brook_stream* stream);

// Calls.

typedef enum brook_argument_kind {
    BROOK_STREAM_ARGUMENT,
    BROOK_REAL_ARGUMENT,    ///< For a constant. It is converted to the parameter's type.
    BROOK_INTEGER_ARGUMENT, ///< The same.
    BROOK_BYTES_ARGUMENT,   ///< A constant of any type, or a gather array that declares extents.
    BROOK_VARIABLE_ARGUMENT ///< For the result of a reduction.
} brook_argument_kind;

/// Only the members of its kind are read. The five functions below fill one in.
typedef struct brook_argument {
    brook_argument_kind kind;
    brook_stream* stream;
    double real;
    int64_t integer;
    const void* bytes;
    void* variable;
    size_t size; ///< Of the bytes or the variable.
} brook_argument;

BROOK_API brook_argument brook_stream_argument(brook_stream* stream);
BROOK_API brook_argument brook_real_argument(double real);
BROOK_API brook_argument brook_integer_argument(int64_t integer);
BROOK_API brook_argument brook_bytes_argument(const void* bytes, size_t size);
BROOK_API brook_argument brook_variable_argument(void* variable, size_t size);

/// All zeros asks for nothing.
typedef struct brook_call_options {
    /// The call comes after the work that is in `queue`, and before what it is given later. That is
    /// a CUDA stream, which is null for the default one, or an OpenCL queue.
    int has_queue;
    void* queue;
    /// A map runs only at the box of positions with this start and these extents. Either may be
    /// null.
    int rank;
    const int64_t* first;
    const int64_t* extents;
} brook_call_options;

/// One argument for each parameter. `options` may be null.
BROOK_API brook_status brook_call(const brook_kernel* kernel, const brook_argument* arguments,
                                  size_t argument_count, const brook_call_options* options);

#ifdef __cplusplus
}
#endif

#endif
