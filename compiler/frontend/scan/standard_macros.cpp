#include "frontend/scan/standard_macros.h"

#include "frontend/scan/builtin_names.h"
#include "support/text.h"

#include <cerrno>
#include <cfenv>
#include <cfloat>
#include <climits>
#include <clocale>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <endian.h>
#include <limits>

namespace brook::frontend {
namespace {

/// The literal keeps the value's type, and suits an #if.
template <typename Integer> std::string define(std::string_view name, Integer value) {
    const std::string suffix =
        concat(std::is_unsigned_v<Integer> ? "U" : "", sizeof(Integer) == 8 ? "L" : "");
    const bool isLowest = std::is_signed_v<Integer> && value == std::numeric_limits<Integer>::min();
    return concat("#define ", name, ' ',
                  isLowest    ? concat('(', value + 1, suffix, " - 1)")
                  : value > 0 ? concat(value, suffix)
                              : concat('(', value, suffix, ')'),
                  '\n');
}

#define MACRO(name) define(#name, +(name))
#define RANGE(type) MACRO(type##_MIN), MACRO(type##_MAX)
#define RANGES(type) RANGE(type), MACRO(U##type##_MAX)
#define RANGES_OF_WIDTH(bits) RANGES(INT##bits), RANGES(INT_LEAST##bits), RANGES(INT_FAST##bits)
#define FORMAT(type)                                                                               \
    MACRO(type##_DIG), MACRO(type##_MANT_DIG), MACRO(type##_DECIMAL_DIG), MACRO(type##_MIN_EXP),   \
        MACRO(type##_MAX_EXP), MACRO(type##_MIN_10_EXP), MACRO(type##_MAX_10_EXP),                 \
        MACRO(type##_HAS_SUBNORM)

std::string integerMacros() {
    return concat(
        // <limits.h> and <stdint.h>
        MACRO(CHAR_BIT), MACRO(MB_LEN_MAX), RANGES(CHAR), RANGE(SCHAR), RANGES(SHRT), RANGES(INT),
        RANGES(LONG), RANGES(LLONG), RANGES_OF_WIDTH(8), RANGES_OF_WIDTH(16), RANGES_OF_WIDTH(32),
        RANGES_OF_WIDTH(64), RANGES(INTPTR), RANGES(INTMAX), RANGE(PTRDIFF), RANGE(SIG_ATOMIC),
        RANGE(WCHAR), RANGE(WINT), MACRO(SIZE_MAX), MACRO(SSIZE_MAX), MACRO(PATH_MAX),
        // <float.h> and <math.h>
        MACRO(FLT_RADIX), MACRO(FLT_EVAL_METHOD), MACRO(DECIMAL_DIG), FORMAT(FLT), FORMAT(DBL),
        FORMAT(LDBL), MACRO(FP_NAN), MACRO(FP_INFINITE), MACRO(FP_ZERO), MACRO(FP_SUBNORMAL),
        MACRO(FP_NORMAL), MACRO(FP_ILOGB0), MACRO(FP_ILOGBNAN), MACRO(MATH_ERRNO),
        MACRO(MATH_ERREXCEPT),
        // <stdio.h> and <stdlib.h>, which brings <endian.h>
        MACRO(EOF), MACRO(BUFSIZ), MACRO(FILENAME_MAX), MACRO(FOPEN_MAX), MACRO(TMP_MAX),
        MACRO(SEEK_SET), MACRO(SEEK_CUR), MACRO(SEEK_END), MACRO(RAND_MAX), MACRO(EXIT_SUCCESS),
        MACRO(EXIT_FAILURE), MACRO(BYTE_ORDER), MACRO(LITTLE_ENDIAN), MACRO(BIG_ENDIAN),
        MACRO(PDP_ENDIAN), MACRO(__BYTE_ORDER), MACRO(__LITTLE_ENDIAN), MACRO(__BIG_ENDIAN),
        MACRO(__PDP_ENDIAN), MACRO(__FLOAT_WORD_ORDER));
}

/// Clang's predefined macros would say that the host compiler is Clang. It is more likely the
/// compiler that built brcc, so we use that one's macros.
std::string platformMacros() {
    std::string text = "#undef __GNUC__\n#undef __GNUC_MINOR__\n#undef __GNUC_PATCHLEVEL__\n";
    append(text, MACRO(__GNUC__), MACRO(__GNUC_MINOR__), MACRO(__GNUC_PATCHLEVEL__));
#ifndef __clang__
    text += "#undef __clang__\n#undef __clang_major__\n#undef __clang_minor__\n#undef __llvm__\n";
#endif
#ifdef __GLIBC__
    append(text, MACRO(__GLIBC__), MACRO(__GLIBC_MINOR__), MACRO(__WORDSIZE),
           MACRO(__STDC_IEC_559__));
#endif
    return text;
}

} // namespace

std::string macrosOfEveryFile() {
    std::string text = concat(platformMacros(), integerMacros(), "#define NULL 0L\n");
    // These macros expand to their own names, and so stay names that a kernel may declare anew.
    for (const auto& [name, value] : builtinConstants())
        append(text, "#define ", name, ' ', name, '\n');
    for (const std::string_view width : {"8", "16", "32", "64", "MAX"}) {
        const bool isLong = width == "64" || width == "MAX";
        append(text, "#define INT", width, "_C(n) n", isLong ? "##L" : "", "\n#define UINT", width,
               "_C(n) n",
               isLong          ? "##UL"
               : width == "32" ? "##U"
                               : "",
               '\n');
    }
    return text;
}

std::map<std::string, std::string> macrosByHeader() {
    std::map<std::string, std::string> ofC{
        {"errno", concat(MACRO(EDOM), MACRO(ERANGE), MACRO(EILSEQ), MACRO(EINVAL), MACRO(ENOMEM),
                         MACRO(EOVERFLOW))},
        {"fenv",
         concat(MACRO(FE_TONEAREST), MACRO(FE_UPWARD), MACRO(FE_DOWNWARD), MACRO(FE_TOWARDZERO),
                MACRO(FE_INVALID), MACRO(FE_DIVBYZERO), MACRO(FE_OVERFLOW), MACRO(FE_UNDERFLOW),
                MACRO(FE_INEXACT), MACRO(FE_ALL_EXCEPT))},
        {"locale", concat(MACRO(LC_ALL), MACRO(LC_COLLATE), MACRO(LC_CTYPE), MACRO(LC_MONETARY),
                          MACRO(LC_NUMERIC), MACRO(LC_TIME))},
        {"signal", concat(MACRO(SIGABRT), MACRO(SIGFPE), MACRO(SIGILL), MACRO(SIGINT),
                          MACRO(SIGSEGV), MACRO(SIGTERM))},
        {"stdbool", "#define __bool_true_false_are_defined 1\n#define _Bool bool\n"},
        {"time", concat(MACRO(CLOCKS_PER_SEC), MACRO(TIME_UTC))}};
    for (const char* name : {"assert", "ctype", "endian", "float", "inttypes", "limits", "math",
                             "stddef", "stdint", "stdio", "stdlib", "string"})
        ofC[name] = "";
    std::map<std::string, std::string> headers;
    for (const auto& [name, text] : ofC) headers[name + ".h"] = headers['c' + name] = text;
    return headers;
}

#undef FORMAT
#undef RANGES_OF_WIDTH
#undef RANGES
#undef RANGE
#undef MACRO

} // namespace brook::frontend
