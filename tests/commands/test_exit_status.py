"""A failure that the program never collected turns an exit status of 0 into 1."""

from workspace import BUILD, CXX, LINK, Workspace

SCENARIOS = r"""#include <stdio.h>
#include <stdlib.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

kernel void add(float a<>, float b<>, out float c<>) { c = a + b; }
reduce void sum(float a<>, reduce float total<>) { total += a; }

static brook::stream failed() {
    int wrong<4>;
    float result<4>;
    add(wrong, wrong, result);
    return result;
}

static void use(brook::stream given) {
    float total;
    sum(given, total);
}

static int statusOfChild(brook::stream given) {
    if (fork() == 0) {
        if (brook::lastError()) _exit(9);
        if (given.size()) use(given);
        exit(0);
    }
    int status;
    wait(&status);
    return WEXITSTATUS(status);
}

static std::string name;

static struct Last {
    ~Last() {
        if (name == "fails in a destructor") failed();
        if (name == "collected in a destructor") brook::lastError();
        printf("destructor");
    }
} last;

extern "C" int run(const char* given) {
    name = given;
    if (name == "nothing fails" || name == "fails in a destructor") return 0;
    if (name == "thrown") {
        brook::throwOnError();
        try { failed(); } catch (brook::RuntimeError&) {}
        return 0;
    }
    if (name == "in a thread") {
        std::thread([] { failed(); }).join();
        return brook::lastError();
    }
    if (name == "no shape") {
        float a<4>;
        brook::stream none;
        add(a, a, none);
        return !none.error();
    }
    const brook::stream first = failed();
    if (name == "own status") return 7;
    if (name == "exit") exit(0);
    if (name == "error") first.error();
    if (name == "errorLog") first.errorLog();
    if (name == "lastError") failed(), brook::lastError();
    if (name == "one of two") failed().error();
    if (name == "by another thread") std::thread([&] { use(first), brook::lastError(); }).join();
    if (name == "end of a chain") {
        float c<4>, d<4>;
        for (int turn = 0; turn < 100; turn++) add(first, failed(), c), add(c, d, d);
        d.error();
    }
    if (name == "child") return 10 + statusOfChild(brook::stream());
    if (name == "child uses the stream") return 10 + statusOfChild(first);
    return 0;
}
"""

STATUSES = {
    "nothing fails": 0,
    "ignored": 1,
    "exit": 1,
    "own status": 7,
    "error": 0,
    "errorLog": 0,
    "lastError": 0,
    "thrown": 0,
    "no shape": 0,
    "one of two": 1,
    "end of a chain": 0,
    "in a thread": 1,
    "by another thread": 0,
    "fails in a destructor": 1,
    "collected in a destructor": 0,
    "child": 10,
    "child uses the stream": 11,
}

HOST = """#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
extern "C" int run(const char*);
static void handler() { printf("handler"); }
int main(int, char** words) {
    atexit(handler);
#ifdef MODULE
    void* module = dlopen(MODULE, RTLD_NOW);
    const int status = ((int (*)(const char*))dlsym(module, "run"))(words[1]);
    dlclose(module);
    return status;
#else
    return run(words[1]);
#endif
}
"""


class ExitStatus(Workspace):
    def test_however_the_library_is_linked(self):
        self.write("scenarios.br", SCENARIOS)
        self.write("host.cpp", HOST)
        self.brcc("scenarios.br")
        self.command(CXX, "-c", "-fPIC", LINK[0], "scenarios.cpp")
        flags = self.command(
            "pkg-config",
            *("--static", "--libs", "brook"),
            PKG_CONFIG_PATH=f"{BUILD}/lib/pkgconfig",
        ).stdout.split()
        static = [
            "-l:libbrook.a" if flag == "-lbrook" else flag
            for flag in flags
            if flag != "-lbrook_algorithms"
        ]
        self.command(CXX, "host.cpp", '-DMODULE="./module.so"', "-o", "opens")
        for kind, link in (("shared", LINK), ("static", static)):
            self.command(CXX, "host.cpp", "scenarios.o", *link, "-o", "links")
            self.command(CXX, "-shared", "scenarios.o", *link, "-o", "module.so")
            for program in ("./links", "./opens"):
                for name, status in STATUSES.items():
                    with self.subTest(kind=kind, program=program, scenario=name):
                        self.expect(program, name, status)
        self.command("./links", "lastError", BRT_RUNTIME="none")
        self.command("./links", "error", BRT_RUNTIME="none")
        self.command("./links", "ignored", status=1, BRT_RUNTIME="none")

    def expect(self, program, name, status):
        result = self.command(program, name, status=status, BRT_RUNTIME="cpu")
        self.assertIn("handler", result.stdout)
        self.assertIn("destructor", result.stdout)
