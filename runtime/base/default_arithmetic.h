// The host program may flush subnormals to zero, round another way or trap on a NaN. Linking a
// library that was built with -ffast-math is enough for the first.
#pragma once

#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace brook::runtime {

/// While it lasts, the thread computes by IEEE's defaults. Threads that it starts inherit them.
class DefaultArithmetic {
public:
    DefaultArithmetic(const DefaultArithmetic&) = delete;
    DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
#if defined(__x86_64__)
    // Every call passes through here, and saving the whole environment would take longer than most.
    DefaultArithmetic() {
        if ((saved_ & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK) return;
        rounding_ = std::fegetround(); // That of the x87 unit, which printf follows.
        if (rounding_ != FE_TONEAREST) std::fesetround(FE_TONEAREST);
        _mm_setcsr(_MM_MASK_MASK);
    }
    ~DefaultArithmetic() {
        if (rounding_ != FE_TONEAREST) std::fesetround(rounding_);
        if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
    }

private:
    unsigned saved_ = _mm_getcsr();
    int rounding_ = FE_TONEAREST;
#else
    DefaultArithmetic() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultArithmetic() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_;
#endif
};

} // namespace brook::runtime
