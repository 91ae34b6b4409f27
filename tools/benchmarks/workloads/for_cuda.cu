// The workloads once more, so that their peers become CUDA kernels.
#include "workloads/array_rows.cpp"
#include "workloads/chain_rows.cpp"
#include "workloads/field_rows.cpp"
#include "workloads/signal_rows.cpp"
#include "workloads/simulation_rows.cpp"
#include "workloads/workloads.cpp"
