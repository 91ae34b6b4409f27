// The candidates for one kind of call: the kernel's own variants, and on a device with a compiler,
// variants that are specialised for that call.
#pragma once

#include "device/device.h"

#include <deque>

namespace brook::runtime {

struct Candidate {
    enum class State : uint8_t { Waiting, Ready, Failed };

    Candidate(DeviceCode& code, codegen::Variant variant, const codegen::KnownCall* known);

    /// Whether it would give this call's right result, if the call has the shapes of its field.
    bool takes(const codegen::Work& work) const;

    DeviceCode& code;
    const codegen::Variant variant;
    const codegen::KnownCall* const known; ///< Null unless it is specialised.
    const std::string name;
    std::atomic<State> state = State::Waiting;
    bool hasRaced = false;
};

class Field {
public:
    /// Makes the list, which may take a while. Its first entry is the planner's own choice. If an
    /// earlier run has found a winner, that is the only other one. A field lasts as long as the
    /// process, since launches and compilers may still be using its code.
    static Field* make(const KernelSource& kernel, Device& device, DeviceCode& code,
                       codegen::KnownCall call);

    std::deque<Candidate>& candidates() { return candidates_; }

    /// Whether specialised code makes it needless. That is so until some has failed to compile.
    bool isOutdone(const Candidate& candidate) const;
    static void compile(Candidate& candidate) noexcept;
    /// For later runs of the program.
    void remember(const Candidate& winner) const;

private:
    Field(const KernelSource& kernel, Device& device, DeviceCode& code, codegen::KnownCall call);
    bool hasFailures() const;
    void addSpecialized(const KernelSource& kernel, Device& device);

    codegen::KnownCall call_;
    std::string cacheKey_; ///< Empty if racing costs less than the cache would.
    std::string earlierWinner_;
    std::unique_ptr<KernelSource> specialized_;
    std::unique_ptr<DeviceCode> specializedCode_;
    std::deque<Candidate> candidates_;
    Field* earlier_ = nullptr; ///< All fields form a list, so that leak checkers can reach them.
};

} // namespace brook::runtime
