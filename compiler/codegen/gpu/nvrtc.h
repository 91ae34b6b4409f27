// CUDA C to PTX, through the NVRTCs that are found at run time.
#pragma once

#include "codegen/gpu/nvrtc_api.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace brook {
class SharedLibrary;
}

namespace brook::gpu {

/// What PTX asks of a driver and its GPU, or what those offer.
struct PtxLevel {
    int cudaVersion = 0;  ///< In the form of CUDA_VERSION: 13000 is 13.0.
    int architecture = 0; ///< The compute capability: 75 is 7.5.

    bool runsOn(PtxLevel device) const {
        return cudaVersion <= device.cudaVersion && architecture <= device.architecture;
    }
};

/// How hard NVRTC optimises. Before CUDA 13, it is always Full.
enum class Effort : uint8_t { Quick, Full };

class Nvrtc {
public:
    /// The first of those installed that `suits`, or null. They last as long as the process.
    static const Nvrtc* find(const std::function<bool(const Nvrtc&)>& suits);

    explicit Nvrtc(const SharedLibrary& library);

    /// Its PTX is for its oldest architecture, which a driver finishes for any later card.
    PtxLevel level() const { return level_; }
    bool knows(int architecture) const;
    std::vector<std::string> optionsFor(bool fastMath, int card = 0) const;
    /// Gives PTX, or machine code if `card` is an architecture that it knows. Throws
    /// std::runtime_error with NVRTC's log.
    std::string compile(const std::string& source, bool fastMath, Effort effort = Effort::Full,
                        int card = 0) const;

private:
    void check(int status) const;
    std::string fetch(NvrtcProgram program, int (*getSize)(NvrtcProgram, size_t*),
                      int (*getText)(NvrtcProgram, char*)) const;

#define BROOK_POINTER(name, result, ...) result (*name)(__VA_ARGS__) = nullptr;
    BROOK_NVRTC_FUNCTIONS(BROOK_POINTER)
#undef BROOK_POINTER
    PtxLevel level_;
    std::vector<int> architectures_;
};

/// Why there is no NVRTC at all, or an empty string.
std::string whyNoNvrtc();

// brcc does not know the GPU, so these use the first NVRTC. They throw std::runtime_error.
PtxLevel nvrtcLevel();
std::string compileToPtx(const std::string& source, bool fastMath, Effort effort = Effort::Full);

} // namespace brook::gpu
