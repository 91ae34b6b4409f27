cmake_minimum_required(VERSION 3.20)
project(BrookFromPython LANGUAGES CXX)
find_package(Brook REQUIRED)
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)

Python_add_library(brook_kernels MODULE module.cpp)
brook_target_sources(brook_kernels kernels.br)
target_compile_definitions(brook_kernels PRIVATE Py_LIMITED_API=0x03090000)
