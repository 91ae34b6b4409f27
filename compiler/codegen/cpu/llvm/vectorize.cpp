#include "codegen/cpu/llvm/vectorize.h"

#include "analysis/counted_loads.h"
#include "analysis/data_dependence.h"
#include "codegen/common/binder.h"
#include "codegen/cpu/lane_count.h"
#include "codegen/cpu/llvm/lane_arithmetic.h"
#include "codegen/cpu/llvm/lane_atomics.h"
#include "codegen/cpu/llvm/lane_variables.h"
#include "codegen/cpu/llvm/lane_windows.h"
#include "codegen/cpu/segments.h"

#include <llvm/IR/IntrinsicsX86.h>

#include <map>
#include <set>
#include <span>

namespace brook::cpu {
namespace {

using ir::Block;
using ir::Instruction;
using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

/// Whether running the block with no active lane is harmless, and cheaper than testing for that.
bool runsUntested(const Block& block, const ir::Function& function) {
    constexpr size_t mostInstructions = 8;
    return block.size() <= mostInstructions &&
           std::ranges::all_of(block, [&](const Instruction& instruction) {
               const Op op = instruction.op;
               if (op == Op::Get || op == Op::Set)
                   return !function.variables[instruction.target].isArray();
               return op == Op::Leave || op == Op::Argument || isCheapOperator(op);
           });
}

class Vectorizer {
public:
    Vectorizer(const codegen::Entry& entry, const Isa& isa, bool fastMath, llvm::Function& target)
        : function_(entry.function), target_(target), isBufferReadOnly_(entry.isBufferReadOnly),
          prefetchedBuffers_(entry.prefetchedBuffers), gatherViews_(entry.gatherViews),
          divergence_(function_, {}, entry.isScalar),
          isDataDependent_(analysis::dataDependentValuesOf(function_, divergence_)),
          segments_(function_), b_(target, isa,
                                   entry.hasFewLanes ? Lanes{isa.lanesInRegister()}
                                                     : chooseLanes(function_, divergence_, isa)),
          variables_(b_, function_, divergence_), values_(function_.values.size()),
          isUsed_(values_.size()), labels_(function_.labelCount),
          maskType_(b_.vectorType(ir::Scalar::Bool)), mask_(b_.allocate(maskType_)),
          isScalar_(entry.isScalar), isWorthMoreCode_(!segments_.isLong() && !entry.hasFewLanes) {
        walk(function_.body, [&](const Instruction& each) {
            for (const ir::Value operand : each.operands) isUsed_[operand.id] = true;
        });
        if (segments_.isLong()) b_.keepRegions();
        static_assert(BROOK_PARAMETER(CpuRunReduction, prefetchBytes) ==
                      BROOK_PARAMETER(CpuPickedRows, prefetchBytes));
        if (!prefetchedBuffers_.empty())
            prefetchBytes_ = b_.CreateSExt(
                argument(b_.getInt32Ty(), BROOK_PARAMETER(CpuRunReduction, prefetchBytes)),
                b_.getInt64Ty());
        static_assert(BROOK_PARAMETER(CpuGroups, bypassesCaches) ==
                      BROOK_PARAMETER(CpuTiles, bypassesCaches));
        if (entry.mayBypassCaches)
            bypassesCaches_ = b_.CreateIsNotNull(
                argument(b_.getInt32Ty(), BROOK_PARAMETER(CpuGroups, bypassesCaches)));
        if (!fastMath) return;
        llvm::FastMathFlags flags;
        flags.setAllowContract();
        flags.setAllowReciprocal();
        b_.setFastMathFlags(flags);
    }

    void run() {
        loadArguments();
        if (isWorthMoreCode_)
            for (const auto& [buffer, view] : gatherViews_) arrays_[buffer] = arrayAt(view);
        setMask(llvm::Constant::getAllOnesValue(maskType_));
        translate(function_.body);
        // Stores that bypass the caches are not ordered with the end of the task.
        if (bypassesCaches_) b_.CreateIntrinsic(llvm::Intrinsic::x86_sse_sfence, {}, {});
        b_.CreateRetVoid();
        outline(target_, b_.regions());
    }

private:
    struct Label {
        BasicBlock* end = nullptr;
        Value* arrived = nullptr; ///< The lanes that wait at the end, if they must be tracked.
    };

    Value* mask() { return b_.CreateLoad(maskType_, mask_); }
    void setMask(Value* lanes) { b_.CreateStore(lanes, mask_); }
    Value* noLanes() const { return llvm::Constant::getNullValue(maskType_); }

    Operand operand(ir::Value value) {
        const auto known = function_.constantOf(value);
        if (known) return {b_.constant(*known)};
        const auto lateLoad = lateArguments_.find(value);
        if (lateLoad == lateArguments_.end()) return values_[value.id];
        return {
            b_.markInvariant(argument(b_.scalarType(function_.typeOf(value)), lateLoad->second))};
    }

    Value* argument(llvm::Type* type, size_t offset) {
        return b_.CreateLoad(type,
                             b_.CreateConstGEP1_64(b_.getInt8Ty(), target_.getArg(0), offset));
    }

    Value* loadBuffer(int buffer) {
        return b_.CreateLoad(b_.getPtrTy(),
                             b_.CreateConstGEP1_64(b_.getPtrTy(), target_.getArg(1), buffer));
    }

    /// Arguments are loaded at the start, where no store can seem to change them. If the function
    /// is cut into segments, each loads its own instead.
    void loadArguments() {
        if (!segments_.any()) exclusiveBuffers_ = loadExclusiveBuffers();
        walk(function_.body, [&](const Instruction& instruction) {
            if (instruction.op == Op::Argument) {
                const ir::Value result = instruction.results[0];
                if (segments_.any())
                    lateArguments_[result] = instruction.index;
                else
                    values_[result.id].value =
                        argument(b_.scalarType(function_.typeOf(result)), instruction.index);
            } else if (infoOf(instruction.op).target == ir::TargetKind::Buffer &&
                       !segments_.any() && !buffers_.contains(instruction.target)) {
                buffers_[instruction.target] = loadBuffer(instruction.target);
            }
        });
    }

    GatherArray arrayAt(const codegen::Entry::View& view) {
        using codegen::StreamView;
        llvm::Type* wide = b_.getInt64Ty();
        Value* last = b_.getInt64(0);
        Value* signs = last;
        for (size_t dimension = 0; dimension < view.rank; ++dimension) {
            Value* extent = argument(b_.getInt32Ty(), view.offset + offsetof(StreamView, extents) +
                                                          dimension * sizeof(int32_t));
            Value* steps = b_.CreateSub(b_.CreateSExt(extent, wide), b_.getInt64(1));
            Value* stride = dimension == 0
                                ? b_.getInt64(1)
                                : argument(wide, view.offset + offsetof(StreamView, strides) +
                                                     dimension * sizeof(int64_t));
            last = b_.CreateAdd(last, b_.CreateMul(steps, stride));
            signs = b_.CreateOr({signs, steps, stride});
        }
        return {
            argument(wide, view.offset), last,
            b_.CreateAnd(b_.CreateIsNotNeg(signs), b_.CreateICmpULE(last, b_.getInt64(INT32_MAX)))};
    }

    /// Ends the current basic block. What is built next cannot be reached.
    void jump(BasicBlock* destination) {
        b_.CreateBr(destination);
        b_.SetInsertPoint(b_.newBlock());
    }

    void fallInto(BasicBlock* next) {
        b_.CreateBr(next);
        b_.SetInsertPoint(next);
    }

    void skipUnless(Value* condition, BasicBlock* destination) {
        BasicBlock* next = b_.newBlock();
        b_.CreateCondBr(condition, next, destination);
        b_.SetInsertPoint(next);
    }

    /// Keeps to the rule that code runs only while a lane is active.
    void skipIfIdle(BasicBlock* destination) { skipUnless(b_.any(mask()), destination); }

    void translateWithin(const Block& block, BasicBlock* whenIdle) {
        BasicBlock* outer = std::exchange(whenIdle_, whenIdle);
        translate(block);
        whenIdle_ = outer;
    }

    void translateAs(Region::Kind kind, const std::function<void()>& body) {
        b_.region(kind, [&] {
            body();
            return LlvmValues{};
        });
    }

    /// Whether it is straight code whose lanes each have a row of their own, as in a resized input.
    bool gathersAcrossRows(const Block& block) const {
        const auto isAcrossRows = [&](const Instruction& each) {
            return infoOf(each.op).target == ir::TargetKind::Buffer &&
                   divergence_.varies(each.operands[0]);
        };
        const auto isControl = [](const Instruction& each) {
            return infoOf(each.op).effect == ir::Effect::Control;
        };
        return std::ranges::any_of(block, isAcrossRows) && std::ranges::none_of(block, isControl);
    }

    void uniformIf(const Instruction& branch) {
        const std::array arms{b_.newBlock(), b_.newBlock()};
        BasicBlock* join = b_.newBlock();
        b_.CreateCondBr(operand(branch.operands[0]).value, arms[0], arms[1]);
        for (size_t arm = 0; arm < 2; ++arm) {
            b_.SetInsertPoint(arms[arm]);
            const Block& block = branch.blocks[arm];
            if (gathersAcrossRows(block))
                translateAs(Region::Kind::Shareable, [&] { translate(block); });
            else
                translate(block);
            b_.CreateBr(join);
        }
        b_.SetInsertPoint(join);
    }

    void divergentIf(const Instruction& branch) {
        Value* before = mask();
        Value* condition = operand(branch.operands[0]).value;
        Value* remaining = noLanes();
        for (size_t arm = 0; arm < 2; ++arm) {
            const Block& block = branch.blocks[arm];
            BasicBlock* end = b_.newBlock();
            setMask(b_.CreateAnd(before, arm == 0 ? condition : b_.CreateNot(condition)));
            if (!runsUntested(block, function_)) {
                // A test such as `x == 0` fails in most vectors, which a scalar comparison shows.
                Value* isHit = arm == 0 ? operand(branch.operands[0]).holdsInSomeLane : nullptr;
                if (isHit) skipUnless(isHit, end);
                skipUnless(b_.CreateOr(b_.any(mask()), isHit ? b_.all(before) : b_.getFalse()),
                           end);
            }
            translateWithin(block, end);
            fallInto(end);
            if (!endsInLeave(block)) remaining = b_.CreateOr(mask(), remaining);
        }
        const bool losesLanes = divergence_.losesLanes(branch);
        setMask(losesLanes ? remaining : before);
        if (losesLanes) skipIfIdle(whenIdle_);
    }

    void labelled(const Instruction& control) {
        const bool diverges = divergence_.labelDiverges(control.target);
        const bool tracksLanes = diverges && divergence_.losesLanes(control);
        Label& label = labels_[control.target];
        label = {b_.newBlock(), tracksLanes ? b_.allocate(maskType_) : nullptr};
        Value* before = mask();
        if (tracksLanes) b_.CreateStore(noLanes(), label.arrived);
        BasicBlock* head = b_.newBlock();
        fallInto(head);
        translateWithin(control.blocks[0], diverges ? label.end : whenIdle_);
        b_.CreateBr(control.op == Op::Loop ? head : label.end);
        b_.SetInsertPoint(label.end);
        if (!diverges) return;
        setMask(tracksLanes ? b_.CreateOr(mask(), b_.CreateLoad(maskType_, label.arrived))
                            : before);
        if (tracksLanes) skipIfIdle(whenIdle_);
    }

    /// Innermost loops repeat where a kernel does, as in the phases of several group functions.
    void loop(const Instruction& control) {
        if (contains(control.blocks[0], Op::Loop)) return labelled(control);
        innermost_.emplace(function_, control);
        translateAs(Region::Kind::Shareable, [&] { labelled(control); });
        innermost_.reset();
    }

    void leave(const Instruction& instruction) {
        const Label& label = labels_[instruction.target];
        if (!divergence_.leaveDiverges(instruction)) {
            jump(label.end);
            return;
        }
        if (label.arrived)
            b_.CreateStore(b_.CreateOr(b_.CreateLoad(maskType_, label.arrived), mask()),
                           label.arrived);
        setMask(noLanes());
        jump(whenIdle_);
    }

    LlvmValues valuesOf(std::span<const ir::Value> all) {
        LlvmValues values;
        for (const ir::Value value : all) values.push_back(operand(value).value);
        return values;
    }

    Value* loadExclusiveBuffers() {
        return b_.markInvariant(argument(b_.getInt32Ty(), BROOK_HEADER(exclusiveBuffers)));
    }

    Value* isExclusive(int buffer) {
        if (buffer >= 32) return b_.getFalse();
        Value* bits = exclusiveBuffers_ ? exclusiveBuffers_ : loadExclusiveBuffers();
        return b_.CreateIsNotNull(b_.CreateAnd(bits, uint64_t{1} << buffer));
    }

    /// In scalar code, one branch that is always predicted costs less than two conditional moves,
    /// and the load need not wait for it. Null unless the `min` ends a clamp.
    Value* scalarClamp(const Instruction& least) {
        const auto found = notBelowZero_.find(least.operands[0]);
        if (found == notBelowZero_.end()) return nullptr;
        Value* subscript = operand(found->second).value;
        Value* last = operand(least.operands[1]).value;
        Value* limit = b_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, last, b_.getInt32(0));
        // The `max` is made again here, since LLVM leaves one that two clamps share in the loop.
        const auto clamped = [&] {
            Value* low = b_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, subscript, b_.getInt32(0));
            return LlvmValues{b_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, low, last)};
        };
        return b_.usually(
            b_.CreateICmpULT(subscript, limit), [&] { return LlvmValues{subscript}; }, clamped)[0];
    }

    /// LLVM moves such a load out of its loop, but only if it is free of branches.
    bool isLoopInvariant(const Instruction& load) const {
        return innermost_ && std::ranges::all_of(load.operands, [&](ir::Value each) {
                   return innermost_->isPredictable(each) && !innermost_->moves(each);
               });
    }

    /// Each window takes time to compile, so only an entry point's first few loads get one.
    Window takeWindow(const Instruction& load, const Access& access) {
        const auto isFromData = [&](ir::Value each) -> bool { return isDataDependent_[each.id]; };
        if (windowsLeft_ == 0 || isUniform(access) || !canLoadFromWindows(b_, access))
            return Window::None;
        // Only AVX-512 picks from a table of useful size in a few instructions.
        const bool looksUp = std::ranges::any_of(load.operands, isFromData);
        if (looksUp && !b_.isa().hasMaskRegisters()) return Window::None;
        // Lanes in a known pattern need one only for a row's last vector, if they leave gaps.
        const std::optional<Progression>& lanes = access.x.progression;
        const bool isRegular = access.x.halves || (lanes && (lanes->step < 2 || lanes->step > 4));
        if (isRegular && !LaneBuilder::isVector(access.row)) return Window::None;
        --windowsLeft_;
        return looksUp ? Window::WholeArray : Window::AroundLanes;
    }

    void accessMemory(const Instruction& instruction) {
        const bool loads = instruction.op == Op::Load;
        const std::span<const ir::Value> data =
            loads ? instruction.results : std::span(instruction.operands).subspan(2);
        Access access{
            .base = segments_.any() ? b_.markInvariant(loadBuffer(instruction.target))
                                    : buffers_.at(instruction.target),
            .row = operand(instruction.operands[0]).value,
            .x = operand(instruction.operands[1]),
            .scalar = b_.scalarType(function_.typeOf(data[0])),
            .stride = instruction.stride,
            .offset = instruction.index,
            .count = isAtomic(instruction.op) ? 1 : static_cast<int>(data.size()),
            .isInBounds = instruction.clamped || isScalar_,
            .isReadOnly = isBufferReadOnly_[instruction.target],
            .mayAppend = !isScalar_,
            .isExclusive = isAtomic(instruction.op) ? isExclusive(instruction.target) : nullptr,
            .prefetchBytes =
                prefetchedBuffers_.contains(instruction.target) ? prefetchBytes_ : nullptr,
            .bypassesCaches = bypassesCaches_};
        if (loads) {
            if (arrays_.contains(instruction.target) && !isLoopInvariant(instruction))
                access.array = arrays_.at(instruction.target);
            access.window = takeWindow(instruction, access);
            for (const auto [result, value] : llvm::zip(data, load(b_, access, mask())))
                values_[result.id] = {value};
        } else if (isAtomic(instruction.op)) {
            values_[instruction.results[0].id] = {update(
                b_, access,
                {instruction.join, function_.typeOf(data[0]), isUsed_[instruction.results[0].id]},
                valuesOf(data), isScalar_ ? nullptr : mask())};
        } else {
            store(b_, access, valuesOf(data), mask());
        }
    }

    Operand compute(const Instruction& instruction) {
        const ir::Values& x = instruction.operands;
        switch (instruction.op) {
        case Op::Lane: return {b_.laneNumbers(), Progression{b_.getInt32(0), 1, b_.getTrue()}};
        case Op::LaneCount: return {b_.getInt32(b_.lanes())};
        case Op::Task: return {target_.getArg(2 + instruction.index)};
        case Op::AtomicSet:
            return {variables_.update(instruction, operand(x[0]), valuesOf(std::span(x).subspan(1)),
                                      mask())};
        case Op::Get:
            return {
                variables_.get(instruction.target, x.empty() ? Operand{} : operand(x[0]), mask())};
        case Op::Max:
            if (isScalar_ && function_.constantOf(x[1]) == ir::Constant{ir::Scalar::I32, 0})
                notBelowZero_[instruction.results[0]] = x[0];
            break;
        case Op::Min:
            if (Value* clamped = scalarClamp(instruction)) return {clamped};
            break;
        default: break;
        }

        const ir::Scalar type = function_.typeOf(instruction.results[0]);
        const auto plainly = [&] {
            return translateArithmetic(b_, function_, instruction, valuesOf(x), mask());
        };
        return {instruction.op == Op::Rem
                    ? remainderOf(b_, operand(x[0]), operand(x[1]).value, plainly)
                    : plainly(),
                progressionOf(b_, instruction.op, type, operand(x.front()), operand(x.back())),
                halvesOf(b_, instruction.op, type, operand(x.front()), operand(x.back())),
                someLaneEquals(b_, instruction.op, operand(x.front()), operand(x.back()))};
    }

    void translate(const Block& block) {
        for (const Segments::Run& run : segments_.runsOf(block))
            if (run.isSegment)
                translateAs(Region::Kind::Segment, [&] { translateInLine(run.instructions); });
            else
                translateInLine(run.instructions);
    }

    void translateInLine(std::span<const Instruction> instructions) {
        for (const Instruction& instruction : instructions) {
            const ir::Values& x = instruction.operands;
            switch (instruction.op) {
            case Op::If:
                divergence_.varies(x[0]) ? divergentIf(instruction) : uniformIf(instruction);
                break;
            case Op::Scope: labelled(instruction); break;
            case Op::Loop: loop(instruction); break;
            case Op::Leave: leave(instruction); break;
            case Op::Load:
            case Op::AtomicStore:
            case Op::Store: accessMemory(instruction); break;
            case Op::Set:
                variables_.set(instruction, operand(x.front()), operand(x.back()).value, mask());
                break;
            case Op::Clear: variables_.clear(instruction.target); break;
            case Op::Argument: break;
            default: values_[instruction.results.at(0).id] = compute(instruction);
            }
        }
    }

    const ir::Function& function_;
    llvm::Function& target_;
    const std::vector<bool>& isBufferReadOnly_;
    const std::set<int>& prefetchedBuffers_;
    const std::map<int, codegen::Entry::View>& gatherViews_;
    std::map<int, GatherArray> arrays_; ///< By buffer.
    int windowsLeft_ = 16;
    std::optional<analysis::CountedLoads> innermost_; ///< While such a loop is being translated.
    Value* prefetchBytes_ = nullptr;
    Value* bypassesCaches_ = nullptr;
    Value* exclusiveBuffers_ = nullptr;
    Divergence divergence_;
    std::vector<bool> isDataDependent_;
    Segments segments_;
    LaneBuilder b_;
    LaneVariables variables_;
    std::vector<Operand> values_;
    std::vector<bool> isUsed_;
    std::vector<Label> labels_;
    std::map<int, Value*> buffers_;
    std::map<ir::Value, int> lateArguments_; ///< The offsets of those that are loaded at each use.
    llvm::Type* maskType_;
    Value* mask_;
    bool isScalar_;
    bool isWorthMoreCode_; ///< For faster gathers. A long or a rare entry point is not.
    std::map<ir::Value, ir::Value> notBelowZero_; ///< For each `max(x, 0)` of scalar code, its x.
    /// Where the next lanes that wait resume: the end of the innermost arm or label that diverges.
    BasicBlock* whenIdle_ = nullptr;
};

} // namespace

void vectorize(const codegen::Entry& entry, const Isa& isa, bool fastMath, llvm::Function& target) {
    Vectorizer(entry, isa, fastMath, target).run();
}

} // namespace brook::cpu
