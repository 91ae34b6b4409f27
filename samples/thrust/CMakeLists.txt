cmake_minimum_required(VERSION 3.20)
project(BetweenThrust LANGUAGES CXX CUDA)
find_package(Brook 0.1 REQUIRED)

add_executable(between_thrust main.cu)
brook_target_sources(between_thrust kernels.br)
target_compile_features(between_thrust PRIVATE cuda_std_17)
