"""Threads, child processes, signals and the end of the program."""

import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import floats, require_device

import brook


def test_threads(m, arrays):
    def work(seed):
        x = floats(300, 100, seed=seed)
        given = arrays.make(x)
        for step in range(30):
            with brook.fuse():
                total = m.total(m.axpy(step, given, given))
            assert float(total) == ((step + 1) * x).sum()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


def test_other_threads_run_during_a_call(m):
    has_run = threading.Event()
    may_run = threading.Event()
    other = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    x = np.ones(1, np.float32)
    m.slow(x, 1)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Python will not take the GIL from this thread.
    try:
        other.start()
        may_run.set()
        deadline = time.monotonic() + 60
        while not has_run.is_set() and time.monotonic() < deadline:
            m.slow(x, 1_000_000)
        assert has_run.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing(python, method):
    script = f"""
        import multiprocessing
        def work(kernel, module, stream):
            return float(module.total(kernel(2, stream, stream)))
        if __name__ == "__main__":
            x = brook.Stream(np.ones(1 << 20, "f"))
            print(work(m.axpy, m, x))
            with multiprocessing.get_context({method!r}).Pool(2) as pool:
                print(*pool.starmap(work, [(m.axpy, m, x)] * 2))"""
    assert python(script, BRT_RUNTIME="cpu").stdout.split() == [str(3.0 * 2**20)] * 3


INTERRUPTED = """
    import os, signal, threading
    def interrupt_soon():
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    signal.signal(signal.SIGINT, signal.default_int_handler)
"""


def test_ctrl_c_ends_a_loop_of_calls(python):
    script = """
    x = np.ones(1 << 20, "f")
    try:
        interrupt_soon()
        while True:
            with brook.fuse():
                m.shift(x, 0, 1, y=x)
    except KeyboardInterrupt:
        print(m.twice(x).max(), flush=True)
        raise"""
    assert python(INTERRUPTED + script, -signal.SIGINT).stdout == "2.0\n"


@pytest.mark.parametrize("wait", ["y.numpy()", "brook.finish()"])
def test_ctrl_c_ends_the_wait_for_cuda(python, wait):
    require_device("cuda")
    script = f"""
    y = brook.Stream([1], "float")
    m.slow(y, 1, y=y).finish()
    for _ in range(200):  # They take longer than the test may, and each is soon over.
        m.slow(y, 2**30, y=y)
    try:
        interrupt_soon()
        {wait}
    except KeyboardInterrupt:
        os._exit(3)"""
    python(INTERRUPTED + script, 3, BRT_RUNTIME="cuda", BRT_TUNING="0")


def test_ctrl_c_ends_the_compiler_and_leaves_no_file(python, tmp_path):
    script = """
    kernels = (f"kernel void k{i}(double x<>, out double y<>) {{ y = tgamma(x + {i}); }}" for i in range(3000))
    interrupt_soon()
    brook.compile("\\n".join(kernels))"""
    (tmp_path / "scratch").mkdir()
    python(INTERRUPTED + script, -signal.SIGINT, TMPDIR=str(tmp_path / "scratch"))
    assert not list((tmp_path / "scratch").iterdir())


def test_printf_keeps_its_place_and_a_caught_failure_leaves_the_status_alone(python):
    script = """
        print("before")
        m.say(np.int32([1, 2]))
        print("after")
        try:
            with brook.fuse():
                m.checked(np.float32([-1]))
        except brook.Error:
            kept = brook.Stream([1.0])"""
    done = python(script)
    assert (done.stdout, done.stderr) == ("before\n1\n2\nafter\n", "")


def test_calls_hold_on_to_nothing(m, strided):
    x = strided.make(floats(8, 8))
    before = sys.getrefcount(x)
    for _ in range(10):
        with brook.fuse():
            y = m.shift(x, x.T, 1)
        brook.sort(x)
        with pytest.raises(ValueError):
            m.shift(x, x[:3], 1)
    assert (sys.getrefcount(x), sys.getrefcount(y)) == (before, before)
