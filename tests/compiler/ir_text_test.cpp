#include "ir/text.h"
#include "ir/verify.h"

#include <gmock/gmock.h>

#include <random>

namespace brook::ir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view everyKindOfLine = R"(kernel "a \"name\"\303"
file "C:\\old\\foo.br"
fastmath
input @0 "a" struct "Pair" size 8 0:f32 4:half
gather @1 "g" "int" size 4 rank 2 extent 3 extent 2 0:i32
result @2 "r" "float" size 4 0:f32
identity -0:f32
body {
  private $0 "x" f32
  table $1 "t" u8 2 1:u8 255:u8
  %0:f32 %1:f32 = read @0 line 3
  set $0 %0
  loop ^0 {
    %2:f32 = get $0
    %3:bool = lt %2 #2139095040:f32
    if %3 {
      leave ^0
    } else {
      %4:f32 = call sqrt %1 file 1 line 9
      set $0 %4
    }
  }
  write @2 0.1:f32
}
combine {
  %0:f32 = read @2 index 1
  write @2 %0
}
)";

TEST(IrText, PrintsWhatItParsed) {
    const Kernel kernel = parseKernel(everyKindOfLine);
    verify(kernel, "parsing");
    EXPECT_EQ(kernel.name, "a \"name\"\303");
    EXPECT_EQ(kernel.files.at(0), "C:\\old\\foo.br");
    EXPECT_EQ(toText(kernel), everyKindOfLine);
}

TEST(IrText, KeepsEveryBitOfAConstant) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 20000; ++round) {
        const auto type = static_cast<Scalar>(random() % static_cast<int>(Scalar::Half));
        const Constant constant = Constant::fromBits(type, random() >> random() % 64);
        Kernel kernel;
        kernel.identity = {constant};
        ASSERT_EQ(parseKernel(toText(kernel)).identity.at(0), constant) << toText(kernel);
    }
}

TEST(IrText, NamesTheLineOfAFault) {
    const std::pair<const char*, const char*> cases[] = {
        {"{\n  jump\n}", "IR line 2: unknown instruction 'jump'"},
        {"{\n\n  %0:i32 = neg %7\n}", "IR line 3: the value is not defined"},
        {"{\n  %0:i33 = position\n}", "IR line 2: unknown type 'i33'"},
        {"{\n  %0:i32 = neg 1x:i32\n}", "IR line 2: '1x' is not a number"},
        {"{\n  private $0 \"x i32\n}", "IR line 2: the string does not end"},
        {"{\n  barrier\n", "expected '}'"}};
    for (const auto& [text, message] : cases)
        EXPECT_THAT(std::bind_front(parseFunction, text),
                    ThrowsMessage<InternalError>(HasSubstr(message)));
}

TEST(Verify, RefusesEachKindOfFault) {
    const std::pair<const char*, const char*> cases[] = {
        {"{\n %0:i32 = add 1:i32 1:f32\n}", "has the wrong operands or results"},
        {"{\n %0:u8 = add 1:u8 1:u8\n}", "works on a narrow type"},
        {"{\n %0:f32 = shl 1:f32 1:f32\n}", "works on floats"},
        {"{\n %0:i64 = bitcast 1:f32\n}", "changes the size"},
        {"{\n %0:i32 = get $0\n}", "names no variable"},
        {"{\n %0:i32 = read @0\n}", "names no parameter"},
        {"{\n leave ^0\n}", "names the wrong label"},
        {"{\n scope ^0 {\n leave ^0\n barrier\n }\n}", "does not end its block"},
        {"{\n table $0 \"t\" i32 1 5:i32\n clear $0\n}", "changes a table"},
        {"{\n scope ^0 {\n %0:i32 = lane\n }\n %1:i32 = neg %0\n}",
         "uses a value that is not visible"}};
    for (const auto& [text, fault] : cases) {
        const Function function = parseFunction(text);
        EXPECT_THAT(
            [&] { verify(function, {}, "this pass"); },
            ThrowsMessage<InternalError>(AllOf(HasSubstr("after this pass"), HasSubstr(fault))));
    }
}

} // namespace
} // namespace brook::ir
