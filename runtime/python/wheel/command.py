#!python
"""Runs the program in the package's bin folder that has this script's name."""

import importlib.util
import os
import signal
import sys

package = importlib.util.find_spec("brook")
assert package and package.origin
name = os.path.basename(sys.argv[0])
program = os.path.join(os.path.dirname(package.origin), "bin", name)
for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
os.execv(program, [program, *sys.argv[1:]])
