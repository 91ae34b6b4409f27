#include "ir/text.h"
#include "ir/verify.h"
#include "passes/define_edge_cases.h"
#include "passes/remove_dead_code.h"
#include "passes/simplify.h"
#include "passes/split_arrays.h"

#include <gtest/gtest.h>

namespace brook::passes {
namespace {

using namespace ir;

const std::vector<Parameter> parameters = parseKernel(R"(kernel "k"
input @0 "a" "int" size 4 0:i32
output @1 "o" "int" size 4 0:i32
gather @2 "g" "int" size 4 rank 1 0:i32
scatter @3 "s" "int" size 4 rank 1 0:i32
)")
                                              .parameters;

template <typename Pass>
void expectChange(Pass pass, std::string_view before, std::string_view after) {
    const Function given = parseFunction(before);
    verify(given, parameters, "parsing");
    const Function result = pass(given);
    verify(result, parameters, "the pass");
    EXPECT_EQ(toText(result), toText(parseFunction(after)));
}

Function simplified(const Function& function) { return simplify(function); }
Function defined(const Function& function) { return defineEdgeCases(function, parameters, {}); }
Function withoutDeadCode(Function function) {
    removeDeadCode(function);
    return function;
}

TEST(Simplify, ForwardsVariablesAndSharesEqualValues) {
    expectChange(simplified, R"({
        private $0 "x" i32
        %0:i32 = read @0
        set $0 %0
        %1:i32 = get $0
        %2:i32 = mul %1 3:i32
        %3:i32 = mul 3:i32 %0
        %4:i32 = add %2 %3
        write @1 %4
    })",
                 R"({
        %0:i32 = read @0
        %1:i32 = mul %0 3:i32
        %2:i32 = add %1 %1
        write @1 %2
    })");
}

TEST(Simplify, TakesTheArmOfAKnownCondition) {
    expectChange(simplified, R"({
        private $0 "x" i32
        set $0 2:i32
        %0:i32 = get $0
        %1:bool = lt %0 5:i32
        if %1 {
            set $0 7:i32
        } else {
            set $0 8:i32
        }
        %2:i32 = get $0
        write @1 %2
    })",
                 "{\n write @1 7:i32\n}");
}

TEST(Simplify, ForgetsWhatALoopChanges) {
    constexpr std::string_view counting = R"({
        private $0 "i" i32
        set $0 0:i32
        loop ^0 {
            %0:i32 = get $0
            %1:bool = lt 9:i32 %0
            if %1 {
                leave ^0
            }
            %2:i32 = add %0 1:i32
            set $0 %2
        }
        %3:i32 = get $0
        write @1 %3
    })";
    expectChange(simplified, counting, counting);
}

TEST(Simplify, ReadsAScatterArrayAgainAfterAWrite) {
    constexpr std::string_view rereading = R"({
        %0:i32 = readback @3 0:i32
        scatter @3 %0 5:i32
        %1:i32 = readback @3 0:i32
        write @1 %1
    })";
    expectChange(simplified, rereading, rereading);
}

TEST(SplitArrays, TakesOnlyThoseWhoseSubscriptsAreConstantsInRange) {
    expectChange([](const Function& function) { return simplify(splitArrays(function)); }, R"({
        private $0 "fixed" i32 2
        private $1 "beyond" i32 2
        %0:i32 = read @1
        clear $0
        set $0 1:i32 %0
        set $1 2:i32 5:i32
        %1:i32 = get $0 0:i32
        %2:i32 = get $1 1:i32
        %3:i32 = sub %1 %2
        write @1 %3
    })",
                 R"({
        private $0 "beyond" i32 2
        set $0 2:i32 5:i32
        %0:i32 = get $0 1:i32
        %1:i32 = sub 0:i32 %0
        write @1 %1
    })");
}

TEST(RemoveDeadCode, DropsTheOldValueOfAnOutputThatEveryPathSets) {
    expectChange(withoutDeadCode, R"({
        private $0 "o" i32
        %0:i32 = read @1
        set $0 %0
        %1:i32 = read @0
        %2:bool = lt %1 0:i32
        if %2 {
            set $0 1:i32
        } else {
            set $0 2:i32
        }
        %3:i32 = get $0
        write @1 %3
    })",
                 R"({
        private $0 "o" i32
        %1:i32 = read @0
        %2:bool = lt %1 0:i32
        if %2 {
            set $0 1:i32
        } else {
            set $0 2:i32
        }
        %3:i32 = get $0
        write @1 %3
    })");
}

TEST(RemoveDeadCode, KeepsTheOldValueOfAnOutputThatOnePathLeaves) {
    constexpr std::string_view partial = R"({
        private $0 "o" i32
        %0:i32 = read @1
        set $0 %0
        %1:i32 = read @0
        %2:bool = lt %1 0:i32
        if %2 {
            set $0 1:i32
        }
        %3:i32 = get $0
        write @1 %3
    })";
    expectChange(withoutDeadCode, partial, partial);
}

TEST(DefineEdgeCases, ClampsGathersAndGuardsScatters) {
    expectChange(defined, R"({
        %0:i32 = read @0
        %1:i32 = gather @2 %0
        scatter @3 %0 %1
    })",
                 R"({
        %0:i32 = read @0
        %1:i32 = extent @2
        %2:i32 = sub %1 1:i32
        %3:i32 = max %0 0:i32
        %4:i32 = min %3 %2
        %5:i32 = gather @2 %4
        %6:u32 = convert %0
        %7:i32 = extent @3
        %8:u32 = convert %7
        %9:bool = lt %6 %8
        if %9 {
            scatter @3 %0 %5
        }
    })");
}

TEST(DefineEdgeCases, MasksShiftCounts) {
    expectChange(defined, "{\n %0:i32 = read @0\n %1:i32 = shl %0 %0\n}",
                 "{\n %0:i32 = read @0\n %1:i32 = and %0 31:i32\n %2:i32 = shl %0 %1\n}");
}

TEST(DefineEdgeCases, CostsNothingForAKnownDivisor) {
    constexpr std::string_view thirds =
        "{\n %0:i32 = read @0\n %1:i32 = div %0 3:i32\n write @1 %1\n}";
    expectChange([](const Function& given) { return simplify(defined(given)); }, thirds, thirds);
}

} // namespace
} // namespace brook::passes
