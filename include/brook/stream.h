// The name as programs from Windows spell it.
#include "Stream.h"
