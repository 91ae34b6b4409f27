#include "analysis/accesses.h"
#include "codegen/common/guards.h"
#include "frontend/frontend.h"
#include "passes/pipeline.h"

#include <gmock/gmock.h>
#include <llvm/Support/raw_ostream.h>

namespace brook::analysis {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

ir::Kernel kernelWith(const std::string& body) {
    const std::string source =
        "kernel void k(float a[][], int n, float f, int where<>, out float o<>) {"
        "int x = instance().x, y = instance().y; float2 here = indexof(o).xy;" +
        body + '}';
    return passes::optimize(
        frontend::compile("test.br", source, {}, llvm::errs()).value().kernels[0]);
}

std::shared_ptr<const Accesses> analysed(const std::string& body) {
    return passes::analyzeAccesses(kernelWith(body));
}

std::vector<Pattern> patternsOf(const std::string& body) {
    const auto accesses = analysed(body);
    std::vector<Pattern> patterns;
    walk(accesses->function().body, [&](const ir::Instruction& instruction) {
        if (instruction.op == ir::Op::Gather) patterns.push_back(accesses->patternOf(instruction));
    });
    return patterns;
}

/// Whether the guards hold where both `n` and `f` are the constant.
bool holds(const std::string& body, int32_t width, double constant) {
    const ir::Kernel kernel = kernelWith(body);
    const codegen::ArgumentLayout layout(kernel);
    std::vector<std::byte> arguments(layout.size());
    const auto n = static_cast<int32_t>(constant);
    const auto f = static_cast<float>(constant);
    std::memcpy(&arguments[layout.offsetOf(1)], &n, sizeof n);
    std::memcpy(&arguments[layout.offsetOf(2)], &f, sizeof f);
    return codegen::GuardCheck(codegen::guardsOf(*passes::analyzeAccesses(kernel), kernel))
        .holdsFor({.header = {.end = {width, 1, 1, 1}}, .arguments = arguments});
}

TEST(Accesses, TellTheFourPatternsApart) {
    EXPECT_THAT(
        patternsOf("o = a[n][n / 2] + a[x][2 * y + n] + a[y][where];"
                   "for (int k = 0; k < n; k++) o += a[y][k];"),
        ElementsAre(Pattern::Uniform, Pattern::Affine, Pattern::Irregular, Pattern::LoopAffine));
}

TEST(Accesses, SeeThroughFloatSubscripts) {
    EXPECT_THAT(patternsOf("o = a[here + float2(f, 0.5f)];"
                           "for (float k = 0; k < f; k += 2) o += a[float2(k, here.y)];"),
                ElementsAre(Pattern::Affine, Pattern::LoopAffine));
}

TEST(Accesses, LeaveWhatTheyCannotProve) {
    EXPECT_THAT(patternsOf("o = a[y][x * y] + a[y][x / 2] + a[here * 0.3f] + a[here + 0.1f];"
                           "for (int k = 1; k < n; k *= 2) o += a[y][k];"
                           "for (int k = 0; k < where; k++) o += a[y][k];"
                           "if (where) x++;"
                           "o += a[y][x];"),
                testing::AllOf(testing::SizeIs(7), Each(Pattern::Irregular)));
}

TEST(Accesses, GiveFootprints) {
    EXPECT_THAT(analysed("o = a[y][x - 1] + a[y + 2][x];")->footprintOf(0),
                ElementsAre(Reach{-1, 0}, Reach{0, 2}));
    EXPECT_THAT(
        analysed("for (float d = -3; d <= 3; d++) o += a[here + float2(d, 1)];")->footprintOf(0),
        ElementsAre(Reach{-3, 3}, Reach{1, 1}));
    EXPECT_THAT(analysed("o = a[y][x] + a[x][y];")->footprintOf(0), IsEmpty());
}

TEST(Accesses, HoldOnlyWhileFloatsAreExact) {
    const std::string body = "o = a[here + float2(f, 0)];";
    EXPECT_TRUE(holds(body, 1 << 20, -7));
    EXPECT_FALSE(holds(body, 1 << 24, -7));
    EXPECT_FALSE(holds(body, 100, 1.5));
    EXPECT_FALSE(holds(body, 100, 1e9));
}

TEST(Accesses, SeeThroughBordersOfFixedLength) {
    EXPECT_THAT(
        patternsOf("o = a[mirror(y - 1, n)][wrap(x + 1, 64)] + a[y][wrap(x, y)];"
                   "o += a[y][wrap(x, n) + 1] + a[y][wrap(mirror(x, n), n)];"),
        ElementsAre(Pattern::Affine, Pattern::Irregular, Pattern::Irregular, Pattern::Irregular));
}

TEST(Accesses, ShareABorderOnlyWhilePositionsStayWithinIt) {
    const std::string body = "o = a[y][x] + a[y][wrap(x + 1, n)];";
    EXPECT_TRUE(holds(body, 100, 100));
    EXPECT_FALSE(holds(body, 100, 99));
    EXPECT_FALSE(holds(body, 100, -100));
}

TEST(Accesses, HoldOnlyWhileCountersDoNotWrap) {
    const std::string body = "for (int k = 0; k <= n; k++) o += a[y][k];";
    EXPECT_TRUE(holds(body, 100, 1 << 20));
    EXPECT_FALSE(holds(body, 100, INT32_MAX));
}

} // namespace
} // namespace brook::analysis
