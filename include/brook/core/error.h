// Errors at run time. docs/runtime.md says how they are reported and how they spread.
#ifndef BROOK_CORE_ERROR_H
#define BROOK_CORE_ERROR_H

#include "api.h"

#include <exception>

enum BRerror {
    BR_NO_ERROR = 0,
    BR_ERROR_DECLARATION,
    BR_ERROR_READ,
    BR_ERROR_WRITE,
    BR_ERROR_KERNEL,
    BR_ERROR_DOMAIN,
    BR_ERROR_ASSIGN,
    BR_ERROR_INVALID_PARAMATER, // Brook+'s spelling.
    BR_ERROR_NOT_SUPPORTED,
    BR_ERROR_WARNING
};

namespace brook {

using ::BR_ERROR_ASSIGN;
using ::BR_ERROR_DECLARATION;
using ::BR_ERROR_DOMAIN;
using ::BR_ERROR_INVALID_PARAMATER;
using ::BR_ERROR_KERNEL;
using ::BR_ERROR_NOT_SUPPORTED;
using ::BR_ERROR_READ;
using ::BR_ERROR_WARNING;
using ::BR_ERROR_WRITE;
using ::BR_NO_ERROR;
using ::BRerror;

class BROOK_API RuntimeError : public std::exception {
public:
    RuntimeError(BRerror code, const char* message);

    BRerror code() const { return code_; }
    const char* what() const throw(); // NOLINT(modernize-use-override): C++98

private:
    BRerror code_;
    char message_[1024];
};

/// From now on, in every thread, a failure throws RuntimeError and prints nothing. Passing false
/// turns that off again.
BROOK_API void throwOnError(bool throws = true);

/// The code of the calling thread's last failure, which is then forgotten. It is the way to check a
/// reduction to a variable.
BROOK_API BRerror lastError();

} // namespace brook

#endif
