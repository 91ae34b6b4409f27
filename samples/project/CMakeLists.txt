# cmake -S . -B build -DCMAKE_PREFIX_PATH=<where Brook is> && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(Norm LANGUAGES CXX)
find_package(Brook REQUIRED)

add_executable(norm main.cpp)
brook_target_sources(norm kernels.br)

# This one runs on machines that have nothing of Brook's.
add_executable(norm_static main.cpp)
brook_target_sources(norm_static STATIC kernels.br)
