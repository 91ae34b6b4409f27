// Lays a call's streams over the positions of a launch, and fills in what the kernel is passed.
#pragma once

#include "base/observe/spans.h"
#include "launch/call.h"
#include "launch/space.h"

#include <cstring>

namespace brook::runtime {

class ArgumentBlock {
public:
    ArgumentBlock(Call& call, const Space& space) : ArgumentBlock(call, Positions::ofMap(space)) {}
    /// Without `mayMerge`, positions keep their coordinates and dimensions.
    ArgumentBlock(Call& call, const Positions& positions, bool mayMerge = true);

    const codegen::Planner& planner() const { return loaded_.code->planner(); }
    const codegen::Work& work() const { return work_; }
    void setBuffer(int buffer, Memory memory) { buffers_[buffer] = memory; }
    Tuner& tuner() const { return *loaded_.tuner; }
    /// The launch is of the candidate's code, if one is given.
    void launch(const codegen::Launch& launch, const Candidate* candidate = nullptr);
    /// Has the profile report its launches as other work, such as that of several fused calls.
    void describeAs(std::function<observe::Work()> describe) {
        describeWork_ = std::move(describe);
    }

    // For an executor that calls the kernel's code itself.
    Call& call() const { return call_; }
    DeviceCode& code() const { return *loaded_.code; }
    std::span<const Memory> buffers() const { return buffers_; }
    std::span<const std::byte> bytesFor(const codegen::Launch& launch) {
        launch.writeTo(bytes_);
        return bytes_;
    }

private:
    observe::Work describe(const codegen::Launch& launch, const Candidate* candidate);
    void skipEarlierResults();
    void countFromCorner(const Extents& end);
    void mergeDimensions();
    bool canMerge(int dimension, int next) const;
    void write(int parameter, int rank);

    template <typename Value> void put(int offset, const Value& value) {
        std::memcpy(bytes_.data() + offset, &value, sizeof value);
    }

    Call& call_;
    LoadedKernel::OnDevice& loaded_;
    codegen::Work work_;
    Extents extents_;
    std::pmr::vector<codegen::StreamView> views_;
    std::pmr::vector<std::byte> bytes_;
    std::pmr::vector<Memory> buffers_;
    std::function<observe::Work()> describeWork_;
    std::optional<std::string> schedule_; ///< For the profile, from the first launch on.
};

} // namespace brook::runtime
