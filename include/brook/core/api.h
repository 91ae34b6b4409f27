// What the public headers share. They compile as C++98 and every later standard.
#ifndef BROOK_CORE_API_H
#define BROOK_CORE_API_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define BROOK_API __attribute__((visibility("default")))
#else
#define BROOK_API
#endif

#endif
