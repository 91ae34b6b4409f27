#include "codegen/common/arguments.h"
#include "module/base64.h"
#include "module/serialize.h"

#include <brook/core/format.h>

#include <gmock/gmock.h>

#include <fstream>
#include <set>
#include <sstream>

namespace brook::module {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// The sample has every record. Its members are set by name, and neighbours differ, so that its
// bytes change when a member is added, removed or moved.

Signature sampleSignature() {
    const Type number{.name = "int3",
                      .size = 12,
                      .alignment = 4,
                      .scalar = "int",
                      .components = 3,
                      .members = {}};
    const Type array{.name = "int3[2]",
                     .size = 24,
                     .length = 2,
                     .members = {{.name = "first", .offset = 5, .type = number}}};
    using enum ParameterKind;
    Signature signature{.name = "k", .parameters = {}};
    for (const auto kind : {Constant, Input, Iterator, Output, Gather, Scatter, Packed, Result})
        signature.parameters.push_back(
            {.name = "p", .kind = kind, .type = array, .rank = 2, .extents = {6, 7}});
    return signature;
}

Guards sampleGuards() {
    return {
        .invariants = "text",
        .all = {{.terms = {{.coefficient = -(int64_t{1} << 40), .factors = {0, 4}}}, .bits = 22}}};
}

std::vector<Assumption> sampleAssumptions() {
    return {{.terms = {{.coefficient = -3, .factors = {16, 196}}}}};
}

GpuPlan sampleGpuPlan() {
    const ThreadGrid grid{
        .spreads = {{{.run = 4, .repeats = 2}, {.run = 1, .repeats = 8}, {.run = 2}}},
        .groupBits = 7,
        .xBits = 5,
        .isFixed = true,
        .mayShrink = true,
        .isBox = true};
    GpuPlan plan{.groupSize = 256, .argumentsInMemory = true};
    plan.variants = {
        {"a", GpuPositions{.grid = grid,
                           .takesAnyCall = true,
                           .batchesLoads = true,
                           .startsAtViews = true,
                           .assumptions = sampleAssumptions()}},
        {"b", GpuTiles{.grid = grid,
                       .isStaged = true,
                       .windows = {{.viewOffset = 152, .length = 4}},
                       .guards = sampleGuards(),
                       .assumptions = sampleAssumptions()}},
        {"c", GpuGroups{.shape = {.size = 24, .box = {2, 3, 4}}}},
        {"d", GpuSlotReduction{.valuesInSlot = 4, .slotsPerThread = 2, .isPlane = true}},
        {"f", GpuAccumulation{.grid = grid, .arrays = {{.viewOffset = 152, .capacity = 100}}}},
        {"g", GpuRaggedLoop{.groupSize = 32, .rangesAdjoin = true}}};
    using enum GpuReduction::Source;
    for (const auto source : {Runs, Blocks, Partials})
        plan.variants.push_back({"e", GpuReduction{.source = source,
                                                   .valuesPerThread = 16,
                                                   .runLength = 4,
                                                   .inputBytes = 12,
                                                   .combinesInGroup = true}});
    return plan;
}

CpuPlan sampleCpuPlan() {
    CpuTiles tiles{.rows = 2,
                   .grain = 64,
                   .block = {8, 9, 10, 11},
                   .mayResize = true,
                   .guards = sampleGuards(),
                   .assumptions = sampleAssumptions()};
    CpuPlan plan{.variants = {}, .stackBytes = 1 << 20};
    plan.variants = {
        {"a", CpuRows{.grain = 64, .outputs = {{.viewOffset = 152, .elementBytes = 2}}}},
        {"b", CpuNarrowRows{.grain = 64, .widestRow = 3}},
        {"c", tiles},
        {"h", CpuScalar{.isLikelyFaster = true, .assumptions = sampleAssumptions()}},
        {"i", CpuRowWalks{.grain = 8, .assumptions = sampleAssumptions()}},
        {"j", CpuStrips{.grain = 64,
                        .width = 128,
                        .arrays = {{.viewOffset = 152, .elementBytes = 8}},
                        .assumptions = sampleAssumptions()}},
        {"k", CpuPickedRows{.grain = 64, .pickers = {152}, .assumptions = sampleAssumptions()}},
        {"d", CpuGroups{.shape = {.size = 8},
                        .weight = 9,
                        .outputs = {{.viewOffset = 152, .elementBytes = 4}}}},
        {"e", CpuRunReduction{.valuesPerChunk = 1024}},
        {"f",
         CpuColumnReduction{.valuesPerChunk = 16, .resultsPerItem = 256, .readsPartials = true}}};
    tiles.transposes = true;
    plan.variants.push_back({"g", tiles});
    return plan;
}

Module sample() {
    Kernel kernel{.signature = sampleSignature(),
                  .ir = {.textBytes = 3, .bytes = "ir"},
                  .traits = {.isReduction = true,
                             .usesIndexOf = true,
                             .groupSize = 2,
                             .cost = 3,
                             .partialBytes = 4},
                  .layout = {.offsets = {1, 2, 3, 4, 5, 6, 7, 8},
                             .buffers = {-1, 0, 1, 2, 3, 4, 5, 6},
                             .oldBuffers = {-1, -1, -1, 7, -1, -1, -1, -1},
                             .bytes = 200,
                             .bufferCount = 9},
                  .ptx = 0,
                  .cuda = sampleGpuPlan(),
                  .vectorCode = {{.isa = "x86-64",
                                  .plan = sampleCpuPlan(),
                                  .entries = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}},
                  .scalar = sampleCpuPlan()};
    return {.name = "sample.br",
            .kernels = {kernel},
            .generics = {{.signature = sampleSignature(),
                          .typeOfParameter = {-1, 0, 0, 0, 0, 0, 0, 0},
                          .instances = {{.kernel = 0, .types = {{.name = "S", .members = {}}}}}}},
            .cudaVersion = 13000,
            .cudaArchitecture = 75,
            .ptx = {{.textBytes = 4, .bytes = "ptx"}},
            .machineCode = {.bytes = "machine code", .imports = {"sinf"}}};
}

void expectRefused(const std::string& bytes, const std::string& words) {
    EXPECT_THAT([&] { fromBytes(bytes, "'m.brm'"); },
                ThrowsMessage<std::runtime_error>(HasSubstr(words)));
}

TEST(Format, TheRecordsChangeOnlyWithItsNumber) {
    std::ostringstream file;
    ASSERT_TRUE(file << std::ifstream(BROOK_SAMPLE_MODULE, std::ios::binary).rdbuf());
    const std::string kept = file.str();
    const std::string written = toBytes(sample());
    if (written == kept) return;
    ASSERT_NE(kept.substr(magic.size(), 4), written.substr(magic.size(), 4))
        << "A module's records have changed. Raise BROOK_FORMAT, and run this test again.";
    const std::string path = testing::TempDir() + "sample.brm";
    std::ofstream(path, std::ios::binary) << written;
    FAIL() << "BROOK_FORMAT is new. Copy " << path << " to " << BROOK_SAMPLE_MODULE;
}

// Whoever changes a number here must raise BROOK_FORMAT.
TEST(Format, TheArgumentBlockChangesOnlyWithItsNumber) {
    using namespace codegen;
    ASSERT_EQ(BROOK_FORMAT, 7) << "Bring this test up to date with the new format.";
#define AT(Type, member) offsetof(Type, member)
    EXPECT_THAT(
        (std::vector{AT(LaunchHeader, first), AT(LaunchHeader, end), AT(LaunchHeader, block),
                     AT(LaunchHeader, results), AT(LaunchHeader, resultCount),
                     AT(LaunchHeader, length), AT(LaunchHeader, chunks), AT(LaunchHeader, start),
                     AT(LaunchHeader, keepsPartials), AT(LaunchHeader, flatBuffers),
                     AT(LaunchHeader, exclusiveBuffers), sizeof(LaunchHeader)}),
        ElementsAre(0, 16, 32, 48, 64, 72, 80, 88, 96, 104, 108, 112));
    EXPECT_THAT(
        (std::vector{AT(StreamView, offset), AT(StreamView, strides), AT(StreamView, extents),
                     AT(Resize, ratios), AT(Resize, rankShift), AT(Resize, isUnitStride),
                     AT(Ratio, whole), AT(Ratio, fractionHigh), AT(Ratio, fractionLow)}),
        ElementsAre(0, 8, 40, 0, 48, 52, 0, 4, 8));
#undef AT
#define AT BROOK_PARAMETER
    EXPECT_THAT((std::vector{AT(ThreadGrid, threadBits), AT(ThreadGrid, depthGroups),
                             AT(ThreadGrid, isAligned), AT(ThreadGrid, resizes),
                             AT(ThreadGrid, depthReciprocal), AT(GpuReduction, threadBits),
                             AT(GpuReduction, resultsFirst), AT(GpuReduction, isAligned),
                             AT(GpuAccumulation, groups), AT(GpuAccumulation, launched)}),
                ElementsAre(112, 124, 128, 132, 136, 112, 116, 120, 144, 156));
    EXPECT_THAT((std::vector{AT(GpuSlotReduction, chunkBits), AT(GpuSlotReduction, resultBits),
                             AT(GpuSlotReduction, resultsFirst), AT(GpuSlotReduction, innerGroups),
                             AT(GpuSlotReduction, isAligned), AT(GpuSlotReduction, multipliers),
                             AT(GpuSlotReduction, shifts)}),
                ElementsAre(112, 116, 120, 124, 128, 132, 160));
    EXPECT_THAT(
        (std::vector{AT(CpuRows, bypassesCaches), AT(CpuTiles, bypassesCaches), AT(CpuTiles, block),
                     AT(CpuTiles, blockCounts), AT(CpuGroups, bypassesCaches),
                     AT(CpuRunReduction, prefetchBytes), AT(CpuRunReduction, isDense)}),
        ElementsAre(112, 112, 116, 132, 112, 112, 116));
#undef AT

    ir::Kernel kernel;
    using enum ir::ParameterKind;
    for (const auto kind : {Constant, Input, Gather, Result})
        kernel.parameters.push_back({"p", kind, ir::packedElement({ir::Scalar::F32})});
    const ArgumentLayout layout(kernel);
    EXPECT_THAT(layout.record().offsets, ElementsAre(168, 176, 288, 344));
    EXPECT_THAT(layout.record().buffers, ElementsAre(-1, 0, 1, 2));
    EXPECT_THAT((std::vector{layout.size(), layout.resizeOffsetOf(1), layout.partialsIn(),
                             layout.partialsOut()}),
                ElementsAre(400, 232, 3, 4));
}

TEST(Format, TheSampleHasEverySchedule) {
    const auto schedulesIn = [](const auto& plan) {
        std::set<size_t> found;
        for (const auto& variant : plan.variants) found.insert(variant.schedule.index());
        return found.size();
    };
    EXPECT_EQ(schedulesIn(sampleGpuPlan()), std::variant_size_v<decltype(GpuVariant::schedule)>);
    EXPECT_EQ(schedulesIn(sampleCpuPlan()), std::variant_size_v<decltype(CpuVariant::schedule)>);
}

TEST(ModuleReader, GivesBackWhatWasWritten) {
    const std::string bytes = toBytes(sample());
    const Module read = fromBytes(bytes, "");
    EXPECT_EQ(
        read.kernels.at(0).cuda.variants.at(1).as<GpuTiles>()->guards.all[0].terms[0].coefficient,
        -(int64_t{1} << 40));
    EXPECT_EQ(toBytes(read), bytes);
}

TEST(ModuleReader, RefusesEveryCutAndEveryChangedByte) {
    const std::string bytes = toBytes(sample());
    for (size_t place = 0; place < bytes.size(); ++place) {
        expectRefused(bytes.substr(0, place), "'m.brm' is damaged: it is cut short; rerun brcc");
        std::string changed = bytes;
        changed[place] ^= 0x10;
        expectRefused(changed, place < 8    ? "'m.brm' is not a Brook module"
                               : place < 12 ? "another version of brcc compiled 'm.brm'"
                                            : "'m.brm' is damaged");
    }
    expectRefused(bytes + '\n', "it is longer than its header says");
}

TEST(ModuleReader, RefusesRecordsThatLeadNowhere) {
    const auto expectRefusedAfter = [](const std::string& words, void (*change)(Module&)) {
        Module module = sample();
        change(module);
        expectRefused(toBytes(module), words);
    };
    expectRefusedAfter("PTX is missing", [](Module& m) { m.ptx.clear(); });
    expectRefusedAfter("outside the code", [](Module& m) { m.machineCode.bytes = "short"; });
    expectRefusedAfter("outside the arguments", [](Module& m) { m.kernels[0].layout.bytes = 4; });
    expectRefusedAfter("an assumption", [](Module& m) { m.kernels[0].layout.bytes = 198; });
    expectRefusedAfter("too many variants",
                       [](Module& m) { m.kernels[0].cuda.variants.resize(17); });
    expectRefusedAfter("an instance", [](Module& m) { m.generics[0].instances[0].kernel = 1; });
}

TEST(ModuleReader, AllocatesNoMoreThanItsBytesAllow) {
    expectRefused(withHeader("\xfe\xff\xff\xff\xff\x7f"), "a list is too long");
    // A module with one kernel, whose parameter's type has a member, whose type has a member...
    std::string nested("\0\2\0\2\0\0", 6);
    for (int depth = 0; depth < 100'000; ++depth) nested.append("\0\0\0\0\0\0\2\0\0", 9);
    expectRefused(withHeader(nested), "a type is nested too deeply");
    Compressed text = Compressed::of("kernel");
    EXPECT_EQ(text.text(), "kernel");
    text.textBytes = uint64_t{1} << 60;
    EXPECT_THROW(text.text(), std::runtime_error);
}

TEST(Base64, MatchesRfc4648) {
    const std::vector<std::pair<std::string, std::string>> known{
        {"", ""}, {"f", "Zg"}, {"fo", "Zm8"}, {"foobar", "Zm9vYmFy"}, {"\xfb\xff\xbe", "+/++"}};
    for (const auto& [bytes, text] : known) {
        EXPECT_EQ(toBase64(bytes), text);
        EXPECT_EQ(fromBase64(text), bytes);
    }
}

} // namespace
} // namespace brook::module
