"""Ranks on separate hosts, which are network namespaces joined by a bridge."""

import os
import shutil
import subprocess

import test_ranks
from test_ranks import BRRUN, OPEN_MPI

NETWORK = "10.213.77"

# The launcher calls it as it would call ssh. Each host has its own name, and no memory in common.
REMOTE_SHELL = """#!/bin/sh
host=$1
shift
exec ip netns exec "$PREFIX${host##*.}" unshare --uts --ipc sh -c "hostname host${host##*.}; $*"
"""


class Hosts(test_ranks.WithHeat):
    def ip(self, *words):
        subprocess.run(["ip", *words], check=True, capture_output=True)

    def add_namespace(self, number):
        name = f"{self.prefix}{number}"
        self.ip("netns", "add", name)
        self.addCleanup(self.ip, "netns", "delete", name)
        self.ip("-n", name, "link", "set", "lo", "up")
        return name

    def setUp(self):
        super().setUp()
        if not (shutil.which("ip") and shutil.which(OPEN_MPI)):
            self.skipTest("it needs iproute2 and Open MPI")
        self.prefix = f"brook{os.getpid()}-"
        try:
            head = self.add_namespace(1)
        except subprocess.CalledProcessError:
            self.skipTest("this user cannot make network namespaces")
        self.ip("-n", head, "link", "add", "switch", "up", "type", "bridge")
        self.ip("-n", head, "address", "add", f"{NETWORK}.1/24", "dev", "switch")
        for number in 2, 3, 4:
            host, port = self.add_namespace(number), f"port{number}"
            self.ip(
                "-n",
                head,
                "link",
                "add",
                port,
                "type",
                "veth",
                "peer",
                "wire",
                "netns",
                host,
            )
            self.ip("-n", head, "link", "set", port, "master", "switch", "up")
            self.ip(
                "-n", host, "address", "add", f"{NETWORK}.{number}/24", "dev", "wire"
            )
            self.ip("-n", host, "link", "set", "wire", "up")
        self.write("shell", REMOTE_SHELL.replace("$PREFIX", self.prefix))
        (self.folder / "shell").chmod(0o755)
        hosts = ",".join(f"{NETWORK}.{number}" for number in (2, 3, 4))
        self.mpirun = ["ip", "netns", "exec", head, OPEN_MPI, "-n", 3, "--host", hosts]
        self.mpirun += [
            "--bind-to",
            "none",
            "--mca",
            "btl",
            "tcp,self",
            "--mca",
            "pml",
            "ob1",
        ]
        self.mpirun += [
            "--mca",
            "plm_rsh_agent",
            self.folder / "shell",
            BRRUN,
            self.heat,
        ]

    def test_the_bits_are_those_of_one_device(self):
        result = self.result(*self.mpirun, 20, BRT_FUSION="explain")
        self.assertEqual(
            (result.stdout, result.returncode), (self.alone(20), 0), result.stderr
        )
        self.assertIn("in 3 slabs", result.stderr)

    def test_a_rank_that_dies_ends_the_job(self):
        self.expect_end_after_killing(self.start(*self.mpirun, -1), 1)
