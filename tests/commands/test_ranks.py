"""brrun under real launchers, several devices, and a limit on memory, as a user runs them."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from workspace import BUILD, FORMAT, Workspace

BRRUN = BUILD / "bin/brrun"
MPICH, OPEN_MPI = "mpirun.mpich", "mpirun.openmpi"
SETTINGS = {
    "BRT_RUNTIME": "cpu",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
ROW_BYTES = 4096


def processes_of_rank(rank, mark):
    """The supervisor and its child, among the processes that have this setting."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            settings = (
                (folder / "environ").read_bytes().decode(errors="replace").split("\0")
            )
        except OSError:
            continue
        own = {f"PMI_RANK={rank}", f"OMPI_COMM_WORLD_RANK={rank}"}
        if f"TEST_MARK={mark}" in settings and own & set(settings):
            found.append(int(folder.name))
    parents = {
        int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
        for pid in found
    }
    return sorted(found, key=lambda pid: pid not in parents)


class WithHeat(Workspace):
    @classmethod
    def setUpClass(cls):
        cls.heat = cls.shared_program("heat program", "files/heat.br")

    def start(self, *words, **variables):
        job = subprocess.Popen(
            [str(word) for word in words],
            cwd=self.folder,
            env=os.environ | SETTINGS | {"TEST_MARK": str(self.folder)} | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(job.terminate)
        return job

    def result(self, *words, given="\n", **variables):
        job = self.start(*words, **variables)
        output, errors = job.communicate(given, timeout=120)
        return subprocess.CompletedProcess(words, job.returncode, output, errors)

    def alone(self, *arguments, **options):
        result = self.result(self.heat, *arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def expect_end_after_killing(self, job, rank):
        job.stdin.write("1536\n")
        job.stdin.flush()
        self.assertEqual(
            [job.stdout.readline() for _ in range(2)], ["1536 rows\n", "running\n"]
        )
        os.kill(processes_of_rank(rank, self.folder)[-1], signal.SIGKILL)
        start = time.monotonic()
        _, errors = job.communicate(timeout=30)
        self.assertNotEqual(job.returncode, 0)
        self.assertRegex(
            errors, rf"brook: error: rank {rank} on \S+ was ended by signal 9"
        )
        while any(processes_of_rank(each, self.folder) for each in range(3)):
            self.assertLess(time.monotonic() - start, 30, "a rank lives on")
            time.sleep(0.1)


class Ranks(WithHeat):
    def launchers(self):
        found = [name for name in (MPICH, OPEN_MPI) if shutil.which(name)]
        if not found:
            self.skipTest("there is no MPI")
        return found

    def test_the_program_runs_once_with_its_input_and_its_status(self):
        expected = self.alone(9, given="1100\n")
        self.assertIn("1100 rows\nrow 0: 0\nrow 512: 512\nrow 1024: 1024\n", expected)
        for mpirun in self.launchers():
            for ranks, status in (1, 0), (2, 0), (5, 7):
                result = self.result(
                    mpirun, "-n", ranks, BRRUN, self.heat, 9, status, given="1100\n"
                )
                self.assertEqual(
                    (result.stdout, result.returncode),
                    (expected, status),
                    result.stderr,
                )

    def test_it_explains_its_cuts_and_a_stencil_sends_its_halos(self):
        for mpirun in self.launchers():
            errors = self.result(
                mpirun, "-n", 3, BRRUN, self.heat, 3, BRT_FUSION="0,explain"
            ).stderr
            cuts = "runs in 3 slabs, cut at y = 512, 1024"
            self.assertIn(f"diffuse {cuts}, and sends {4 * ROW_BYTES} bytes\n", errors)

    def test_rank_0_alone_writes_the_profile_and_the_trace(self):
        for mpirun in self.launchers():
            watched = {"BRT_FUSION": "0", "BRT_PROFILE": "1", "BRT_TRACE": "trace.json"}
            errors = self.result(mpirun, "-n", 2, BRRUN, self.heat, 4, **watched).stderr
            self.assertEqual(errors.count("brook: profile"), 1)
            self.assertRegex(
                errors, rf" {3 * 2 * ROW_BYTES} .* halos for diffuse .* cut at y = 768"
            )
            self.assertIn(
                "halos for diffuse", json.dumps(json.loads(self.read("trace.json")))
            )

    def test_a_command_may_use_brook_never_or_twice(self):
        for mpirun in self.launchers():
            result = self.result(
                mpirun, "-n", 3, BRRUN, "sh", "-c", "echo once; exit 3"
            )
            self.assertEqual((result.stdout, result.returncode), ("once\n", 3))
            result = self.result(
                mpirun, "-n", 3, BRRUN, "sh", "-c", '"$0" 2; "$0" 2', self.heat
            )
            self.assertEqual((result.stdout, result.returncode), (2 * self.alone(2), 0))
            result = self.result(mpirun, "-n", 2, BRRUN, "./missing")
            self.assertEqual(result.returncode, 127)
            self.assertIn("cannot run './missing': No such file", result.stderr)

    def test_without_brrun_each_rank_is_a_program_of_its_own(self):
        for mpirun in self.launchers():
            result = self.result(
                mpirun, "-n", 2, "sh", "-c", 'echo | "$0" 2', self.heat
            )
            self.assertEqual(
                sorted(result.stdout.split("\n")),
                sorted((2 * self.alone(2)).split("\n")),
            )

    def test_without_a_launcher_brrun_only_runs_the_program(self):
        self.assertEqual(self.result(BRRUN, self.heat, 2).stdout, self.alone(2))
        self.assertIn("usage", self.command(BRRUN, status=2).stderr)

    def test_a_rank_that_dies_ends_the_job(self):
        for mpirun in self.launchers():
            for rank in 0, 2:
                self.expect_end_after_killing(
                    self.start(mpirun, "-n", 3, BRRUN, self.heat, -1), rank
                )

    def with_second_rank(self, mpirun, *settings):
        program = [BRRUN, self.heat, 2]
        result = self.result(
            mpirun, "-n", 1, *program, ":", "-n", 1, "env", *settings, *program
        )
        self.assertNotEqual(result.returncode, 0)
        return result.stderr

    def test_a_rank_with_too_little_memory_is_named(self):
        for mpirun in self.launchers():
            errors = self.with_second_rank(mpirun, "BRT_MEMORY_LIMIT=1M")
            self.assertIn("rank 1 is out of memory", errors)

    def test_a_rank_with_no_device_is_named(self):
        for mpirun in self.launchers():
            errors = self.with_second_rank(mpirun, "BRT_RUNTIME=vulkan")
            self.assertRegex(errors, r"rank 1 on \S+: BRT_RUNTIME is 'vulkan'")

    def test_a_rank_of_another_version_is_named(self):
        name = f"libbrook.so.{FORMAT}"
        library = (BUILD / "lib" / name).read_bytes()
        self.write(
            name, re.sub(rb"Brook 0(\.[\d.]+, protocol)", rb"Brook 9\1", library)
        )
        for mpirun in self.launchers():
            errors = self.with_second_rank(mpirun, f"LD_PRELOAD={self.folder / name}")
            self.assertRegex(errors, "rank 1 has Brook 9.*, but rank 0 has Brook 0")

    def test_a_library_that_does_not_suit_the_launcher_is_an_error(self):
        if not (shutil.which(MPICH) and shutil.which(OPEN_MPI)):
            self.skipTest("it needs both MPICH and Open MPI")
        for mpirun, library, words in (
            (MPICH, "libmpi.so.40", "started 2 ranks, but the MPI library in"),
            (OPEN_MPI, "libmpich.so.12", "started 2 ranks, but the MPI library in"),
            (MPICH, "libmissing.so", "its library cannot be opened"),
        ):
            result = self.result(mpirun, "-n", 2, BRRUN, self.heat, 2, BRT_MPI=library)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(words, result.stderr)


class Devices(WithHeat):
    def test_devices_of_different_kinds_share_a_program(self):
        result = self.result(
            self.heat, 5, BRT_DEVICES="cpu,reference,cpu:0", BRT_FUSION="explain"
        )
        self.assertEqual(result.stdout, self.alone(5))
        self.assertIn("sum runs in 3 slabs", result.stderr)
        self.assertEqual(self.alone(5, BRT_DEVICES="all"), self.alone(5))

    def test_the_sort_that_gpus_run_is_cut_between_rows(self):
        self.write(
            "rows.br",
            """#include <brook/algorithms.h>
            int main() {
                float keys<64, 8192>;
                brook::uniform(keys, 1);
                brook::sort(keys, keys);
                keys.finish();
            }""",
        )
        self.brcc("--exe", "-o", "rows", "rows.br")
        result = self.result(
            "./rows", BRT_DEVICES="reference,reference", BRT_FUSION="explain"
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, r"brookPlaceTiles\S* runs in 2 slabs")
        self.assertNotRegex(
            result.stderr, r"brookPlaceTiles\S* keeps '(placed)?[kK]eys'"
        )

    def test_streams_larger_than_the_limit_pass_through(self):
        limited = {
            "BRT_RUNTIME": "reference",
            "BRT_MEMORY_LIMIT": "1.5MiB",
            "BRT_FUSION": "explain",
        }
        result = self.result(self.heat, 5, **limited)
        self.assertEqual(result.stdout, self.alone(5))
        self.assertRegex(
            result.stderr, r"sum passes through device 0 \(reference\) in \d+ slabs"
        )

    def test_finishing_a_device_runs_the_calls_on_streams_that_exceed_it(self):
        self.write(
            "large.br",
            """#include <brook/brook_c.h>
            #include <stdio.h>
            kernel void count(out int a<>) { a = instance().x; }
            int main() {
                unsigned found = 0;
                brook::useDevices(brook::getDevices("reference", &found), 1, NULL);
                int large<1024, 1024>;
                count(large);
                brook_device* device = NULL;
                if (brook_find_device("reference", 0, &device)) return 1;
                fputs("before\\n", stderr);
                if (brook_finish(device)) return 1;
                fputs("after\\n", stderr);
            }""",
        )
        self.brcc("--exe", "-o", "large", "large.br")
        result = self.result(
            "./large",
            BRT_RUNTIME="reference",
            BRT_MEMORY_LIMIT="1.5MiB",
            BRT_FUSION="explain",
        )
        self.assertRegex(result.stderr, r"(?s)before.*count passes through.*after")

    def test_the_cpu_has_nowhere_to_spill_to(self):
        result = self.result(self.heat, 2, BRT_MEMORY_LIMIT="8M")
        self.assertEqual(result.returncode, 1)
        self.assertIn("BRT_MEMORY_LIMIT allows 8388608 bytes", result.stderr)

    def test_wrong_settings_are_errors(self):
        for name, value, words in (
            ("BRT_DEVICES", "cpu,", "it can only be all, or a list"),
            ("BRT_DEVICES", "gpu", "it can only be all, or a list"),
            ("BRT_DEVICES", "cpu:1", "in BRT_DEVICES is '1', but cpu has 1 device"),
            ("BRT_MEMORY_LIMIT", "lots", "it must be a number of bytes"),
            ("BRT_MEMORY_LIMIT", "-1G", "it must be a number of bytes"),
        ):
            result = self.result(self.heat, 1, **{name: value})
            self.assertEqual(result.returncode, 1)
            self.assertIn(words, result.stderr)
