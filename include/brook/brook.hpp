// BrookGPU's main header.
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

#include "brt.hpp"

#include <iostream>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#endif
