#include "../modules/include_file.h"
#include "drivers.h"
#include "streams.h"

#include <brook/brook_c.h>

#include <algorithm>
#include <span>
#include <thread>

INCLUDE_FILE(apiModule, BROOK_API_MODULE);
INCLUDE_FILE(swappedModule, BROOK_SWAPPED_MODULE);

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

MATCHER(IsOk, "") {
    *result_listener << brook_message();
    return arg == BROOK_OK;
}

MATCHER_P2(Fails, status, message, "") {
    *result_listener << brook_message();
    return arg == status && std::string_view(brook_message()).find(message) != std::string::npos;
}

auto isRefused(const char* message) { return Fails(BROOK_INVALID_ARGUMENT, message); }

struct Pair {
    float weight;
    int count;
};

struct Record {
    char tag;
    Pair pairs[2];
    double place[3];
};

class CApi : public testing::Test {
protected:
    using Extents = std::vector<int64_t>;

    void SetUp() override {
        ASSERT_THAT(brook_load_module_bytes(apiModule.data(), apiModule.size(), &loaded), IsOk());
        testing::internal::CaptureStderr();
    }

    void TearDown() override {
        for (brook_stream* stream : streams_) EXPECT_THAT(brook_release_stream(stream), IsOk());
        EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    }

    const brook_kernel* kernel(const char* name) const {
        const brook_kernel* found = nullptr;
        EXPECT_THAT(brook_find_kernel(loaded, name, &found), IsOk());
        return found;
    }

    const brook_type* type(const char* name) const {
        const brook_type* found = nullptr;
        EXPECT_THAT(brook_find_type(loaded, name, &found), IsOk());
        return found;
    }

    brook_argument zeros(const char* name, const Extents& extents) {
        brook_stream*& stream = streams_.emplace_back();
        EXPECT_THAT(
            brook_create_stream(device, type(name), extents.size(), extents.data(), &stream),
            IsOk());
        return brook_stream_argument(stream);
    }

    template <typename T> brook_argument filled(const char* name, const std::vector<T>& values) {
        const brook_argument made = zeros(name, {std::ssize(values)});
        EXPECT_THAT(brook_upload(made.stream, values.data(), values.size() * sizeof(T)), IsOk());
        return made;
    }
    brook_argument floats(const Floats& values) { return filled("float", values); }

    brook_argument wrapped(const brook_memory& memory, const Extents& extents) {
        brook_stream*& stream = streams_.emplace_back();
        EXPECT_THAT(
            brook_wrap_stream(&memory, type("float"), extents.size(), extents.data(), &stream),
            IsOk());
        return brook_stream_argument(stream);
    }

    static brook_stream_info infoOf(const brook_argument& given) {
        brook_stream_info info;
        EXPECT_THAT(brook_describe_stream(given.stream, &info), IsOk());
        return info;
    }

    template <typename T = float> static std::vector<T> valuesOf(const brook_argument& given) {
        std::vector<T> values(infoOf(given).size / sizeof(T));
        EXPECT_THAT(brook_download(given.stream, values.data(), values.size() * sizeof(T)), IsOk());
        return values;
    }

    brook_status call(const char* name, std::initializer_list<brook_argument> arguments,
                      const brook_call_options& options = {}) const {
        return brook_call(kernel(name), arguments.begin(), arguments.size(), &options);
    }

    static brook_memory memoryAt(brook_memory_kind kind, void* address, void* queue = nullptr) {
        return {kind, address, 0, queue, nullptr, 0};
    }
    static brook_call_options onQueue(void* queue) { return {1, queue, 0, nullptr, nullptr}; }
    static bool runsOn(std::string_view backEnd) {
        return std::string_view(brook::deviceName()).starts_with(backEnd);
    }

    const brook_module* loaded = nullptr;
    brook_device* device = nullptr;
    const brook_argument two = brook_real_argument(2);

private:
    std::vector<brook_stream*> streams_;
};

TEST_F(CApi, ListsKernelsAndTheirParameters) {
    std::vector<std::string> names;
    for (const brook_kernel& each : std::span(loaded->kernels, loaded->kernel_count))
        names.emplace_back(each.name);
    EXPECT_THAT(names, testing::UnorderedElementsAre(
                           "weigh", "scale", "pick", "lookUp", "number", "reverse", "positives",
                           "checked", "sum", "negate", "least", "least<float>", "least<long>",
                           "plus", "plus<float>", "plus<long>"));
    const auto kindsOf = [&](const char* name) {
        std::vector<brook_parameter_kind> kinds;
        for (size_t index = 0; index < kernel(name)->parameter_count; ++index)
            kinds.push_back(kernel(name)->parameters[index].kind);
        return kinds;
    };
    EXPECT_THAT(kindsOf("reverse"), ElementsAre(BROOK_CONSTANT, BROOK_INPUT, BROOK_SCATTER));
    EXPECT_THAT(kindsOf("positives"), ElementsAre(BROOK_INPUT, BROOK_PACKED));
    EXPECT_THAT(kindsOf("sum"), ElementsAre(BROOK_INPUT, BROOK_RESULT));
    EXPECT_THAT(kindsOf("lookUp"), ElementsAre(BROOK_GATHER, BROOK_OUTPUT));
    const brook_parameter& table = kernel("lookUp")->parameters[0];
    EXPECT_STREQ(table.name, "table");
    EXPECT_EQ(Extents(table.extents, table.extents + table.rank), Extents({2, 3}));
    EXPECT_EQ(kernel("plus")->parameters[1].type, nullptr);
    EXPECT_EQ(kernel("plus<long>")->parameters[1].type, type("long"));
}

TEST_F(CApi, DescribesTypesAsTheHostLaysThemOut) {
    const brook_type& record = *kernel("pick")->parameters[0].type;
    EXPECT_EQ(record.kind, BROOK_STRUCT);
    EXPECT_EQ(record.size, sizeof(Record));
    EXPECT_EQ(record.alignment, alignof(Record));
    ASSERT_EQ(record.field_count, 3U);
    const brook_field& pairs = record.fields[1];
    EXPECT_STREQ(pairs.name, "pairs");
    EXPECT_EQ(pairs.offset, offsetof(Record, pairs));
    EXPECT_EQ(pairs.type->kind, BROOK_ARRAY);
    EXPECT_EQ(pairs.type->length, 2U);
    EXPECT_STREQ(pairs.type->element->fields[1].name, "count");
    const brook_field& place = record.fields[2];
    EXPECT_EQ(place.offset, offsetof(Record, place));
    EXPECT_EQ(place.type->kind, BROOK_VECTOR);
    EXPECT_EQ(place.type->size, sizeof(double[3]));
    EXPECT_EQ(place.type->length, 3U);
    EXPECT_EQ(place.type->element, type("double"));
}

TEST_F(CApi, TakesNumbersStructsAndTables) {
    const brook_argument out = zeros("float", {2});
    EXPECT_THAT(valuesOf(out), ElementsAre(0, 0));
    EXPECT_THAT(call("scale", {brook_integer_argument(3), floats({1, 2}), out}), IsOk());
    EXPECT_THAT(call("scale", {brook_real_argument(0.5), out, out}), IsOk());
    EXPECT_THAT(valuesOf(out), ElementsAre(1.5, 3));

    const Record record{'a', {{1, 2}, {3, 4}}, {5, 6, 70}};
    const brook_argument bytes = brook_bytes_argument(&record, sizeof record);
    EXPECT_THAT(call("pick", {bytes, brook_integer_argument(1), out}), IsOk());
    EXPECT_THAT(valuesOf(out), ElementsAre(73, 73));

    const int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
    const brook_argument copy = zeros("int", {2, 3});
    EXPECT_THAT(call("lookUp", {brook_bytes_argument(table, sizeof table), copy}), IsOk());
    EXPECT_THAT(valuesOf<int>(copy), ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT(call("lookUp", {brook_bytes_argument(table, sizeof table[0]), copy}),
                isRefused("too few"));
}

TEST_F(CApi, ScattersPacksAndReduces) {
    const brook_argument reversed = zeros("float", {4});
    EXPECT_THAT(call("reverse", {brook_integer_argument(3), floats({1, -2, 3, 4}), reversed}),
                IsOk());
    const brook_argument kept = zeros("float", {0});
    EXPECT_THAT(call("positives", {reversed, kept}), IsOk());
    EXPECT_EQ(infoOf(kept).extents[0], 3);
    EXPECT_THAT(valuesOf(kept), ElementsAre(4, 3, 1));
    EXPECT_THAT(call("positives", {reversed, zeros("int", {0})}), isRefused("not of int"));

    float total = 0;
    EXPECT_THAT(call("sum", {kept, brook_variable_argument(&total, sizeof total)}), IsOk());
    EXPECT_EQ(total, 8);
    const brook_argument halves = zeros("float", {2});
    EXPECT_THAT(call("sum", {reversed, halves}), IsOk());
    EXPECT_THAT(valuesOf(halves), ElementsAre(7, -1));
}

TEST_F(CApi, SeveralResultsGoToVariablesAndToStreams) {
    EXPECT_EQ(kernel("least")->parameters[3].kind, BROOK_RESULT);
    float best = 0;
    int at = 0;
    const brook_argument place = brook_variable_argument(&at, sizeof at);
    EXPECT_THAT(call("least", {two, floats({1, 5, 3, 3}),
                               brook_variable_argument(&best, sizeof best), place}),
                IsOk());
    EXPECT_EQ(best, 3);
    EXPECT_EQ(at, 2);
    const brook_argument longs = filled<int64_t>("long", {4, 3, 2, 1});
    const brook_argument halves = zeros("long", {2}), places = zeros("int", {2});
    EXPECT_THAT(call("least", {two, longs, halves, places}), IsOk());
    EXPECT_THAT(valuesOf<int64_t>(halves), ElementsAre(3, INT64_MAX));
    EXPECT_THAT(valuesOf<int>(places), ElementsAre(1, -1));

    EXPECT_THAT(call("least", {two, longs, zeros("long", {2}), place}),
                isRefused("the results must have one shape, unlike 'best' of shape <2> and the "
                          "variable for 'at'"));
    EXPECT_THAT(call("least", {two, longs, zeros("long", {3}), zeros("int", {3})}),
                isRefused("the extents of 'best' of shape <3> must divide those of 'a'"));
    EXPECT_THAT(call("least", {two, longs, zeros("long", {1}), zeros("float", {1})}),
                isRefused("'at' needs a stream of int"));
}

TEST_F(CApi, AMapsResultIsCheckedBeforeItsOutputChanges) {
    const Floats values{1, 2, 3, 4};
    const brook_argument a = floats(values), halves = zeros("float", {2});
    EXPECT_THAT(call("negate", {a, a, halves}), IsOk());
    EXPECT_THAT(valuesOf(a), ElementsAre(-1, -2, -3, -4));
    EXPECT_THAT(valuesOf(halves), ElementsAre(-3, -7));

    const brook_argument b = floats(values), c = floats(values);
    EXPECT_THAT(call("negate", {a, b, zeros("float", {3})}),
                isRefused("the extents of 'total' of shape <3> must divide those of 'b'"));
    EXPECT_THAT(call("negate", {a, c, c}), isRefused("overlap"));
    for (const brook_argument& output : {b, c}) {
        EXPECT_THAT(brook_clear_failure(output.stream), IsOk());
        EXPECT_EQ(valuesOf(output), values);
    }
}

TEST_F(CApi, StreamsChooseTheInstanceOfAGenericKernel) {
    const brook_argument reals = floats({0.5});
    EXPECT_THAT(call("plus", {two, reals, reals}), IsOk());
    EXPECT_THAT(valuesOf(reals), ElementsAre(2.5));
    const brook_argument longs = filled<int64_t>("long", {1});
    EXPECT_THAT(call("plus", {brook_integer_argument(INT64_MAX - 1), longs, longs}), IsOk());
    EXPECT_THAT(valuesOf<int64_t>(longs), ElementsAre(INT64_MAX));
    EXPECT_THAT(call("plus", {two, zeros("int", {1}), zeros("int", {1})}),
                isRefused("no instance for <int>"));
}

TEST_F(CApi, RunsAtABoxOfPositions) {
    const brook_argument out = zeros("int", {3, 3});
    const Extents first{1, 1};
    const Extents extents{1, 2};
    EXPECT_THAT(call("number", {out}, {0, nullptr, 2, first.data(), extents.data()}), IsOk());
    EXPECT_THAT(valuesOf<int>(out), ElementsAre(0, 0, 0, 0, 11, 12, 0, 0, 0));
    const Extents negative{0, -1};
    EXPECT_THAT(call("number", {out}, {0, nullptr, 2, negative.data(), nullptr}), isRefused("-1"));
}

TEST_F(CApi, RefusesArgumentsOfTheWrongKind) {
    const brook_argument in = floats({1});
    const brook_argument out = zeros("float", {1});
    double wide = 0;
    EXPECT_THAT(call("scale", {two, in}), isRefused("kernel 'scale': it takes 3 arguments, not 2"));
    EXPECT_THAT(call("scale", {in, in, out}), isRefused("'factor' must be a number or bytes"));
    EXPECT_THAT(call("scale", {two, two, out}), isRefused("'a' must be a stream"));
    EXPECT_THAT(call("scale", {two, brook_stream_argument(nullptr), out}), isRefused("is null"));
    EXPECT_THAT(call("scale", {two, zeros("int", {1}), out}), isRefused("not of int"));
    EXPECT_THAT(call("scale", {brook_bytes_argument(&wide, sizeof wide), in, out}),
                isRefused("'factor' needs float, not a type of 8 bytes"));
    EXPECT_THAT(call("pick", {two, two, out}), isRefused("'record' needs Record"));
    EXPECT_THAT(call("sum", {in, brook_bytes_argument(&wide, sizeof(float))}),
                isRefused("must be a stream or a variable"));
    EXPECT_THAT(call("sum", {in, brook_variable_argument(&wide, sizeof wide)}),
                isRefused("'total' needs float"));
    EXPECT_THAT(brook_call(nullptr, nullptr, 0, nullptr), isRefused("'kernel' is null"));
    EXPECT_THAT(valuesOf(in), ElementsAre(1));
}

TEST_F(CApi, TellsStructsOfOneNameApartByTheirFields) {
    const brook_argument pairs = filled<Pair>("Pair", {{1.5, 4}});
    const brook_argument out = zeros("float", {1});
    EXPECT_THAT(call("weigh", {pairs, out}), IsOk());
    EXPECT_THAT(valuesOf(out), ElementsAre(6));
    ASSERT_THAT(brook_load_module_bytes(swappedModule.data(), swappedModule.size(), &loaded),
                IsOk());
    EXPECT_THAT(call("weigh", {pairs, out}), isRefused("Pair with this module's fields"));
}

TEST_F(CApi, AFailureStaysOnTheOutputsUntilTheyAreReplacedOrCleared) {
    const brook_argument out = floats({5});
    const brook_argument later = zeros("float", {1});
    float value = 0;
    EXPECT_THAT(call("scale", {two, two, out}), isRefused("must be a stream"));
    EXPECT_THAT(call("scale", {two, out, later}), Fails(BROOK_EARLIER_FAILURE, "must be a stream"));
    EXPECT_THAT(brook_download(later.stream, &value, sizeof value),
                Fails(BROOK_EARLIER_FAILURE, "must be a stream"));
    EXPECT_THAT(brook_clear_failure(out.stream), IsOk());
    EXPECT_THAT(call("scale", {two, out, later}), IsOk());
    EXPECT_THAT(valuesOf(later), ElementsAre(10));
    EXPECT_THAT(call("checked", {floats({-1}), out}), Fails(BROOK_FAILED, "assert(a > 0) failed"));
}

TEST_F(CApi, EachKindOfFailureHasItsStatusAndGivesNull) {
    const brook_module* other = loaded;
    EXPECT_THAT(brook_load_module("missing.brm", &other), Fails(BROOK_BAD_MODULE, "missing.brm"));
    EXPECT_EQ(other, nullptr);
    EXPECT_THAT(brook_load_module_bytes(apiModule.data(), 100, &other),
                Fails(BROOK_BAD_MODULE, "cut short"));
    EXPECT_THAT(brook_load_module("missing.brm", nullptr), isRefused("'module' is null"));
    const brook_kernel* named = nullptr;
    EXPECT_THAT(brook_find_kernel(loaded, "scael", &named), isRefused("no kernel 'scael'; it has"));
    const brook_type* found = nullptr;
    EXPECT_THAT(brook_find_type(nullptr, "float5", &found), isRefused("'float5' is no scalar"));
    EXPECT_THAT(brook_find_device("cpu", 9, &device), Fails(BROOK_NOT_SUPPORTED, "'index' is '9'"));

    brook_stream* stream = nullptr;
    const Extents extents{1 << 30, 1 << 30, -1};
    const auto create = [&](int rank) {
        return brook_create_stream(nullptr, type("float"), rank, extents.data(), &stream);
    };
    EXPECT_THAT(create(0), isRefused("1 to 4 dimensions"));
    EXPECT_EQ(create(2), BROOK_OUT_OF_MEMORY);
    EXPECT_THAT(create(3), isRefused("-1"));
    float value = 0;
    EXPECT_THAT(brook_upload(zeros("float", {2}).stream, &value, sizeof value),
                isRefused("the host has 4 bytes, but a stream of float of shape <2> has 8"));
    std::jthread([] { EXPECT_STREQ(brook_message(), ""); }).join();
}

TEST_F(CApi, WrapsHostMemory) {
    Floats rows{1, 2, -1, 3, 4, -1};
    const Extents strides{3, 1};
    brook_memory memory = memoryAt(BROOK_HOST_MEMORY, rows.data());
    memory.strides = strides.data();
    const brook_argument grid = wrapped(memory, {2, 2});
    EXPECT_THAT(call("scale", {two, grid, grid}), IsOk());
    EXPECT_THAT(rows, ElementsAre(2, 4, -1, 6, 8, -1));

    device = infoOf(grid).device;
    const brook_argument beside = zeros("float", {2, 2});
    EXPECT_THAT(call("scale", {two, grid, beside}), IsOk());
    EXPECT_THAT(brook_finish(device), IsOk());
    EXPECT_THAT(valuesOf(beside), ElementsAre(4, 8, 12, 16));
    EXPECT_THAT(call("scale", {two, grid, beside}, onQueue(&rows)), isRefused("takes no queue"));
    EXPECT_THAT(call("positives", {grid, wrapped(memory, {2, 2})}), isRefused("cannot be wrapped"));
    memory.is_read_only = 1;
    EXPECT_THAT(call("scale", {two, grid, wrapped(memory, {2, 2})}), isRefused("read-only"));
}

TEST_F(CApi, ACallTakesItsPlaceInAnOpenClQueue) {
    if (!runsOn("opencl")) GTEST_SKIP() << "it needs the opencl back end";
    cl_context context = nullptr;
    cl_device_id id = nullptr;
    findBrooksOpenClContext(context, id);
    cl_command_queue queue = OPENCL(clCreateCommandQueue)(context, id, 0, nullptr);
    Floats values(256);
    const size_t bytes = values.size() * sizeof(float);
    cl_mem buffer = OPENCL(clCreateBuffer)(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    const brook_argument shared = wrapped(memoryAt(BROOK_OPENCL_MEMORY, buffer, queue), {256});
    EXPECT_THAT(call("scale", {two, shared, shared}, onQueue(queue)), IsOk()); // To compile it.

    cl_event gate = OPENCL(clCreateUserEvent)(context, nullptr);
    const float five = 5;
    OPENCL(clEnqueueFillBuffer)(queue, buffer, &five, sizeof five, 0, bytes, 1, &gate, nullptr);
    std::jthread opener([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        OPENCL(clSetUserEventStatus)(gate, CL_COMPLETE);
    });
    EXPECT_THAT(call("scale", {two, shared, shared}, onQueue(queue)), IsOk());
    OPENCL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr,
                                nullptr);
    EXPECT_EQ(values, Floats(256, 10));
    opener.join();
    OPENCL(clReleaseEvent)(gate);
    OPENCL(clReleaseMemObject)(buffer);
    OPENCL(clReleaseCommandQueue)(queue);
}

TEST_F(CApi, ACallTakesItsPlaceInACudaStream) {
    if (!runsOn("cuda")) GTEST_SKIP() << "it needs the cuda back end";
    constexpr unsigned nonBlocking = 1;
    Floats values(1 << 24);
    void* context = nullptr;
    void* queue = nullptr;
    void* memory = nullptr;
    callCuda("cuDevicePrimaryCtxRetain", &context, 0);
    callCuda("cuCtxPushCurrent_v2", context);
    ASSERT_EQ(callCuda("cuStreamCreate", &queue, nonBlocking), 0);
    ASSERT_EQ(callCuda("cuMemAlloc_v2", &memory, values.size() * sizeof(float)), 0);
    const brook_argument shared =
        wrapped(memoryAt(BROOK_CUDA_MEMORY, memory, queue), {std::ssize(values)});
    for (const float start : {1.0F, 5.0F}) {
        // Each of the two sides holds its queue up, so that the other would overtake it.
        const auto pause = [](void*) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        };
        callCuda("cuLaunchHostFunc", start == 1 ? nullptr : queue, +pause, nullptr);
        callCuda("cuMemsetD32Async", memory, std::bit_cast<unsigned>(start), values.size(), queue);
        EXPECT_THAT(call("scale", {two, shared, shared}, onQueue(queue)), IsOk());
        callCuda("cuMemcpyDtoHAsync_v2", values.data(), memory, values.size() * sizeof(float),
                 queue);
        ASSERT_EQ(callCuda("cuStreamSynchronize", queue), 0);
        EXPECT_EQ(std::ranges::count(values, 2 * start), std::ssize(values));
    }
    callCuda("cuMemFree_v2", memory);
    callCuda("cuStreamDestroy_v2", queue);
    callCuda("cuCtxPopCurrent_v2", &context);
}

} // namespace
