#include "frontend/check/switch_dispatch.h"

namespace brook::frontend {
namespace {

using namespace ir;

/// Each step of a search is a gather. On an AMD EPYC, comparing with every label is faster for 40
/// labels, and slower for 300.
constexpr size_t mostComparedInTurn = 128;
constexpr size_t mostTestedInTurn = 32; ///< Arms.

int addTable(Builder& b, const char* name, std::vector<Constant> contents) {
    return b.addVariable(
        {name, contents[0].type, static_cast<int>(contents.size()), Storage::Table, contents});
}

} // namespace

Value lookUpCase(Builder& b, Value selector, const std::map<Constant, int>& positions,
                 Value otherwise) {
    if (positions.size() <= mostComparedInTurn) {
        for (const auto& [label, position] : positions)
            otherwise = b.select(b.eq(selector, b.constant(label)), b.i32(position), otherwise);
        return otherwise;
    }
    // The map is in the order of the labels' bits, so they are compared without a sign.
    const Scalar type = unsignedOfSize(sizeOf(b.typeOf(selector)));
    std::vector<Constant> labels;
    std::vector<Constant> targets;
    for (const auto& [label, position] : positions) {
        labels.push_back(Constant::fromBits(type, label.bits));
        targets.push_back(Constant::fromInteger(Scalar::I32, position));
    }
    const int labelTable = addTable(b, "labels", labels);
    const Value wanted = b.convert(selector, type);
    Value index = b.i32(0);
    for (int64_t left = std::ssize(labels); left > 1; left -= left / 2) {
        const Value middle = b.add(index, b.i32(left / 2));
        index = b.select(b.le(b.get(labelTable, middle), wanted), middle, index);
    }
    const Value isFound = b.eq(b.get(labelTable, index), wanted);
    return b.select(isFound, b.get(addTable(b, "cases", targets), index), otherwise);
}

void runCases(Builder& b, Value first, std::span<const CaseArm> arms,
              const std::function<void(const CaseArm&)>& emit) {
    while (arms.size() > mostTestedInTurn) {
        const std::span lower = arms.first(arms.size() / 2);
        b.ifThen(b.lt(first, b.i32(lower.back().begin)), [&] { runCases(b, first, lower, emit); });
        arms = arms.subspan(lower.size());
    }
    for (const CaseArm& arm : arms) b.ifThen(b.lt(first, b.i32(arm.begin)), [&] { emit(arm); });
}

} // namespace brook::frontend
