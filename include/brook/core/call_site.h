#ifndef BROOK_CORE_CALL_SITE_H
#define BROOK_CORE_CALL_SITE_H

#include "api.h"

namespace brook {
namespace detail {

/// As a default argument, it tells the profile and the checks which line made the call.
struct BROOK_API CallSite {
    explicit CallSite(const char* file = __builtin_FILE(), int line = __builtin_LINE());
    ~CallSite();

    const char* file;
    int line;
};

} // namespace detail
} // namespace brook

#define BROOK_DETAIL_CALL_SITE const ::brook::detail::CallSite& = ::brook::detail::CallSite()

#endif
