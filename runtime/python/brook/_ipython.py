"""The cell magic %%brook."""

from __future__ import annotations

import sys
from typing import Any

from ._module import compile


def load_ipython_extension(shell: Any) -> None:
    """Adds %%brook. `import brook` does so too."""
    from IPython.core.error import UsageError
    from IPython.core.magic import no_var_expand
    from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring

    def brook(line: str, cell: str) -> None:
        """Compiles the cell, and makes variables of its kernels and structs."""
        given = parse_argstring(brook, line)
        if given.name and not given.name.isidentifier():
            raise UsageError(f"{given.name!r} cannot be the name of a variable")
        macros = (each.partition("=") for each in given.D)
        module = compile(
            "\n" + cell,  # The line of %%brook counts.
            defines={name: value if equals else 1 for name, equals, value in macros},
            include_dirs=given.I,
            fast_math=given.fast_math,
        )
        if given.name:
            shell.push({given.name: module})
        else:
            shell.push({name: module[name] for name in dir(module)})

    for decorate in (
        argument("--fast-math", action="store_true", help="allow approximations"),
        argument("-I", action="append", default=[], help="a folder for #include"),
        argument("-D", action="append", default=[], help="a macro, as in N=4"),
        argument("name", nargs="?", help="a variable to get the module instead"),
        magic_arguments(),
        no_var_expand,
    ):
        decorate(brook)
    shell.register_magic_function(brook, "cell")


def load_if_running() -> None:
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", None)
    if get_shell and get_shell():
        load_ipython_extension(get_shell())
