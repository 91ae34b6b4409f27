// Everything that host code needs.
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "core/device.h"
#include "core/stream.h"

#endif
