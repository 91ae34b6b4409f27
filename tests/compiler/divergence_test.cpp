#include "analysis/divergence.h"

#include "ir/text.h"

#include <gtest/gtest.h>

namespace brook::analysis {
namespace {

using namespace ir;

// Lanes leave the loop at different times. $0 is read afterwards, $1 is not, and $2 counts rounds.
const Function escapeLoop = parseFunction(R"({
    private $0 "kept" i32
    private $1 "scratch" i32
    private $2 "round" i32
    %lane:i32 = lane
    set $0 0:i32
    set $1 %lane
    set $2 0:i32
    loop ^0 {
        %scratch:i32 = get $1
        %done:bool = lt 100:i32 %scratch
        if %done {
            leave ^0
        }
        %round:i32 = get $2
        %next:i32 = add %round 1:i32
        %grown:i32 = add %scratch %next
        set $0 %next
        set $1 %grown
        set $2 %next
    }
    %kept:i32 = get $0
    store &0 0:i64 %lane %kept
})");

TEST(Divergence, BlendsOnlyWhatIsReadAfterALoop) {
    const Divergence divergence(escapeLoop);
    const Block& body = escapeLoop.body[4].blocks[0];
    EXPECT_TRUE(divergence.labelDiverges(0));
    EXPECT_TRUE(divergence.needsBlend(body[6]));
    EXPECT_FALSE(divergence.needsBlend(body[7]));
}

TEST(Divergence, KeepsACounterScalarInADivergentLoop) {
    const Divergence divergence(escapeLoop);
    EXPECT_TRUE(divergence.variableVaries(0));
    EXPECT_TRUE(divergence.variableVaries(1));
    EXPECT_FALSE(divergence.variableVaries(2));
}

TEST(Divergence, ALoopOnAnArgumentIsUniform) {
    const Function function = parseFunction(R"({
        loop ^0 {
            %count:i32 = argument
            %done:bool = lt %count 0:i32
            if %done {
                leave ^0
            }
        }
    })");
    EXPECT_FALSE(Divergence(function).labelDiverges(0));
}

} // namespace
} // namespace brook::analysis
