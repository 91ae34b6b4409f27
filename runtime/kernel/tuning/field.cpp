#include "kernel/tuning/field.h"

#include "base/default_arithmetic.h"
#include "base/options.h"
#include "device/code_cache.h"
#include "ir/text.h"
#include "support/text.h"

#include <brook/core/format.h>

#include <algorithm>

namespace brook::runtime {
namespace {

constexpr std::string_view specializedMark = "specialised ";

std::string nameOf(const DeviceCode& code, codegen::Variant variant, bool isSpecialized) {
    return concat(isSpecialized ? specializedMark : "", code.planner().nameOf(variant));
}

} // namespace

Candidate::Candidate(DeviceCode& code, codegen::Variant variant, const codegen::KnownCall* known)
    : code(code), variant(variant), known(known), name(nameOf(code, variant, known)) {
    if (code.isCompiled(variant)) state = State::Ready;
}

bool Candidate::takes(const codegen::Work& work) const {
    return (!known || known->matches(work)) && code.planner().takes(variant, work);
}

Field* Field::make(const KernelSource& kernel, Device& device, DeviceCode& code,
                   codegen::KnownCall call) {
    static std::atomic<Field*> latest = nullptr;
    auto* field = new Field(kernel, device, code, std::move(call));
    field->earlier_ = latest.exchange(field);
    return field;
}

Field::Field(const KernelSource& kernel, Device& device, DeviceCode& code, codegen::KnownCall call)
    : call_(std::move(call)) {
    const codegen::Work work = call_.work();
    const codegen::Variant usual = code.planner().choose(work);
    candidates_.emplace_back(code, usual, nullptr).hasRaced = true;
    if (device.hasCompiler()) {
        const std::string_view header(reinterpret_cast<const char*>(&work.header),
                                      sizeof work.header);
        cacheKey_ = concat("winner ", BROOK_FORMAT, ' ', device.name(), '\n', ir::toText(kernel.ir),
                           header, call_.knownBytes());
        if (tuningOptions().recallsWinners)
            earlierWinner_ = CodeCache::shared().find(cacheKey_).value_or("");
        if (earlierWinner_.empty() || earlierWinner_.starts_with(specializedMark))
            addSpecialized(kernel, device);
    }
    for (const codegen::Variant variant : code.planner().candidatesFor(work))
        if (variant != usual &&
            (earlierWinner_.empty() || earlierWinner_ == nameOf(code, variant, false)))
            candidates_.emplace_back(code, variant, nullptr);
}

void Field::addSpecialized(const KernelSource& kernel, Device& device) {
    const DefaultArithmetic arithmetic; // Constants are folded on this thread.
    specialized_ = std::make_unique<KernelSource>(
        KernelSource{.ir = codegen::specialize(kernel.ir, call_), .known = &call_});
    specializedCode_ = device.load(*specialized_);
    for (const codegen::Variant variant : specializedCode_->planner().candidatesFor(call_.work()))
        if (earlierWinner_.empty() || earlierWinner_ == nameOf(*specializedCode_, variant, true))
            candidates_.emplace_back(*specializedCode_, variant, &call_);
}

void Field::compile(Candidate& candidate) noexcept {
    try {
        const DefaultArithmetic arithmetic;
        candidate.code.compile(candidate.variant);
        candidate.state = Candidate::State::Ready;
    } catch (const std::exception&) {
        candidate.state = Candidate::State::Failed; // The call runs as well without it.
    }
}

bool Field::hasFailures() const {
    return std::ranges::any_of(
        candidates_, [](const Candidate& each) { return each.state == Candidate::State::Failed; });
}

bool Field::isOutdone(const Candidate& candidate) const {
    return !candidate.known && specializedCode_ && !hasFailures();
}

// A field that lacked a compiler has not shown what is fastest.
void Field::remember(const Candidate& winner) const {
    if (!cacheKey_.empty() && earlierWinner_.empty() && !hasFailures())
        CodeCache::shared().store(cacheKey_, winner.name);
}

} // namespace brook::runtime
