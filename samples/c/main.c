// A program in plain C that loads its kernels at run time, lists them, and drops some balls.
#include <brook/brook_c.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float height;
    float speed;
} Ball;

enum { BallCount = 1000 };

static void check(brook_status status) {
    if (status == BROOK_OK) return;
    fprintf(stderr, "%s\n", brook_message());
    exit(1);
}

static void list(const brook_kernel* kernel) {
    printf("%s\n", kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; ++i) {
        const brook_parameter* parameter = &kernel->parameters[i];
        const brook_type* type = parameter->type;
        printf("  %s %s\n", type ? type->name : "any", parameter->name);
        for (size_t j = 0; type && j < type->field_count; ++j)
            printf("    %s %s, at byte %zu\n", type->fields[j].type->name, type->fields[j].name,
                   type->fields[j].offset);
    }
}

static brook_stream* streamOf(const brook_module* module, const char* typeName, int64_t length) {
    const brook_type* type;
    brook_stream* stream;
    check(brook_find_type(module, typeName, &type));
    check(brook_create_stream(NULL, type, 1, &length, &stream));
    return stream;
}

static void call(const brook_module* module, const char* name, const brook_argument* arguments,
                 size_t count) {
    const brook_kernel* kernel;
    check(brook_find_kernel(module, name, &kernel));
    check(brook_call(kernel, arguments, count, NULL));
}

int main(int argc, char** argv) {
    const brook_module* module;
    check(brook_load_module(argc > 1 ? argv[1] : "kernels.brm", &module));
    for (size_t i = 0; i < module->kernel_count; ++i) list(&module->kernels[i]);

    Ball start[BallCount];
    for (int i = 0; i < BallCount; ++i) start[i] = (Ball){(float)i, 0};
    brook_stream* balls = streamOf(module, "Ball", BallCount);
    brook_stream* aloft = streamOf(module, "int", BallCount);
    check(brook_upload(balls, start, sizeof start));

    const brook_argument step[] = {brook_real_argument(0.25), brook_real_argument(8),
                                   brook_stream_argument(balls)};
    for (int i = 0; i < 40; ++i) call(module, "fall", step, 3);

    int count = 0;
    const brook_argument test[] = {brook_stream_argument(balls), brook_stream_argument(aloft)};
    const brook_argument total[] = {brook_stream_argument(aloft),
                                    brook_variable_argument(&count, sizeof count)};
    call(module, "isAloft", test, 2);
    call(module, "sum", total, 2);
    check(brook_release_stream(balls));
    check(brook_release_stream(aloft));

    // In 10 seconds each has fallen by 400.
    const char* device;
    check(brook_device_name(NULL, &device));
    printf("%d balls are still aloft, on %s\n", count, device);
    puts(count == BallCount - 401 ? "ok" : "wrong");
    return count != BallCount - 401;
}
