// Every environment variable that brcc or the runtime reads. docs/commands.md describes them.
#pragma once

#include <optional>
#include <string_view>

namespace brook {

// clang-format off
#define BROOK_VARIABLES(ROW) \
    /* Brook's own. */ \
    ROW(BRT_ADAPTER) ROW(BRT_CACHE_DIR) ROW(BRT_CHECK) ROW(BRT_CPU_ISA) ROW(BRT_DEVICES) \
    ROW(BRT_FUSION) ROW(BRT_MEMORY_LIMIT) ROW(BRT_MPI) \
    ROW(BRT_NVRTC) ROW(BRT_PROFILE) ROW(BRT_RUNTIME) ROW(BRT_TRACE) ROW(BRT_TUNING) \
    ROW(BRT_VENDOR_LIBRARIES) \
    /* For Brook's tests: see docs/architecture.md. */ \
    ROW(BROOK_DETAIL_CANDIDATE) ROW(BROOK_DETAIL_CUTS) ROW(BROOK_DETAIL_ISAS) \
    ROW(BROOK_DETAIL_VARIANT) \
    /* From brrun to its program, and from the launchers of MPI to both. */ \
    ROW(BROOK_DETAIL_TICKET) ROW(MPI_LOCALNRANKS) ROW(MPI_LOCALRANKID) \
    ROW(OMPI_COMM_WORLD_LOCAL_RANK) ROW(OMPI_COMM_WORLD_LOCAL_SIZE) ROW(OMPI_COMM_WORLD_RANK) \
    ROW(OMPI_COMM_WORLD_SIZE) ROW(PMI_RANK) ROW(PMI_SIZE) ROW(SLURM_LOCALID) ROW(SLURM_NODEID) \
    ROW(SLURM_PROCID) ROW(SLURM_STEP_NUM_TASKS) ROW(SLURM_STEP_TASKS_PER_NODE) \
    /* Where files are. */ \
    ROW(CUDA_HOME) ROW(HOME) ROW(XDG_CACHE_HOME) \
    /* OpenMP's, which Brook's threads obey too. */ \
    ROW(GOMP_CPU_AFFINITY) ROW(OMP_NUM_THREADS) ROW(OMP_PLACES) ROW(OMP_PROC_BIND) \
    ROW(OMP_THREAD_LIMIT) \
    /* Those that tell which OpenCL drivers would load, and whether Nsight listens. */ \
    ROW(OCL_ICD_FILENAMES) ROW(OCL_ICD_VENDORS) ROW(OPENCL_VENDOR_PATH) ROW(POCL_DEVICES) \
    ROW(RUSTICL_ENABLE) ROW(NVTX_INJECTION64_PATH)
// clang-format on

#define BROOK_ENUMERATOR(name) name,
enum class Env { BROOK_VARIABLES(BROOK_ENUMERATOR) };
#undef BROOK_ENUMERATOR

const char* nameOf(Env variable);

/// Nothing if the variable is not set.
std::optional<std::string_view> environmentIfSet(Env variable);

/// Empty if the variable is not set.
inline std::string_view environment(Env variable) {
    return environmentIfSet(variable).value_or("");
}

} // namespace brook
