#include "codegen/cpu/llvm/outliner.h"

#include "codegen/cpu/llvm/value_homes.h"
#include "ir/ir.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <llvm/Transforms/Utils/FunctionComparator.h>

#include <map>
#include <set>

namespace brook::cpu {
namespace {

using llvm::BasicBlock;

// A call slows the code, so sharing must save this many LLVM instructions, and this many copies.
constexpr size_t leastSaving = 200;
constexpr size_t fewestCopies = 4;

/// For each instruction, its opcode, its type and its constant operands. Regions of equal shape are
/// likely to become equal functions.
struct Shape {
    explicit Shape(const Region& region) {
        for (const BasicBlock& block : region.blocks())
            for (const llvm::Instruction& instruction : block) {
                instructions.emplace_back(instruction.getOpcode(), instruction.getType());
                for (const llvm::Value* operand : instruction.operands())
                    if (llvm::isa<llvm::Constant>(operand)) constants.push_back(operand);
            }
    }

    std::vector<std::pair<unsigned, const llvm::Type*>> instructions;
    std::vector<const llvm::Value*> constants;

    auto operator<=>(const Shape&) const = default;
};

/// Keeps the segments, and the shareable regions that have enough copies, but nothing inside those.
std::vector<Region> worthMoving(const std::vector<Region>& regions) {
    std::map<Shape, size_t> counts;
    std::vector<const std::pair<const Shape, size_t>*> shapes;
    for (const Region& region : regions) {
        shapes.push_back(nullptr);
        if (region.kind == Region::Kind::Segment) continue;
        const auto entry = counts.try_emplace(Shape(region)).first;
        ++entry->second;
        shapes.back() = &*entry;
    }
    std::vector<Region> chosen;
    llvm::DenseSet<const BasicBlock*> inShared;
    for (const auto [region, entry] : llvm::reverse(llvm::zip(regions, shapes))) {
        if (inShared.contains(region.first)) continue;
        if (entry) {
            const auto& [shape, copies] = *entry;
            if (copies < fewestCopies || (copies - 1) * shape.instructions.size() < leastSaving)
                continue;
            for (const BasicBlock& block : region.blocks()) inShared.insert(&block);
        }
        chosen.push_back(region);
    }
    std::ranges::reverse(chosen);
    return chosen;
}

/// Tells the callee what the caller knows of its pointers: that they are to different arrays.
void describePointers(llvm::CallInst& call) {
    llvm::Function& callee = *call.getCalledFunction();
    llvm::DenseMap<const llvm::Value*, int> uses;
    for (const llvm::Value* argument : call.args()) ++uses[llvm::getUnderlyingObject(argument, 0)];
    for (const auto [index, argument] : llvm::enumerate(call.args())) {
        if (llvm::isa<llvm::AllocaInst>(argument) && uses[argument] == 1)
            callee.addParamAttr(index, llvm::Attribute::NoAlias);
    }
}

/// The stack slots whose lifetime starts in these blocks. It also ends there.
std::vector<llvm::AllocaInst*> scratchSlotsOf(const std::vector<BasicBlock*>& blocks) {
    std::vector<llvm::AllocaInst*> slots;
    for (BasicBlock* block : blocks)
        for (llvm::Instruction& instruction : *block)
            if (const auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
                marker && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
                slots.push_back(llvm::cast<llvm::AllocaInst>(marker->getArgOperand(1)));
    return slots;
}

llvm::CallInst& moveOut(const Region& region, const llvm::CodeExtractorAnalysisCache& cache) {
    std::vector<BasicBlock*> blocks;
    for (BasicBlock& block : region.blocks()) blocks.push_back(&block);
    const std::vector<llvm::AllocaInst*> slots = scratchSlotsOf(blocks);
    const auto moveSlotsTo = [&](BasicBlock& block) {
        for (llvm::AllocaInst* slot : slots) slot->moveBefore(&block.front());
    };
    moveSlotsTo(*region.first);
    llvm::Function* callee = llvm::CodeExtractor(blocks, nullptr, false, nullptr, nullptr, nullptr,
                                                 false, /*AllowAlloca=*/true)
                                 .extractCodeRegion(cache);
    if (!callee) throw ir::InternalError("LLVM cannot outline a region");
    moveSlotsTo(callee->getEntryBlock());
    auto& call = *llvm::cast<llvm::CallInst>(callee->user_back());
    describePointers(call);
    return call;
}

} // namespace

void outline(llvm::Function& function, const std::vector<Region>& regions) {
    const std::vector<Region> chosen = worthMoving(regions);
    if (chosen.empty()) return;
    const Slots slots = chooseHomesOfValues(function, chosen);
    // With a true cache, the extractor would look at all the function's slots for every region.
    const std::unique_ptr<llvm::Function> empty(
        llvm::Function::Create(function.getFunctionType(), llvm::Function::ExternalLinkage));
    const llvm::CodeExtractorAnalysisCache cache(*empty);
    llvm::GlobalNumberState numbers;
    const auto isBefore = [&](const llvm::Function* left, const llvm::Function* right) {
        return llvm::FunctionComparator(left, right, &numbers).compare() < 0;
    };
    std::set<llvm::Function*, decltype(isBefore)> made(isBefore);
    const auto moveAll = [&](Region::Kind kind) {
        for (const Region& region : chosen) {
            if (region.kind != kind) continue;
            llvm::CallInst& call = moveOut(region, cache);
            llvm::Function* callee = call.getCalledFunction();
            const auto [equal, isNew] = made.insert(callee);
            if (isNew) continue;
            call.setCalledFunction(*equal);
            callee->eraseFromParent();
        }
    };
    // Copies are equal only while each takes its slots as arguments, and not at its own offsets.
    moveAll(Region::Kind::Shareable);
    mergeSlots(function, slots);
    moveAll(Region::Kind::Segment);
}

} // namespace brook::cpu
