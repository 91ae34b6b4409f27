#include "gpu/nvrtc.h"

#include "gpu/nvrtc_api.h"
#include "support/shared_library.h"
#include "support/text.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace brook::gpu {
namespace {

std::vector<std::string> candidates() {
    if (const char* chosen = std::getenv("BRT_NVRTC")) return {chosen};
    return cudaLibraryNames("nvrtc", {"13", "12", "11.2"});
}

struct Nvrtc {
#define BROOK_POINTER(name, result, ...) result (*name)(__VA_ARGS__) = nullptr;
    BROOK_NVRTC_FUNCTIONS(BROOK_POINTER)
#undef BROOK_POINTER
    std::string failure;

    Nvrtc() {
        try {
            const SharedLibrary library(candidates());
#define BROOK_BIND(name, ...) library.bind(name, #name);
            BROOK_NVRTC_FUNCTIONS(BROOK_BIND)
#undef BROOK_BIND
        } catch (const std::runtime_error& error) {
            failure = concat("NVRTC was not found (", error.what(), ')');
        }
    }

    void check(int status) const {
        if (status != 0) throw std::runtime_error(concat("NVRTC: ", nvrtcGetErrorString(status)));
    }

    int oldestArchitecture() const {
        int count = 0;
        check(nvrtcGetNumSupportedArchs(&count));
        std::vector<int> architectures(count);
        check(nvrtcGetSupportedArchs(architectures.data()));
        return std::ranges::min(architectures);
    }

    std::string fetch(NvrtcProgram program, int (*getSize)(NvrtcProgram, size_t*),
                      int (*getText)(NvrtcProgram, char*)) const {
        size_t size = 0;
        check(getSize(program, &size));
        std::vector<char> text(size + 1);
        check(getText(program, text.data()));
        return text.data();
    }
};

const Nvrtc& loaded() {
    static const Nvrtc& nvrtc = *new Nvrtc; // Kernels may run while the program exits.
    return nvrtc;
}

const Nvrtc& required() {
    if (!whyNoNvrtc().empty()) throw std::runtime_error(whyNoNvrtc());
    return loaded();
}

} // namespace

const std::string& whyNoNvrtc() { return loaded().failure; }

int nvrtcVersion() {
    const Nvrtc& nvrtc = required();
    int major = 0;
    int minor = 0;
    nvrtc.check(nvrtc.nvrtcVersion(&major, &minor));
    return major * 1000 + minor * 10;
}

std::string compileToPtx(const std::string& source, bool fastMath) {
    const Nvrtc& nvrtc = required();
    NvrtcProgram program = nullptr;
    nvrtc.check(
        nvrtc.nvrtcCreateProgram(&program, source.c_str(), "brook.cu", 0, nullptr, nullptr));
    const std::unique_ptr<NvrtcProgram, int (*)(NvrtcProgram*)> owner(&program,
                                                                      nvrtc.nvrtcDestroyProgram);
    const std::string architecture =
        concat("--gpu-architecture=compute_", nvrtc.oldestArchitecture());
    const std::vector<const char*> options{architecture.c_str(), "--disable-warnings",
                                           fastMath ? "--use_fast_math" : "--fmad=false"};
    if (nvrtc.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != 0)
        throw std::runtime_error(
            concat("NVRTC failed:\n",
                   nvrtc.fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)));
    return nvrtc.fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX);
}

} // namespace brook::gpu
