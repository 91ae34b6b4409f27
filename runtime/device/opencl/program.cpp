#include "device/opencl/program.h"

#include "base/failure.h"
#include "support/text.h"

#include <algorithm>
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

/// Picks out this device's binary, since a program has a slot for each device in its context.
std::string binaryOf(cl_program program, cl_device_id device) {
    const size_t count = infoOf<cl_uint>(program, CL_PROGRAM_NUM_DEVICES);
    const auto ask = [&]<typename Value>(cl_program_info what, std::vector<Value>& values) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): they may be handles
        loader().clGetProgramInfo(program, what, count * sizeof(Value), values.data(), nullptr);
    };
    std::vector<cl_device_id> devices(count);
    std::vector<size_t> sizes(count);
    ask(CL_PROGRAM_DEVICES, devices);
    ask(CL_PROGRAM_BINARY_SIZES, sizes);
    // Not every driver skips a null slot, as the standard says it should.
    std::vector<std::string> binaries(count);
    std::vector<char*> places(count);
    for (size_t index = 0; index < count; ++index) {
        binaries[index].resize(sizes[index]);
        places[index] = binaries[index].data();
    }
    ask(CL_PROGRAM_BINARIES, places);
    return std::move(binaries.at(std::ranges::find(devices, device) - devices.begin()));
}

} // namespace

Program buildProgram(cl_context context, cl_device_id device, const std::string& source,
                     const std::string& options, const CodeCache* cache) {
    std::string key;
    for (const cl_device_info what : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION})
        append(key, textOf(device, what), '\n');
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
    if (cache) cache->store(key, binaryOf(program.get(), device));
    return program;
}

} // namespace brook::runtime::opencl
