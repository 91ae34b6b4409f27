// The headers that both originals brought in, and that programs therefore use without asking.
#ifndef BROOK_CORE_C_LIBRARY_H
#define BROOK_CORE_C_LIBRARY_H

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#endif
