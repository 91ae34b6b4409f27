#include "opencl/program.h"

#include "failure.h"
#include "support/text.h"

#include <array>
#include <vector>

namespace brook::runtime::opencl {
namespace {

Program built(cl_program created, cl_device_id device, const std::string& options) {
    Program program(created, loader().clReleaseProgram.unchecked);
    try {
        loader().clBuildProgram(created, 1, &device, options.c_str(), nullptr, nullptr);
    } catch (const Failure& failure) {
        size_t bytes = 0;
        loader().clGetProgramBuildInfo(created, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes);
        std::vector<char> log(bytes + 1);
        loader().clGetProgramBuildInfo(created, device, CL_PROGRAM_BUILD_LOG, bytes, log.data(),
                                       nullptr);
        throw Failure(concat(failure.what(), '\n', log.data()));
    }
    return program;
}

std::string binaryOf(cl_program program) {
    size_t bytes = 0;
    loader().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr);
    std::string binary(bytes, '\0');
    char* data = binary.data();
    loader().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr);
    return binary;
}

} // namespace

Program buildProgram(cl_context context, cl_device_id device, const std::string& source,
                     const std::string& options, const CodeCache* cache) {
    std::string key;
    for (const cl_device_info what : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION})
        append(key, infoOf<std::array<char, 1024>>(device, what).data(), '\n');
    append(key, options, '\n', source);

    if (const auto binary = cache ? cache->find(key) : std::nullopt) {
        const size_t bytes = binary->size();
        const auto* data = reinterpret_cast<const unsigned char*>(binary->data());
        try {
            return built(
                loader().clCreateProgramWithBinary(context, 1, &device, &bytes, &data, nullptr),
                device, options);
        } catch (const Failure&) { // NOLINT(*-empty-catch): a stale entry is rebuilt
        }
    }
    const char* text = source.c_str();
    Program program =
        built(loader().clCreateProgramWithSource(context, 1, &text, nullptr), device, options);
    if (cache) cache->store(key, binaryOf(program.get()));
    return program;
}

} // namespace brook::runtime::opencl
