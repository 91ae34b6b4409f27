#include "module/serialize.h"

#include "module/archives.h"
#include "support/text.h"

#include <brook/core/format.h>

#include <zlib.h>

#include <algorithm>

namespace brook::module {
namespace {

uint64_t checksumOf(std::string_view bytes) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string littleEndian(uint64_t number, size_t byteCount) {
    std::string bytes;
    for (; bytes.size() < byteCount; number >>= 8) bytes += static_cast<char>(number);
    return bytes;
}

uint64_t numberIn(std::string_view bytes) {
    uint64_t number = 0;
    for (size_t index = 0; index < bytes.size(); ++index)
        number |= uint64_t{static_cast<uint8_t>(bytes[index])} << 8 * index;
    return number;
}

// The checks below cover every index and count by which one record leads to another.

void require(bool holds, const char* otherwise) {
    if (!holds) throw cereal::Exception(otherwise);
}

bool isIndexOrNone(int index, size_t count) { return index >= -1 && std::cmp_less(index, count); }

void check(const Type& type) {
    require(!type.isArray() || type.members.size() == 1, "an array has no type of element");
    for (const Member& member : type.members) check(member.type);
}

void check(const Signature& signature) {
    for (const Parameter& parameter : signature.parameters) {
        require(parameter.kind <= ParameterKind::Result, "a parameter is of no known kind");
        check(parameter.type);
    }
}

void checkVariantCount(size_t count, const Traits& traits) {
    require(count > (traits.isReduction ? 1 : 0) && count <= mostVariants,
            "a plan has too few or too many variants");
}

template <typename Schedule, typename Plan> void checkAssumptions(const Plan& plan, int bytes) {
    for (const auto& variant : plan.variants)
        if (const auto* schedule = variant.template as<Schedule>())
            for (const Assumption& assumption : schedule->assumptions)
                for (const Assumption::Term& term : assumption.terms)
                    for (const int offset : term.factors)
                        require(offset >= 0 && offset + int64_t{sizeof(int32_t)} <= bytes,
                                "an assumption lies outside the arguments");
}

void check(const Kernel& kernel, const Module& module) {
    check(kernel.signature);
    const Layout& layout = kernel.layout;
    require(layout.offsets.size() >= kernel.signature.parameters.size() &&
                layout.buffers.size() == layout.offsets.size() &&
                layout.oldBuffers.size() == layout.offsets.size(),
            "a parameter has no place");
    for (size_t index = 0; index < layout.offsets.size(); ++index)
        require(layout.offsets[index] >= 0 && layout.offsets[index] < layout.bytes &&
                    isIndexOrNone(layout.buffers[index], std::max(layout.bufferCount, 0)) &&
                    isIndexOrNone(layout.oldBuffers[index], std::max(layout.bufferCount, 0)),
                "a parameter lies outside the arguments");
    require(isIndexOrNone(kernel.ptx, module.ptx.size()), "a kernel's PTX is missing");
    if (kernel.ptx >= 0) checkVariantCount(kernel.cuda.variants.size(), kernel.traits);
    checkAssumptions<GpuPositions>(kernel.cuda, layout.bytes);
    if (!kernel.scalar.variants.empty())
        checkVariantCount(kernel.scalar.variants.size(), kernel.traits);
    const std::string& machineCode = module.machineCode.bytes;
    for (const VectorCode& code : kernel.vectorCode) {
        checkVariantCount(code.plan.variants.size(), kernel.traits);
        checkAssumptions<CpuScalar>(code.plan, layout.bytes);
        checkAssumptions<CpuRowWalks>(code.plan, layout.bytes);
        checkAssumptions<CpuStrips>(code.plan, layout.bytes);
        checkAssumptions<CpuPickedRows>(code.plan, layout.bytes);
        require(code.entries.size() == code.plan.variants.size(), "a variant has no entry point");
        require(machineCode.empty() || std::ranges::max(code.entries) < machineCode.size(),
                "an entry point lies outside the code");
    }
}

void check(const Generic& generic, const Module& module) {
    check(generic.signature);
    const size_t parameterCount = generic.signature.parameters.size();
    require(!generic.instances.empty() && generic.typeOfParameter.size() == parameterCount,
            "a generic kernel is incomplete");
    const size_t typeCount = generic.instances[0].types.size();
    for (const int type : generic.typeOfParameter)
        require(isIndexOrNone(type, typeCount), "a generic type is missing");
    for (const Generic::Instance& instance : generic.instances) {
        require(instance.kernel >= 0 && instance.kernel < std::ssize(module.kernels) &&
                    module.kernels[instance.kernel].signature.parameters.size() == parameterCount &&
                    instance.types.size() == typeCount,
                "an instance does not fit its generic kernel");
        for (const Type& type : instance.types) check(type);
    }
}

Module readRecords(std::string_view records) {
    Reader reader(records);
    Module module;
    reader(module);
    require(reader.isAtEnd(), "bytes follow its records");
    for (const Kernel& kernel : module.kernels) check(kernel, module);
    for (const Generic& generic : module.generics) check(generic, module);
    return module;
}

} // namespace

std::string withHeader(std::string_view records) {
    return concat(magic, littleEndian(BROOK_FORMAT, 4), littleEndian(checksumOf(records), 4),
                  littleEndian(records.size(), 8), records);
}

std::string toBytes(const Module& module) {
    Writer writer;
    writer(module);
    return withHeader(writer.bytes);
}

std::string whyStale(int64_t format, std::string_view origin) {
    return concat("another version of brcc compiled ", origin, ", in format ", format,
                  ", but this libbrook reads format ", BROOK_FORMAT, "; rerun brcc");
}

Module fromBytes(std::string_view bytes, std::string_view origin) try {
    if (!mayStart(bytes))
        throw std::runtime_error(
            concat(origin, " is not a Brook module; make one with brcc --module"));
    require(bytes.size() >= headerBytes, "it is cut short");
    const auto format = static_cast<int64_t>(numberIn(bytes.substr(8, 4)));
    if (format != BROOK_FORMAT) throw std::runtime_error(whyStale(format, origin));
    const std::string_view records = bytes.substr(headerBytes);
    require(records.size() >= numberIn(bytes.substr(16, 8)), "it is cut short");
    require(records.size() == numberIn(bytes.substr(16, 8)), "it is longer than its header says");
    require(checksumOf(records) == numberIn(bytes.substr(12, 4)), "its checksum is wrong");
    return readRecords(records);
} catch (const cereal::Exception& fault) {
    throw std::runtime_error(concat(origin, " is damaged: ", fault.what(), "; rerun brcc"));
}

} // namespace brook::module
