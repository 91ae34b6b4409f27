import contextlib

from . import _brook


class fuse(contextlib.ContextDecorator):
    """Lets this thread's calls on other libraries' arrays be queued, and fused.

    Until the block ends, only Brook may use the arrays that its calls take or give. Those
    that are no longer referred to by then are never stored, such as the local variables of
    a function under `@brook.fuse()`.
    """

    def __enter__(self) -> None:
        _brook.enter_fuse()

    def __exit__(self, *exception: object) -> None:
        _brook.leave_fuse()
