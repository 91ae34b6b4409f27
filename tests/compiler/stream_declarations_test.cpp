#include "host/stream_declarations.h"

#include "host/raw_tokens.h"

#include <gtest/gtest.h>

namespace brook::host {
namespace {

std::string withoutSpaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

std::string rewritten(const std::string& text) {
    Edits edits;
    rewriteStreamDeclarations(lexRaw(text).code, edits);
    return edits.appliedTo(text);
}

TEST(StreamDeclarations, BecomeCpp) {
    const std::pair<const char*, const char*> cases[] = {
        {"float a<10>;", "::brook::Stream<float> a = ::brook::Shape(10);"},
        {"static Ray rays<h, (w > 2 ? w : 2)>;",
         "static ::brook::Stream<Ray> rays = ::brook::Shape(h, (w > 2 ? w : 2));"},
        {"unsigned int4 a<n + 1>;", "::brook::Stream<uint4> a = ::brook::Shape(n + 1);"},
        {"float a<2>, b<3>, scale = 1;",
         "::brook::Stream<float> a = ::brook::Shape(2), b = ::brook::Shape(3); float scale = 1;"},
        {"float a<3>[2];", "::brook::Stream<float[2]> a = ::brook::Shape(3);"},
        {"extern float a<8>;", "extern ::brook::Stream<float> a;"},
        {"void f(float a<>, int n, out float4 b<>);",
         "void f(::brook::stream a, int n, ::brook::stream b);"},
        {"float (*p)<>, (**q)<>;", "::brook::stream (*p), (**q);"},
        {"float a<2,\n3>;\n", "::brook::Stream<float> a = ::brook::Shape(2,\n3);\n"}};
    for (const auto& [brook, cpp] : cases)
        EXPECT_EQ(withoutSpaces(rewritten(brook)), withoutSpaces(cpp));
}

TEST(StreamDeclarations, LeaveCppAlone) {
    for (const char* text :
         {"std::vector<int> v;", "const std::map<int, float> m;",
          "if (a < b && c > d) f(a < b, c > d);", "template <> struct Traits<float>;",
          "template void f<int>(int);", "return limit<3>;", "x = a * b < c > (d);",
          "using V = typename Box<3>::type;", "puts(\"float a<3>;\");"})
        EXPECT_EQ(rewritten(text), text);
}

} // namespace
} // namespace brook::host
