#include "device/opencl/capabilities.h"

#include "base/failure.h"

#include <pthread.h>

namespace brook::runtime::opencl {
namespace {

bool usesDoubles(const ir::Function& function) {
    return std::ranges::count(function.values, ir::Scalar::F64, &ir::ValueInfo::type) > 0;
}

/// PoCL keeps the private arrays of a whole group on the stack of one thread, which has the
/// default size, and does not check that they fit. A quarter is left for all else.
size_t roomOnThreadStack() {
    pthread_attr_t attributes;
    size_t bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    // Intel's runtime gives its threads stacks of its own choosing, whatever the default is.
    constexpr size_t mostCounted = size_t{4} << 20;
    return std::min(bytes, mostCounted) / 4 * 3;
}

} // namespace

Capabilities::Capabilities(cl_device_id device)
    : name_("opencl: " + textOf(device, CL_DEVICE_NAME)),
      platform_(textOf(infoOf<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME)),
      extensions_(textOf(device, CL_DEVICE_EXTENSIONS)),
      type_(infoOf<cl_device_type>(device, CL_DEVICE_TYPE)),
      hasDoubles_(infoOf<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0),
      dividesExactly_((infoOf<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0),
      maxGroupSize_(
          std::min(infoOf<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                   infoOf<std::array<size_t, 16>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0])),
      localBytes_(infoOf<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)),
      stackBytes_(isCpu() ? roomOnThreadStack() : SIZE_MAX), target_(gpu::Target::openCl()) {
    target_.groupSize =
        static_cast<int>(std::bit_floor(std::min<size_t>(maxGroupSize_, target_.groupSize)));
    target_.processors =
        std::max(static_cast<int>(infoOf<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)), 1);
    target_.emulatesThreads = (type_ & CL_DEVICE_TYPE_GPU) == 0;
    // The device's compiler puts constants of its own there too.
    target_.maxTableBytes = infoOf<cl_ulong>(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) / 2;
    target_.maxTables = infoOf<cl_uint>(device, CL_DEVICE_MAX_CONSTANT_ARGS);
    target_.hidesConstants = platform_ == "rusticl" || platform_ == "Clover";
}

void Capabilities::require(const ir::Kernel& kernel) const {
    if (!hasDoubles_ && (usesDoubles(kernel.body) || usesDoubles(kernel.combine)))
        throw Failure(concat("it uses doubles, which ", name_, " lacks"), BR_ERROR_NOT_SUPPORTED);
    if (static_cast<size_t>(kernel.groupSize) > maxGroupSize_)
        throw Failure(concat(name_, " allows no group of ", kernel.groupSize),
                      BR_ERROR_NOT_SUPPORTED);
    requireAtomics(kernel.body);
}

void Capabilities::requireAtomics(const ir::Function& function) const {
    ir::walk(function.body, [&](const ir::Instruction& instruction) {
        if (!ir::isAtomic(instruction.op)) return;
        const ir::Scalar type = function.typeOf(instruction.operands.back());
        if (sizeOf(type) < 8) return;
        // All arithmetic on doubles becomes a loop of compare-and-swap.
        const bool isBasic =
            isFloat(type) || instruction.join == ir::Join::Add || replaces(instruction.join);
        const char* extension =
            isBasic ? "cl_khr_int64_base_atomics" : "cl_khr_int64_extended_atomics";
        if (extensions_.find(extension) == std::string::npos)
            throw Failure(
                concat("it uses 64-bit atomics, which ", name_, " lacks (", extension, ')'),
                BR_ERROR_NOT_SUPPORTED);
    });
}

std::string Capabilities::whyTooLarge(const codegen::Entry& entry) const {
    if (const size_t bytes = entry.function.arrayBytes(ir::Storage::Shared); bytes > localBytes_)
        return concat("its shared arrays and group functions need ", bytes,
                      " bytes of local memory, but ", name_, " has ", localBytes_);
    if (const size_t bytes = entry.function.arrayBytes(ir::Storage::Private) * entry.groupSize;
        bytes > stackBytes_)
        return concat("the local arrays of a group need ", bytes, " bytes, but the threads of ",
                      name_, " have room for ", stackBytes_, " on their stacks; raise ulimit -s");
    return "";
}

const char* Capabilities::buildOptions(bool fastMath) const {
    if (fastMath) return "-w -cl-mad-enable";
    return dividesExactly_ ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

} // namespace brook::runtime::opencl
