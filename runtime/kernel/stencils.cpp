#include "kernel/stencils.h"

#include "base/default_arithmetic.h"
#include "codegen/common/guards.h"
#include "codegen/common/known_call.h"
#include "passes/pipeline.h"

namespace brook::runtime {

using analysis::Stencil;
using ir::Op;

Stencils::Stencils(const ir::Kernel& kernel)
    : kernel_(kernel), layout_(kernel), decidesReach_(analysis::constantsOfReach(kernel)) {
    if (!contains(kernel.body.body, Op::Gather) && !contains(kernel.body.body, Op::Loop))
        ofAnyCall_ =
            std::make_unique<Stencil>(kernel, std::span<const int32_t>(), std::vector<bool>());
}

const Stencil* Stencils::find(int rank, const codegen::Work& work,
                              const std::vector<bool>& hasShape) {
    constexpr size_t mostKnown = 4096;
    // With more, a constant most likely changes in every call, and no chain would come back.
    constexpr size_t mostOfOneShape = 64;
    std::string shape(1, static_cast<char>(rank));
    shape.append(reinterpret_cast<const char*>(work.header.end.data()), sizeof work.header.end);
    std::string constants;
    for (int index = 0; index < std::ssize(hasShape); ++index) {
        shape += static_cast<char>(hasShape[index]);
        if (decidesReach_[index])
            constants.append(
                reinterpret_cast<const char*>(&work.arguments[layout_.offsetOf(index)]),
                kernel_.parameters[index].element.size);
    }
    const std::lock_guard lock(mutex_);
    if (count_ == mostKnown && !known_.contains(shape)) return nullptr;
    auto& ofShape = known_[shape];
    if (const auto found = ofShape.find(constants); found != ofShape.end())
        return found->second.get();
    if (count_ == mostKnown || ofShape.size() == mostOfOneShape) return nullptr;
    ++count_;
    return ofShape.emplace(constants, make(rank, work, hasShape)).first->second.get();
}

std::unique_ptr<Stencil> Stencils::make(int rank, const codegen::Work& work,
                                        const std::vector<bool>& hasShape) const {
    const DefaultArithmetic arithmetic; // Constants are folded on this thread.
    codegen::KnownCall call(work);
    for (int index = 0; index < std::ssize(hasShape); ++index)
        if (const ir::Parameter& parameter = kernel_.parameters[index];
            parameter.kind == ir::ParameterKind::Constant && !decidesReach_[index])
            call.forget(layout_.offsetOf(index), parameter.element.size);
    ir::Kernel kernel = codegen::specialize(kernel_, call);
    ir::walk(kernel.body.body, [&](ir::Instruction& each) {
        if (each.op != Op::IndexOf || !hasShape[each.target]) return;
        each.op = Op::Position;
        each.target = 0;
    });
    if (contains(kernel.body.body, Op::Loop)) {
        const auto unrolled = passes::analyzeAccesses(kernel);
        if (contains(unrolled->function().body, Op::Loop) ||
            !codegen::GuardCheck(codegen::guardsOf(*unrolled, kernel)).holdsFor(work))
            return nullptr;
        kernel.body = unrolled->function();
        kernel = passes::optimize(std::move(kernel));
    }
    return std::make_unique<Stencil>(std::move(kernel), std::span(work.header.end).first(rank),
                                     hasShape);
}

} // namespace brook::runtime
