#include "host/signatures.h"

namespace brook::host {
namespace {

module::ParameterKind moduleKindOf(const ir::Parameter& parameter) {
    using Kind = module::ParameterKind;
    if (parameter.role == ir::Role::Iterator) return Kind::Iterator;
    if (parameter.role == ir::Role::Packed) return Kind::Packed;
    if (parameter.role == ir::Role::Deferred) return Kind::Result;
    switch (parameter.kind) {
    case ir::ParameterKind::Constant: break;
    case ir::ParameterKind::Input: return Kind::Input;
    case ir::ParameterKind::Output: return Kind::Output;
    case ir::ParameterKind::Gather: return Kind::Gather;
    case ir::ParameterKind::Scatter: return Kind::Scatter;
    case ir::ParameterKind::Result: return Kind::Result;
    }
    return Kind::Constant;
}

const module::Type& declaredTypeOf(const ir::Element& element) {
    if (!element.declared) throw ir::InternalError("the type of a parameter has been lost");
    return *element.declared;
}

} // namespace

module::Signature signatureOf(const ir::Kernel& kernel) {
    module::Signature signature{kernel.name, {}};
    for (const ir::Parameter& parameter : kernel.parameters)
        if (parameter.isPassed())
            signature.parameters.push_back(
                {parameter.name, moduleKindOf(parameter), declaredTypeOf(parameter.element),
                 parameter.role == ir::Role::Packed ? 0 : parameter.rank, parameter.extents});
    return signature;
}

module::Generic recordOf(const frontend::Generic& generic) {
    module::Generic record{signatureOf(generic.signature), generic.typeOfParameter, {}};
    for (const frontend::Generic::Instance& instance : generic.instances) {
        record.instances.push_back({static_cast<int>(instance.kernel), {}});
        for (const ir::Element& type : instance.types)
            record.instances.back().types.push_back(declaredTypeOf(type));
    }
    return record;
}

} // namespace brook::host
