// Brook+'s name for these.
#include "core/c_library.h"
#include "core/vector_types.h"
