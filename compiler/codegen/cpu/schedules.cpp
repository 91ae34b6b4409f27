#include "codegen/cpu/schedules.h"

#include "analysis/counted_loads.h"
#include "analysis/data_dependence.h"
#include "analysis/row_accesses.h"
#include "codegen/common/guards.h"
#include "codegen/cpu/stack_bound.h"
#include "codegen/cpu/task_plan.h"
#include "passes/pipeline.h"
#include "passes/step_together.h"
#include "passes/walk_rows.h"

#include <algorithm>
#include <bit>

namespace brook::cpu {
namespace {

using codegen::mostTileRows;
using codegen::wholeVectors;

/// Long rows suit the prefetcher. Where tiles share lines, a narrow block keeps those in the cache.
/// The narrow blocks' sizes were swept against the CPU benchmarks.
module::Extents blockFor(const codegen::LaneTiling& tiling) {
    if (tiling.transposes) return {wholeVectors / 2, 16 * mostTileRows, 1, 1};
    if (tiling.sharesColumns) return {wholeVectors, 8 * mostTileRows, 1, 1};
    return {8192, (tiling.sharesPlanes ? 2 : 4) * mostTileRows, 1, 1};
}

std::vector<module::CpuOutput> outputsOf(const ir::Kernel& kernel) {
    const codegen::ArgumentLayout layout(kernel);
    std::vector<module::CpuOutput> outputs;
    for (int index = 0; index < std::ssize(kernel.parameters); ++index)
        if (const ir::Parameter& parameter = kernel.parameters[index]; parameter.isWritten())
            outputs.push_back({layout.offsetOf(index), parameter.element.size});
    return outputs;
}

bool isStencil(const codegen::LaneTiling& tiling) {
    if (!tiling.accesses || tiling.transposes) return false;
    // As in `v[y][0]` or `m[y][3 * x]`, where x is likely to count the parts of a short record.
    const auto picksFromRow = [](const analysis::AffineAccess& access) {
        const analysis::Polynomial& column = access.subscripts[0];
        return access.has(analysis::Atom::position(1)) &&
               (column.isConstant() ||
                column.coefficientOf(analysis::Atom::position(0)).constantTerm() > 2);
    };
    const ir::Block& body = tiling.accesses->function().body;
    return !contains(body, ir::Op::Loop) &&
           std::ranges::none_of(
               codegen::affineAccessesOf(*tiling.accesses, body, std::array{codegen::Point{}}),
               picksFromRow);
}

/// Few stencils run on rows of three positions. And the runtime merges the rows of a kernel that
/// ignores its position, unless the call resizes an input or has a domain.
bool seldomMeetsNarrowRows(const ir::Kernel& kernel, const codegen::LaneTiling& tiling,
                           const codegen::Traits& traits) {
    return isStencil(tiling) || (!traits.usesPosition && !traits.isStreaming &&
                                 !contains(kernel.body.body, ir::Op::Loop));
}

/// Lanes see a pattern in a gather's subscripts only once the loops around it are unrolled. Empty
/// if a loop would be left, or if unrolling must assume something of a call.
std::optional<ir::Kernel> withoutShortLoops(const ir::Kernel& kernel, size_t mostInstructions) {
    const ir::Block& body = kernel.body.body;
    if (!contains(body, ir::Op::Loop) || !contains(body, ir::Op::Gather) ||
        ir::countInstructions(body) > mostInstructions)
        return std::nullopt;
    const auto accesses = passes::analyzeAccesses(kernel);
    const ir::Function& function = accesses->function();
    if (!accesses->guards().empty() || contains(function.body, ir::Op::Loop) ||
        ir::countInstructions(function.body) > mostInstructions)
        return std::nullopt;
    ir::Kernel unrolled = kernel;
    unrolled.body = function;
    return unrolled;
}

/// Whether lanes may wait for each other at memory, and scalar code so be faster.
enum class Waiting : uint8_t { Never, Perhaps, Likely };

Waiting waitingIn(const ir::Instruction& loop, const ir::Kernel& kernel,
                  const analysis::Divergence& divergence) {
    // A longer iteration has enough arithmetic to pay for its lanes' gathers and scatters.
    constexpr size_t longestLight = 40;
    const ir::Block& body = loop.blocks[0];
    const bool isLight = ir::countInstructions(body) <= longestLight &&
                         !contains(body, ir::Op::Call) && !contains(body, ir::Op::Loop);
    const bool isRagged = divergence.labelDiverges(loop.target);
    const auto varies = [&](ir::Value value) { return divergence.varies(value); };
    Waiting waiting = Waiting::Never;
    if (isRagged && isLight)
        if (const analysis::CountedLoads loads(kernel.body, loop);
            loads.test() && !loads.loads().empty())
            waiting = Waiting::Likely;
    ir::walk(body, [&](const ir::Instruction& each) {
        const bool indexesArray = (each.op == ir::Op::Get || each.op == ir::Op::Set) &&
                                  kernel.body.variables[each.target].isArray();
        if (indexesArray && varies(each.operands[0])) waiting = std::max(waiting, Waiting::Perhaps);
        if (each.op != ir::Op::Gather && !usesScatterArray(each.op)) return;
        const auto subscripts = std::span(each.operands).first(kernel.parameters[each.target].rank);
        const bool walksOwnRow = !varies(subscripts[0]) && std::ranges::any_of(subscripts, varies);
        if (walksOwnRow && isLight && each.op == ir::Op::Scatter) waiting = Waiting::Likely;
        if (walksOwnRow || isRagged) waiting = std::max(waiting, Waiting::Perhaps);
    });
    return waiting;
}

Waiting waitingIn(const ir::Kernel& kernel) {
    const analysis::Divergence divergence(kernel.body, kernel.parameters);
    const std::vector<bool> isFromData = analysis::dataDependentValuesOf(kernel.body, divergence);
    const auto isLookedUp = [&](ir::Value subscript) -> bool { return isFromData[subscript.id]; };
    // Many processors gather more slowly than they load one by one, which only arithmetic repays.
    constexpr size_t longestLight = 80;
    const bool isLight = ir::countInstructions(kernel.body.body) <= longestLight &&
                         !contains(kernel.body.body, ir::Op::Call);
    Waiting waiting = contains(kernel.body.body, ir::isAtomic) ? Waiting::Perhaps : Waiting::Never;
    ir::walk(kernel.body.body, [&](const ir::Instruction& each) {
        if (isLight && each.op == ir::Op::Gather && std::ranges::any_of(each.operands, isLookedUp))
            waiting = std::max(waiting, Waiting::Perhaps);
        if (each.op == ir::Op::Loop)
            waiting = std::max(waiting, waitingIn(each, kernel, divergence));
    });
    return waiting;
}

} // namespace

int valuesPerPiece(const codegen::Traits& traits) {
    return static_cast<int>(std::bit_floor(std::clamp(4096U / traits.partialBytes, 32U, 1024U)));
}

Schedules::Schedules(const ir::Kernel& kernel, int registerBits)
    : traits_(kernel), registerBits_(registerBits) {
    if (kernel.isReduction())
        addReductions();
    else if (kernel.groupSize > 0)
        addGroups(kernel);
    else
        addMaps(kernel, registerBits);
    const int lanes = registerBits > 0 ? wholeVectors : 1;
    plan_.stackBytes = stackBytesOf(kernel, traits_, lanes, tiling_ ? tiling_->rows : 1);
    for (const auto& [name, each] : rewritten_)
        plan_.stackBytes =
            std::max(plan_.stackBytes, stackBytesOf(each, codegen::Traits(each), lanes, 1));
}

void Schedules::addMaps(const ir::Kernel& kernel, int registerBits) {
    // Every variant takes time to compile, which long kernels and old processors are not worth.
    constexpr size_t mostInstructions = 600;
    if (registerBits >= 256) {
        const codegen::LaneTiling& tiling = tiling_.emplace(kernel, registerBits);
        // Lanes that run across rows fill their vectors, but must gather, so this pays only for
        // short rows.
        const int widestRow = tiling.accesses ? 3
                              : traits_.isStreaming || contains(kernel.body.body, ir::isAtomic)
                                  ? 16
                                  : 56;
        isExact_ = !kernel.fastMath;
        constexpr int64_t mostShortCost = 64;
        hasDenseLoop_ = !tiling.accesses && traits_.cost <= mostShortCost &&
                        !contains(kernel.body.body, ir::Op::Loop);
        isNarrowRare_ = seldomMeetsNarrowRows(kernel, tiling, traits_);
        if (ir::countInstructions(kernel.body.body) <= mostInstructions) {
            addForRowAccesses(kernel, tiling);
            addForWaitingLanes(kernel);
        }
        if (ir::countInstructions(kernel.body.body) <= mostInstructions / (isNarrowRare_ ? 2 : 1))
            plan_.variants.push_back({"narrow", module::CpuNarrowRows{wholeVectors, widestRow}});
        if (tiling.accesses)
            plan_.variants.push_back(
                {"tiles", module::CpuTiles{.rows = tiling.rows,
                                           .grain = wholeVectors,
                                           .block = blockFor(tiling),
                                           .mayResize = !traits_.usesIndexOf,
                                           .hasInterior = tiling.hasInterior,
                                           .transposes = tiling.transposes,
                                           .guards = codegen::guardsOf(*tiling.accesses, kernel),
                                           .outputs = outputsOf(kernel),
                                           .assumptions = tiling.assumptions}});
        else if (auto unrolled = withoutShortLoops(kernel, mostInstructions))
            rewritten_["general"] = std::move(*unrolled);
    }
    const bool isLight = traits_.isStreaming && registerBits >= 256;
    plan_.variants.push_back(
        {"general", module::CpuRows{wholeVectors, isLight ? outputsOf(kernel)
                                                          : std::vector<module::CpuOutput>()}});
}

void Schedules::addForRowAccesses(const ir::Kernel& kernel, const codegen::LaneTiling& tiling) {
    const analysis::RowAccesses found = analysis::rowAccessesOf(kernel);
    const codegen::ArgumentLayout layout(kernel);
    if (!found.pickers.empty()) {
        passes::Rewritten proven =
            passes::rewriteForSchedule(kernel, {.symbolOf = codegen::symbolsOf(kernel)});
        module::CpuPickedRows picked{wholeVectors, {}, codegen::recordOf(proven.assumptions)};
        rewritten_["picked"] = std::move(proven.kernel);
        for (const int input : found.pickers) picked.pickers.push_back(layout.offsetOf(input));
        plan_.variants.push_back({"picked", std::move(picked)});
    }
    // A row of a strip is a page of floats, along which the prefetcher works.
    constexpr int width = 1024;
    if (tiling.rows > 1 || kernel.body.arrayBytes(ir::Storage::Private) > 0 ||
        contains(kernel.body.body, ir::isAtomic) ||
        !passes::canStepTogether(kernel, found.columnLoops))
        return;
    passes::Rewritten rewritten =
        passes::rewriteForSchedule(kernel, {.stripWidth = width,
                                            .stripLoops = found.columnLoops,
                                            .symbolOf = codegen::symbolsOf(kernel)});
    module::CpuStrips strips{wholeVectors, width, {}, codegen::recordOf(rewritten.assumptions)};
    for (const int array : found.columnArrays)
        strips.arrays.push_back({layout.offsetOf(array), kernel.parameters[array].element.size});
    rewritten_["strips"] = std::move(rewritten.kernel);
    plan_.variants.push_back({"strips", std::move(strips)});
}

void Schedules::addForWaitingLanes(const ir::Kernel& kernel) {
    const Waiting waiting = waitingIn(kernel);
    if (waiting == Waiting::Never) return;
    const passes::SymbolOf symbolOf = codegen::symbolsOf(kernel);
    if (const passes::Rewritten proven = passes::rewriteForSchedule(kernel, {.symbolOf = symbolOf});
        passes::walksRows(proven.kernel)) {
        rewritten_["walks"] = passes::rewriteForSchedule(proven.kernel, {.walksRows = true}).kernel;
        plan_.variants.push_back(
            {"walks",
             module::CpuRowWalks{registerBits_ / 32, codegen::recordOf(proven.assumptions)}});
    }
    passes::Rewritten scalar =
        passes::rewriteForSchedule(kernel, {.symbolOf = symbolOf, .hoists = true});
    rewritten_["scalar"] = std::move(scalar.kernel);
    plan_.variants.push_back({"scalar", module::CpuScalar{waiting == Waiting::Likely,
                                                          codegen::recordOf(scalar.assumptions)}});
}

const ir::Kernel* Schedules::rewrittenFor(const module::CpuVariant& variant) const {
    const auto found = rewritten_.find(variant.name);
    return found == rewritten_.end() ? nullptr : &found->second;
}

bool Schedules::isRare(const module::CpuVariant& variant) const {
    return isNarrowRare_ && variant.as<module::CpuNarrowRows>();
}

const Isa* Schedules::lenderOf(const module::CpuVariant& variant) const {
    const bool isNarrow = variant.as<module::CpuScalar>() || variant.as<module::CpuRowWalks>();
    if (!(isRare(variant) || isNarrow) || !isExact_) return nullptr;
    const Isa& oldest = *std::ranges::find_if(isas, &Isa::hasAvx2);
    return oldest.registerBits < registerBits_ ? &oldest : nullptr;
}

void Schedules::addGroups(const ir::Kernel& kernel) {
    // A kernel that asks for groups of one has cut its work into long pieces itself.
    constexpr int64_t longPiece = int64_t{1} << 20;
    const bool hasLongPieces = kernel.groupSize == 1 && contains(kernel.body.body, ir::Op::Loop);
    plan_.variants.push_back(
        {"grouped", module::CpuGroups{.shape = {kernel.groupSize, kernel.groupBox},
                                      .weight = hasLongPieces ? longPiece : kernel.groupSize,
                                      .outputs = outputsOf(kernel)}});
}

void Schedules::addReductions() {
    constexpr int resultsPerItem = 256;
    const int piecesPerChunk = traits_.isStreaming ? 16 : 1;
    plan_.variants = {
        {"runs", module::CpuRunReduction{valuesPerPiece(traits_) * piecesPerChunk}},
        {"blocks", module::CpuColumnReduction{traits_.valuesPerThread, resultsPerItem, false}},
        {"merge", module::CpuColumnReduction{traits_.valuesPerThread, resultsPerItem, true}}};
}

} // namespace brook::cpu
