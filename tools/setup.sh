# shellcheck shell=bash
# What the scripts in this folder share: installing packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
# So that ccache gives the Python wheel, which has a build folder of its own, what is compiled here.
export CCACHE_BASEDIR=$root

# Installs those of these Debian packages that are missing.
require_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. Make sure that the equals of these are installed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

build_packages=(g++ cmake ninja-build ccache llvm-19-dev libclang-19-dev libclang-cpp19-dev
    clang-19 liblld-19-dev lld-19 libzstd-dev zlib1g-dev libcereal-dev opencl-c-headers
    ocl-icd-libopencl1 nlohmann-json3-dev libdlpack-dev libpng-dev libjpeg-dev)

require_test_packages() {
    require_packages "${build_packages[@]}" pocl-opencl-icd oclgrind libgtest-dev libgmock-dev \
        locales python3 python3-dev python3-numpy python3-pil python3-venv git make pkgconf dpkg-dev \
        file gdb xz-utils mpich libmpich-dev openmpi-bin iproute2
}

# Usage: install_wheel FOLDER REQUIREMENT. The tests that need it report a skip if this fails.
install_wheel() {
    [[ ! -d $build/$1 ]] || return 0
    echo "Installing $2 in $build/$1" >&2
    { [[ -x $build/pip/bin/pip ]] || python3 -m venv "$build/pip"; } &&
        "$build/pip/bin/pip" install --quiet --no-deps --target "$build/$1" "$2" >&2 && return
    echo "$2 could not be installed: its tests are left out." >&2
}

# Other versions and implementations of what Brook runs on.
install_test_peers() {
    install_wheel nvrtc/11 nvidia-cuda-nvrtc-cu11==11.8.89
    install_wheel nvrtc/12 nvidia-cuda-nvrtc-cu12==12.9.86
    install_wheel nvrtc/13 nvidia-cuda-nvrtc==13.0.88
    [[ -v BROOK_LONG_TESTS && ! -d $build/intel-opencl ]] || return 0
    echo "Installing Intel's OpenCL runtime in $build/intel-opencl" >&2
    micromamba create --yes --quiet --prefix "$build/intel-opencl" --channel conda-forge \
        intel-opencl-rt >&2 || echo "That needs micromamba: its tests are left out." >&2
}

# Passes its arguments to CMake. A build folder that is already there keeps its generator.
configure() {
    local first_time=()
    [[ -f $build/CMakeCache.txt ]] || first_time=(-G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DBROOK_UNITY_BUILD=ON)
    cmake -S "$root" -B "$build" --log-level=WARNING "${first_time[@]}" "$@" >/dev/null
}

build_targets() {
    cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2
}

# The CPU's peer is ISPC, which Debian lacks. The GPU's peers need nvcc.
build_benchmarks() {
    require_packages "${build_packages[@]}"
    PATH=$PATH:$build/ispc/bin
    if ! command -v ispc >/dev/null && command -v micromamba >/dev/null; then
        echo "Installing ISPC in $build/ispc" >&2
        micromamba create --yes --quiet --prefix "$build/ispc" --channel conda-forge ispc >&2
    fi
    command -v ispc >/dev/null || echo "No ispc is on the PATH: the CPU benchmarks are left out." >&2
    command -v nvcc >/dev/null || echo "No nvcc is on the PATH: the GPU benchmarks are left out." >&2
    configure -DBROOK_BUILD_BENCHMARKS=ON
    build_targets benchmarks
    shopt -s nullglob
}
