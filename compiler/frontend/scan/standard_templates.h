// The few templates of C++'s library that kernels can use. brcc reads no system header, so these
// texts stand for them.
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace brook::frontend {

/// By the header's name.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 3> standardTemplates{{
    {"algorithm", "#include <utility>\n"},
    {"utility", R"(#pragma once
namespace std {
template <typename T> void swap(T& a, T& b) { const T kept = a; a = b; b = kept; }
}
)"},
    {"limits", R"(#pragma once
namespace std {
template <typename T> struct numeric_limits {
    char unused;
    static constexpr bool is_integer = T(0.5) != 0.5, is_signed = T(-1) < 0;
    static constexpr T either(float single, double wide) {
        return is_integer ? T() : sizeof(T) == sizeof single ? T(single) : T(wide);
    }
    static constexpr T max() {
        return is_integer ? T(~0UL >> (64 - 8 * sizeof(T) + is_signed)) : either(FLT_MAX, DBL_MAX);
    }
    static constexpr T lowest() { return is_signed ? T(-max() - is_integer) : T(); }
    static constexpr T min() { return is_integer ? lowest() : either(FLT_MIN, DBL_MIN); }
    static constexpr T epsilon() { return either(FLT_EPSILON, DBL_EPSILON); }
    static constexpr T denorm_min() { return either(FLT_TRUE_MIN, DBL_TRUE_MIN); }
    static constexpr T infinity() { return either(INFINITY, INFINITY); }
    static constexpr T quiet_NaN() { return either(NAN, NAN); }
};
}
)"},
}};

} // namespace brook::frontend
