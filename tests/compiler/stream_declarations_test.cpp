#include "host/stream_declarations.h"

#include "host/raw_tokens.h"
#include "support/text.h"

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
        {"float const a<4>, x = 1;",
         "::brook::Stream<float> const a = ::brook::Shape(4); const float x = 1;"},
        {"alignas(64) float s<4>, t[4];",
         "alignas(64) ::brook::Stream<float> s = ::brook::Shape(4); alignas(64) float t[4];"},
        {"float a<4> __attribute__((unused));",
         "::brook::Stream<float> a __attribute__((unused)) = ::brook::Shape(4);"},
        {"float a<static_cast<int>(n), size<3> >;",
         "::brook::Stream<float> a = ::brook::Shape(static_cast<int>(n), size<3>);"},
        {"static struct P { float x; } s<4>, one;",
         "struct P { float x; }; static ::brook::Stream<struct P> s = ::brook::Shape(4); static "
         "struct P one;"},
        {"typedef float Any<>; float b<> = a;",
         "typedef ::brook::stream Any; ::brook::stream b = a;"},
        {"int f() { return 1; } float x, s<4>;",
         "int f() { return 1; } float x; ::brook::Stream<float> s = ::brook::Shape(4);"},
        {"template <class T> void f(T a<>) { T b<4>; }",
         "template <class T> void f(::brook::stream a) { ::brook::Stream<T> b = ::brook::Shape(4); "
         "}"},
        {"struct Body; void f(Body& a<>);", "struct Body; void f(::brook::stream& a);"},
        {"float a<2,\n3>;\n", "::brook::Stream<float> a = ::brook::Shape(2,\n3);\n"}};
    for (const auto& [brook, cpp] : cases)
        EXPECT_EQ(withoutSpaces(rewritten(brook)), withoutSpaces(cpp));
}

TEST(StreamDeclarations, MayFollowAnyDeclarator) {
    for (const std::string other : {"(*f)(float, int)",
                                    "x{1}",
                                    "x(1)",
                                    "x = {1}",
                                    "t[2] = {1, 2}",
                                    "t[2]{1, 2}",
                                    "f(int)",
                                    "* const p = 0",
                                    "&r = x",
                                    "(&t)[2] = u",
                                    "Body::*member",
                                    "(*table[2])(int) noexcept",
                                    "x [[maybe_unused]] = 1",
                                    "x __attribute__((aligned(16)))",
                                    "x = a < b",
                                    "x = a > b",
                                    "x = a < b, y = c > d",
                                    "x = Pick<A, B<3>, C>::value",
                                    "x = std::max<float>(1, 2)",
                                    "x = [](int a, int b) { return a < b; }(1, 2)",
                                    "* __restrict p"})
        EXPECT_EQ(withoutSpaces(rewritten("static float " + other + ", s<4>, z;")),
                  withoutSpaces("static float " + other +
                                "; static ::brook::Stream<float> s = ::brook::Shape(4);"
                                "static float z;"));
}

TEST(StreamDeclarations, TakeAnyElementType) {
    for (const std::string type :
         {"ns::Body", "::ns::inner::Body", "std::uint8_t", "unsigned long long", "long double",
          "struct ns::Body", "union Bits", "std::complex<float>", "Vec<std::array<int, 2>>",
          "typename Traits<T>::Real", "decltype(x + y)"})
        EXPECT_EQ(withoutSpaces(rewritten(concat(type, " s<4>, x; void f(", type, " a<>);"))),
                  withoutSpaces(concat("::brook::Stream<", type, "> s = ::brook::Shape(4);", type,
                                       " x; void f(::brook::stream a);")));
}

TEST(StreamDeclarations, AreRefusedWhereCppWouldDropSomething) {
    const std::pair<const char*, const char*> cases[] = {
        {"float m<4> = {1, 2, 3, 4};", "stream 'm' cannot have an initializer list"},
        {"float m<4>{1, 2, 3, 4};", "stream 'm' cannot have an initializer list"},
        {"float m<> = {0};", "stream 'm' cannot have an initializer list"},
        {"float x, b<4> = a;", "stream 'b' has extents, so it cannot have an initializer"},
        {"float b<4>(a);", "stream 'b' has extents, so it cannot have an initializer"},
        {"typedef float Row<4>;", "a typedef cannot hold the extents of a stream; write 'Row<>'"}};
    for (const auto& [text, message] : cases)
        EXPECT_NE(rewritten(text).find(std::string("GCC error \\\"") + message), std::string::npos)
            << rewritten(text);
}

TEST(StreamDeclarations, LeaveCppAlone) {
    for (const char* text :
         {"std::vector<int> v;",
          "const std::map<int, float> m;",
          "if (a < b && c > d) f(a < b, c > d);",
          "template <> struct Traits<float>;",
          "template void f<int>(int);",
          "return limit<3>;",
          "x = a * b < c > (d);",
          "using V = typename Box<3>::type;",
          "puts(\"float a<3>;\");",
          "template <> constexpr int factorial<0> = 1;",
          "template <> inline const unsigned long fib<1> = 1;",
          "template <class T> static const char* name<T*, 1>{};",
          "template <> int Outer::count<2>;",
          "extern template const int size<3>;",
          "template <class T> requires Small<T> int rank<T, 1> = 0;",
          "template <class T> requires requires(T t) { t + 1; } int rank<T> = 0;",
          "template <int N> int v = N; SPECIALISE int v<0> = 1; RETURN v<3>;",
          "template <int N, Fits<3> T, Pick<N> = 0> void f();",
          "template <> float f<3>(float);",
          "struct S { friend bool equal<>(S, S); };",
          "int x = Pick<A, B<3>, C>::value;",
          "auto t = std::tuple<A, B<3>, C<4>>();",
          "void f(int n, Box<3>, Box<4> = {});",
          "f(n * scale<>, n & mask<>);",
          "f(a < b, c > limit<3>);",
          "x = a < b > limit<3>;",
          "f(*p), count<3> = 1;",
          "bool x = a < b, y = c > d;",
          "class D final : A, B<3>, C {};",
          "struct EXPORT D : A, B<3> {};",
          "x = a bitand mask<3>;",
          "emit changed<3>(x);",
          "using P = typename A::template rebind<T>;",
          "bool b = Range<T> && ns::Sized<T>;",
          "CHECK(Range<T> AND Sized<T>);",
          "INSTANTIATE float f<3>(float);"})
        EXPECT_EQ(rewritten(text), text);
}

} // namespace
} // namespace brook::host
