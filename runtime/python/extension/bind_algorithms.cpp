// The standard library and its files. brook._algorithms gives them their shapes and their defaults.
#include "api/hooks.h"
#include "bindings.h"
#include "loan.h"
#include "positions.h"

#include <brook/algorithms.h>
#include <brook/files.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <deque>
#include <map>
#include <variant>

namespace brook::python {
namespace {

/// What a function of the library is called with, in its own order.
struct Given {
    struct Number {
        std::variant<double, int64_t, uint64_t> value;
    };

    std::vector<brook_stream> streams;
    std::vector<Number> numbers;
    std::optional<int> dimension;
    Shape shape;
    const brook_kernel* kernel = nullptr;
    std::string bytes; ///< An element, or the name of a file.

    const BasicStream& operator[](size_t index) const { return streams.at(index).stream; }
    template <typename T> T number(size_t index) const {
        return std::visit([](auto each) { return static_cast<T>(each); }, numbers.at(index).value);
    }
    detail::AnyValue value(size_t index) const {
        return std::visit([](const auto& each) { return detail::AnyValue(each); },
                          numbers.at(index).value);
    }
    detail::AnyValue element(size_t stream) const {
        return {bytes.data(), binding::elementTypeOf(*streams.at(stream).type)};
    }
    int along() const { return dimension.value_or(-1); }
    Order order() const { return number<bool>(0) ? Descending : Ascending; }
};

/// A scan takes its kernel as a plain function.
thread_local const brook_kernel* scanningKernel = nullptr;
// NOLINTNEXTLINE(performance-unnecessary-value-param): a kernel's own signature
void callScanningKernel(stream values, stream result) {
    const std::array<detail::Argument, 2> arguments{values, result};
    static_cast<const runtime::c::Callee*>(scanningKernel->internal)
        ->kernel.attemptCall(arguments.data(), {});
}

void scan(const Given& given, bool isExclusive) {
    scanningKernel = given.kernel;
    if (given.kernel && isExclusive)
        exclusiveScan(given[0], given[1], callScanningKernel, given.element(1), given.along());
    else if (given.kernel)
        inclusiveScan(given[0], given[1], callScanningKernel, given.along());
    else if (isExclusive)
        exclusiveScan(given[0], given[1], static_cast<Operator>(given.number<int>(0)),
                      given.along());
    else
        inclusiveScan(given[0], given[1], static_cast<Operator>(given.number<int>(0)),
                      given.along());
}

using Function = void (*)(Given&);

const std::map<std::string, Function, std::less<>>& functions() {
    // clang-format off
    static const std::map<std::string, Function, std::less<>> table{
        {"fill", [](Given& g) { fill(g[0], g.element(0)); }},
        {"iota", [](Given& g) { g.dimension ? iota(g[0], g.value(0), g.value(1), *g.dimension) : iota(g[0], g.value(0), g.value(1)); }},
        {"copy", [](Given& g) { copy(g[0], g[1]); }},
        {"convert", [](Given& g) { convert(g[0], g[1]); }},
        {"uniform", [](Given& g) { g.numbers.size() > 1 ? uniform(g[0], g.number<uint64_t>(0), g.value(1), g.value(2)) : uniform(g[0], g.number<uint64_t>(0)); }},
        {"normal", [](Given& g) { normal(g[0], g.number<uint64_t>(0), g.value(1), g.value(2)); }},
        {"sum", [](Given& g) { sum(g[0], g[1]); }},
        {"product", [](Given& g) { product(g[0], g[1]); }},
        {"min", [](Given& g) { min(g[0], g[1]); }},
        {"max", [](Given& g) { max(g[0], g[1]); }},
        {"argmin", [](Given& g) { argmin(g[0], g[1]); }},
        {"argmax", [](Given& g) { argmax(g[0], g[1]); }},
        {"count", [](Given& g) { count(g[0], g[1]); }},
        {"any", [](Given& g) { any(g[0], g[1]); }},
        {"all", [](Given& g) { all(g[0], g[1]); }},
        {"dot", [](Given& g) { dot(g[0], g[1], g[2]); }},
        {"inclusive_scan", [](Given& g) { scan(g, false); }},
        {"exclusive_scan", [](Given& g) { scan(g, true); }},
        {"sort", [](Given& g) { sort(g[0], g[1], g.order(), g.along()); }},
        {"sort_by_key", [](Given& g) { sortByKey(g[0], g[1], g[2], g[3], g.order(), g.along()); }},
        {"argsort", [](Given& g) { argsort(g[0], g[1], g.order(), g.along()); }},
        {"compact", [](Given& g) { g.streams[0].stream = g.dimension ? compact(g[0], g[1], *g.dimension) : compact(g[0], g[1]); }},
        {"histogram", [](Given& g) { g.numbers.empty() ? histogram(g[0], g[1], g.along()) : histogram(g[0], g[1], g.number<long double>(0), g.number<long double>(1), g.along()); }},
        {"gather", [](Given& g) { g.dimension ? gather(g[0], g[1], g[2], *g.dimension) : gather(g[0], g[1], g[2]); }},
        {"scatter", [](Given& g) { g.dimension ? scatter(g[0], g[1], g[2], *g.dimension) : scatter(g[0], g[1], g[2]); }},
        {"reshape", [](Given& g) { reshape(g[0], g[1]); }},
        {"permute", [](Given& g) { permute(g[0], g[1], g.shape); }},
        {"matrix_product", [](Given& g) { matrixProduct(g[0], g[1], g[2]); }},
        {"fft", [](Given& g) { fft(g[0], g[1], g.along()); }},
        {"inverse_fft", [](Given& g) { inverseFft(g[0], g[1], g.along()); }},
        {"fft2", [](Given& g) { fft2(g[0], g[1]); }},
        {"inverse_fft2", [](Given& g) { inverseFft2(g[0], g[1]); }},
        {"save", [](Given& g) { save(g.bytes, g[0], g.number<int>(0)); }},
    };
    // clang-format on
    return table;
}

Given::Number numberFrom(nb::handle given) {
    if (PyFloat_Check(given.ptr())) return {nb::cast<double>(given)};
    if (int64_t value = 0; nb::try_cast(given, value)) return {value};
    if (uint64_t value = 0; nb::try_cast(given, value)) return {value};
    raiseAs(PyExc_OverflowError, concat(nb::repr(given).c_str(), " does not fit in 64 bits"));
}

/// One call of a function of the library. Its inputs come first, and then its outputs.
class LibraryCall {
public:
    explicit LibraryCall(std::string name) : name_(std::move(name)) {}

    /// Gives its type and its shape.
    nb::tuple input(const std::string& name, nb::handle given, const brook_type* wanted) {
        const Array array = take(name, given, false);
        const brook_type& type = wanted ? *wanted : array.ownType();
        const Dims shape = array.shapeAs(type);
        given_.streams.push_back(loan_.lend(array, type, shape.size(), {shape}, Loan::Use::Read));
        return nb::make_tuple(objectOf(type), tupleOf(shape));
    }

    /// Makes it unless it is given. The function sees it in the shape `seenAs`. Gives its type.
    nb::object output(const std::string& name, nb::handle given, const brook_type* type,
                      nb::handle wanted, nb::handle seenAs) {
        const Subject subject = subjectOf(name);
        Dims shape = wanted.is_none() ? Dims() : dimsFrom(wanted, subjectOf("shape"));
        Output& output = outputs_.emplace_back(Output{{}, nb::borrow(given), shape});
        if (given.is_none() && type && !wanted.is_none()) {
            if (loan_.makesStreams() && !seenAs.is_none() && !shape.empty())
                shape = dimsFrom(seenAs, subject);
            output.array = loan_.make(*type, shape, false, subject);
        } else {
            output.array = take(name, given, true);
            if (!type) type = &output.array.ownType();
            const Dims own = output.array.shapeAs(*type);
            if (!wanted.is_none() && own != shape)
                subject.refuse(PyExc_ValueError, "must have the shape ", shape.text(), ", not ",
                               own.text());
            shape = own;
        }
        given_.streams.push_back(
            loan_.lend(output.array, *type, shape.size(),
                       {seenAs.is_none() ? shape : dimsFrom(seenAs, subject)},
                       given.is_none() ? Loan::Use::WriteOwn : Loan::Use::Write));
        return objectOf(*type);
    }

    nb::object run(nb::handle numbers, std::optional<int> dimension, nb::handle order,
                   const brook_kernel* kernel, const nb::bytes& bytes) {
        for (const nb::handle each : numbers) given_.numbers.push_back(numberFrom(each));
        const Dims axes = dimsFrom(order, subjectOf("axes"));
        given_.shape = Shape::fromSlowest(axes.size(), axes.begin());
        given_.dimension = dimension;
        given_.kernel = kernel;
        given_.bytes.assign(bytes.c_str(), bytes.size());
        loan_.run([&] { functions().at(name_)(given_); });
        if (name_ == "compact") return loan_.resultOf(Array::holding({given_.streams[0]}, {}));
        nb::list all;
        for (const Output& each : outputs_)
            all.append(each.given.is_none() ? loan_.resultOf(each.array, each.shape) : each.given);
        return all.size() == 1 ? nb::object(all[0]) : nb::tuple(all);
    }

private:
    struct Output {
        Array array;
        nb::object given;
        Dims shape;
    };

    Subject subjectOf(const std::string& name) {
        return {name_.c_str(), names_.emplace_back(name).c_str()};
    }

    Array take(const std::string& name, nb::handle given, bool isWritten) {
        const Subject subject = subjectOf(name);
        std::optional<Array> array = loan_.take(given, subject, isWritten);
        if (!array)
            subject.refuse(PyExc_TypeError, "must be an array, not ", nb::inst_name(given).c_str());
        return *array;
    }

    std::string name_;
    std::deque<std::string> names_;
    Loan loan_;
    Given given_;
    std::vector<Output> outputs_;
};

StreamHandle loadFile(const nb::bytes& path, DeviceHandle device, const brook_type* type) {
    const std::string name(path.c_str(), path.size());
    const nb::gil_scoped_release released;
    const binding::DeviceVisit visit(device.device);
    const detail::ElementType wanted = type ? binding::elementTypeOf(*type) : detail::ElementType{};
    const BasicStream loaded = detail::loadStream(name, type ? &wanted : nullptr);
    if (!type) brook_find_type(nullptr, detail::typeOf(loaded).name, &type);
    return {{loaded, type}};
}

} // namespace

void bindAlgorithms(nb::module_& module) {
    using nb::arg;
    nb::class_<LibraryCall>(module, "LibraryCall")
        .def(nb::init<std::string>())
        .def("input", &LibraryCall::input, arg(), arg().none(), arg("type") = nb::none())
        .def("output", &LibraryCall::output, arg(), arg().none(), arg().none(), arg().none(),
             arg("seen_as") = nb::none())
        .def("run", &LibraryCall::run, arg("numbers") = nb::tuple(), arg("axis") = nb::none(),
             arg("order") = nb::tuple(), arg("kernel") = nb::none(), arg("data") = nb::bytes(""));
    module.def("load_file", loadFile, arg(), arg(), arg().none());
    module.def(
        "reduced_shapes",
        [](nb::handle shape, nb::handle axes, const char* function) {
            const Subject subject{function, "axis"};
            const auto [kept, dropped] = reducedShapes(
                dimsFrom(shape, subject), axes.is_none() ? nb::handle() : axes, subject);
            return nb::make_tuple(tupleOf(kept), tupleOf(dropped));
        },
        arg(), arg().none(), arg());
}

} // namespace brook::python
