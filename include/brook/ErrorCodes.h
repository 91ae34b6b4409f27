// Brook+'s name for these.
#include "core/error.h"
