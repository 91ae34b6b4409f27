"""Brook as a guest in a process: its threads, their stacks, fork and signals."""

import os

from workspace import BUILD, Workspace


class HostProcess(Workspace):
    @classmethod
    def setUpClass(cls):
        cls.program = cls.shared_program("scenes", "host_process/scenes.br")

    def scene(self, name, before="", **variables):
        variables = {"BRT_RUNTIME": "cpu", "OMP_NUM_THREADS": "4", **variables}
        return self.command(
            "sh", "-ec", f'{before} "$0" {name}', self.program, **variables
        )

    def require(self, back_end):
        if self.scene("name || true", BRT_RUNTIME=back_end).stdout == "none\n":
            self.skipTest(f"there is no {back_end} device")

    def test_the_count_of_threads_follows_the_variable_or_the_mask(self):
        self.assertIn(" 3 threads", self.scene("name", OMP_NUM_THREADS="3,1").stdout)
        pinned = f"taskset -c {min(os.sched_getaffinity(0))}"
        result = self.scene("name", pinned, OMP_NUM_THREADS="many")
        self.assertIn(" 1 thread\n", result.stdout)
        self.assertIn("OMP_NUM_THREADS is 'many'", result.stderr)

    def test_callers_share_the_workers(self):
        for count in ("1", "2", "70"):
            self.scene("threads", OMP_NUM_THREADS=count)

    def test_workers_leave_the_program_its_address_space(self):
        self.scene("compute", "ulimit -v 200000;", OMP_NUM_THREADS="64")

    def test_the_caller_works_alone_if_no_thread_starts(self):
        self.write("refuse.c", "int pthread_create(void) { return 11; }\n")
        self.command("cc", "-w", "-shared", "-fPIC", "-o", "refuse.so", "refuse.c")
        self.scene("compute", f"LD_PRELOAD={self.folder}/refuse.so")

    def test_a_child_of_fork_computes_with_its_streams(self):
        for back_end in ("cpu", "reference"):
            self.scene("fork", BRT_RUNTIME=back_end)

    def check_child_is_refused(self, back_end):
        self.require(back_end)
        errors = self.scene("fork-driver", BRT_RUNTIME=back_end).stderr
        self.assertIn("forked after its parent had started CUDA or OpenCL", errors)

    def test_a_child_of_fork_is_refused_cuda(self):
        self.check_child_is_refused("cuda")

    def test_a_child_of_fork_is_refused_opencl(self):
        self.check_child_is_refused("opencl")

    def test_local_arrays_fit_whatever_the_stack(self):
        for back_end in ("cpu", "reference"):
            self.scene("array", "ulimit -s 128;", BRT_RUNTIME=back_end)
            self.scene("array", 'ulimit -s "$(ulimit -Hs)";', BRT_RUNTIME=back_end)
            self.scene("array-thread", BRT_RUNTIME=back_end)

    def test_a_default_of_cpu_leaves_pocl_and_the_signals_alone(self):
        self.require("opencl")
        if not self.scene("name", BRT_RUNTIME="").stdout.startswith("cpu"):
            self.skipTest("the default is a GPU")
        self.scene("handlers", BRT_RUNTIME="")

    def test_an_opencl_gpu_is_the_default(self):
        self.require("opencl")
        self.write("vendors/gpu.icd", f"{BUILD}/tests/faults/libcuda.so\n")
        vendors = str(self.folder / "vendors")
        name = self.scene("name", BRT_RUNTIME="", OCL_ICD_VENDORS=vendors).stdout
        if name.startswith("cuda") and "Double" not in name:
            self.skipTest("the default is a CUDA device")
        self.assertEqual(name, "opencl: Double\n")
