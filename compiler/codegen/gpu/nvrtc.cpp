#include "codegen/gpu/nvrtc.h"

#include "support/environment.h"
#include "support/shared_library.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <dlfcn.h>
#include <mutex>

namespace brook::gpu {
namespace {

std::vector<std::string> candidates() {
    if (const auto chosen = environmentIfSet(Env::BRT_NVRTC)) return {std::string(*chosen)};
    return cudaLibraryNames("nvrtc", {"13", "12", "11.2"});
}

struct InstalledNvrtcs {
    std::mutex mutex;
    LibraryVersions<Nvrtc> versions{candidates()};
};

InstalledNvrtcs& installed() {
    static InstalledNvrtcs& all = *new InstalledNvrtcs; // Kernels may run while the program exits.
    return all;
}

const Nvrtc* firstNvrtc() {
    return Nvrtc::find([](const Nvrtc&) { return true; });
}

const Nvrtc& requiredNvrtc() {
    const Nvrtc* nvrtc = firstNvrtc();
    if (!nvrtc) throw std::runtime_error(whyNoNvrtc());
    return *nvrtc;
}

} // namespace

const Nvrtc* Nvrtc::find(const std::function<bool(const Nvrtc&)>& suits) {
    const std::lock_guard lock(installed().mutex);
    return installed().versions.find(suits);
}

Nvrtc::Nvrtc(const SharedLibrary& library) {
#define BROOK_BIND(name, ...) library.bind(name, #name);
    BROOK_NVRTC_FUNCTIONS(BROOK_BIND)
#undef BROOK_BIND
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor));
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count));
    architectures_.resize(count);
    check(nvrtcGetSupportedArchs(architectures_.data()));
    level_ = {major * 1000 + minor * 10, std::ranges::min(architectures_)};

    // NVRTC opens this by its bare name, which fails if its folder is not on the library path.
    dlopen(concat(library.folder(), "libnvrtc-builtins.so.", major, '.', minor).c_str(), RTLD_LAZY);
}

void Nvrtc::check(int status) const {
    if (status != 0) throw std::runtime_error(concat("NVRTC: ", nvrtcGetErrorString(status)));
}

std::string Nvrtc::fetch(NvrtcProgram program, int (*getSize)(NvrtcProgram, size_t*),
                         int (*getText)(NvrtcProgram, char*)) const {
    size_t size = 0;
    check(getSize(program, &size));
    std::string text(size, '\0');
    check(getText(program, text.data()));
    return text;
}

bool Nvrtc::knows(int architecture) const {
    return std::ranges::count(architectures_, architecture) > 0;
}

std::vector<std::string> Nvrtc::optionsFor(bool fastMath, int card) const {
    return {card ? concat("--gpu-architecture=sm_", card)
                 : concat("--gpu-architecture=compute_", level_.architecture),
            "--std=c++17", "--disable-warnings", fastMath ? "--use_fast_math" : "--fmad=false"};
}

std::string Nvrtc::compile(const std::string& source, bool fastMath, Effort effort,
                           int card) const {
    NvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, source.c_str(), "brook.cu", 0, nullptr, nullptr));
    const std::unique_ptr<NvrtcProgram, int (*)(NvrtcProgram*)> owner(&program,
                                                                      nvrtcDestroyProgram);
    const std::vector<std::string> words = optionsFor(fastMath, card);
    std::vector<const char*> options;
    for (const std::string& word : words) options.push_back(word.c_str());
    // It leaves out textures and the runtime API, whose declarations take 10 ms to parse.
    if (level_.cudaVersion >= 12040) options.push_back("--minimal");
    if (effort == Effort::Quick && level_.cudaVersion >= 13000)
        options.push_back("--Ofast-compile=min");
    if (nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != 0)
        throw std::runtime_error(concat(
            "NVRTC failed:\n", fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str()));
    if (card) return fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
    std::string ptx = fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
    ptx.erase(ptx.find_last_not_of('\0') + 1);
    return ptx;
}

std::string whyNoNvrtc() {
    // After a search that finds none, the failure no longer changes.
    if (firstNvrtc()) return "";
    return concat("NVRTC was not found (", installed().versions.firstFailure(), ')');
}

PtxLevel nvrtcLevel() { return requiredNvrtc().level(); }

std::string compileToPtx(const std::string& source, bool fastMath, Effort effort) {
    return requiredNvrtc().compile(source, fastMath, effort);
}

} // namespace brook::gpu
