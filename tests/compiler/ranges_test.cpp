#include "codegen/common/guards.h"
#include "ir/text.h"
#include "passes/pipeline.h"

#include <gtest/gtest.h>

namespace brook::passes {
namespace {

constexpr int inRange = ir::Proven::notNegative(0) | ir::Proven::belowExtent(0);

/// A kernel with a constant `%n`, a position `%x` and a gather `@1`, which `body` reads once.
class Proof {
public:
    explicit Proof(const std::string& body)
        : kernel_(ir::parseKernel(R"(kernel "k"
constant @0 "n" "int" size 4 0:i32
gather @1 "g" "int" size 4 rank 1 0:i32
output @2 "o" "int" size 4 0:i32
body {
  private $0 "i" i32
  %n:i32 = read @0
  %x:i32 = position
)" + body + "}")),
          proved_(rewriteForSchedule(kernel_, {.symbolOf = codegen::symbolsOf(kernel_)})) {}

    int bits() const {
        int bits = -1;
        ir::walk(proved_.kernel.body.body, [&](const ir::Instruction& each) {
            if (each.op == ir::Op::Gather) bits = each.proven;
        });
        return bits;
    }

    bool holdsFor(int n, int end, int extent) const {
        const codegen::ArgumentLayout layout(kernel_);
        std::vector<std::byte> bytes(layout.size());
        const codegen::StreamView view{.extents = {extent, 1, 1, 1}};
        std::memcpy(&bytes[layout.offsetOf(0)], &n, sizeof n);
        std::memcpy(&bytes[layout.offsetOf(1)], &view, sizeof view);
        return codegen::holdFor(codegen::recordOf(proved_.assumptions),
                                {.header = {.end = {end, 1, 1, 1}}, .arguments = bytes});
    }

private:
    ir::Kernel kernel_;
    Rewritten proved_;
};

TEST(Ranges, APositionIsInsideAnArrayAsLongAsTheLaunch) {
    const Proof proof("%g:i32 = gather @1 %x\n");
    EXPECT_EQ(proof.bits(), inRange);
    EXPECT_TRUE(proof.holdsFor(0, 10, 10));
    EXPECT_FALSE(proof.holdsFor(0, 11, 10));
}

TEST(Ranges, AStencilKeepsTheClampOnTheSideThatItPasses) {
    EXPECT_EQ(Proof("%s:i32 = add %x 1:i32\n%g:i32 = gather @1 %s\n").bits(),
              ir::Proven::notNegative(0));
    EXPECT_EQ(Proof("%s:i32 = sub %x 1:i32\n%g:i32 = gather @1 %s\n").bits(),
              ir::Proven::belowExtent(0));
}

TEST(Ranges, AConditionWithARunTimeBoundRemovesIt) {
    const Proof proof(R"(%s:i32 = add %x 1:i32
%c:bool = lt %s %n
if %c {
%g:i32 = gather @1 %s
}
)");
    EXPECT_EQ(proof.bits(), inRange);
    EXPECT_TRUE(proof.holdsFor(10, 50, 10));
    EXPECT_FALSE(proof.holdsFor(11, 50, 10));
}

TEST(Ranges, ACounterStaysBetweenItsStartAndItsTest) {
    const Proof proof(R"(%last:i32 = sub %n 1:i32
set $0 %last
loop ^0 {
%i:i32 = get $0
%c:bool = lt %i 0:i32
if %c {
leave ^0
}
%g:i32 = gather @1 %i
%next:i32 = sub %i 1:i32
set $0 %next
}
)");
    EXPECT_EQ(proof.bits(), inRange);
    EXPECT_TRUE(proof.holdsFor(10, 1, 10));
    EXPECT_FALSE(proof.holdsFor(11, 1, 10));
    EXPECT_FALSE(proof.holdsFor(INT32_MIN, 1, 10)) << "n - 1 wraps around";
}

TEST(Ranges, AWrappedSubscriptIsBelowItsPeriod) {
    const Proof proof(R"(%a:i32 = sub %x 1:i32
%b:i32 = add %a %n
%s:i32 = rem %b %n
%g:i32 = gather @1 %s
)");
    EXPECT_EQ(proof.bits(), inRange);
    EXPECT_TRUE(proof.holdsFor(10, 500, 10));
    EXPECT_FALSE(proof.holdsFor(0, 10, 10));
    EXPECT_FALSE(proof.holdsFor(INT32_MAX, 10, INT32_MAX)) << "the sum wraps around";
}

TEST(Ranges, ARadiusIsNotTakenForAsLargeAsThePositionThatPassesIt) {
    const Proof proof(R"(%width:i32 = extent @1
%inner:i32 = sub %width %n
%a:bool = le %n %x
%b:bool = lt %x %inner
%c:bool = and %a %b
if %c {
%s:i32 = add %x %n
%g:i32 = gather @1 %s
}
)");
    EXPECT_EQ(proof.bits(), inRange);
    EXPECT_TRUE(proof.holdsFor(2, 100, 100));
    const Proof ofRadius("%c:bool = lt %n %x\nif %c {\n%g:i32 = gather @1 %n\n}\n");
    EXPECT_TRUE(ofRadius.holdsFor(2, 100, 3));
}

TEST(Ranges, ASubscriptFromMemoryKeepsBothClamps) {
    EXPECT_EQ(Proof("%s:i32 = gather @1 %x\n%g:i32 = gather @1 %s\n").bits(), 0);
}

TEST(Ranges, AnArrayNeedNotHaveAnElementForEveryByte) {
    const std::string loaded = "%s:i32 = gather @1 %x\n";
    const Proof byByte(loaded + "%b:u8 = convert %s\n%i:i32 = convert %b\n%g:i32 = gather @1 %i\n");
    EXPECT_EQ(byByte.bits(), ir::Proven::notNegative(0));
    EXPECT_TRUE(byByte.holdsFor(0, 4, 4));
    const Proof byMask(loaded + "%i:i32 = and %s 255:i32\n%g:i32 = gather @1 %i\n");
    EXPECT_EQ(byMask.bits(), inRange);
    EXPECT_FALSE(byMask.holdsFor(0, 4, 255));
}

} // namespace
} // namespace brook::passes
