cmake_minimum_required(VERSION 3.20)
project(BetweenThrust LANGUAGES CXX CUDA)
find_package(Brook REQUIRED)

add_executable(between_thrust main.cu)
brook_target_sources(between_thrust kernels.br)
set_target_properties(between_thrust PROPERTIES CUDA_STANDARD 17)
