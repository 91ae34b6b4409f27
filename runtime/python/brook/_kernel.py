from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from . import _brook
from ._signature import Kind, Parameter, Signature

if TYPE_CHECKING:
    import inspect

    from ._module import Module


class Kernel(_brook.Callable):
    """A kernel of a module, to be called like a function. It gives the arrays that it writes."""

    def __init__(
        self, record: _brook.KernelRecord, module: Module, source: bytes
    ) -> None:
        self._record = record
        self._module = module
        self._types = [type for *_, type in record.parameters if type]
        self._signature = Signature(
            record.name,
            [
                Parameter(name, Kind(kind), rank, type.name)
                for (name, kind, rank, _), type in zip(record.parameters, self._types)
            ],
        )
        super().__init__(record, self._signature.positional, self._signature.keywords)
        self.__name__ = self.__qualname__ = record.name
        self.__doc__ = self._signature.docstring(source)

    @property
    def __signature__(self) -> inspect.Signature:
        return self._signature.inspected()

    def _instance_for(self, /, *arguments: Any, **keywords: Any) -> Kernel:
        """As in Generic."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self._module, self.__name__)

    def __repr__(self) -> str:
        return f"<brook.Kernel {self.__name__}>"
