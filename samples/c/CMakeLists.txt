# cmake -S . -B build -DCMAKE_PREFIX_PATH=<where Brook is> && cmake --build build
# build/falling build/kernels.brm
cmake_minimum_required(VERSION 3.20)
project(Falling LANGUAGES C)
find_package(Brook REQUIRED)

add_custom_command(OUTPUT kernels.brm
                   COMMAND Brook::brcc --module -o kernels.brm ${CMAKE_CURRENT_SOURCE_DIR}/kernels.br
                   DEPENDS Brook::brcc kernels.br VERBATIM)

add_executable(falling main.c kernels.brm)
target_link_libraries(falling PRIVATE Brook::brook)
