#include "host/c_library_names.h"

#include <llvm/ADT/StringExtras.h>

namespace brook::host {
namespace {

// <math.h>. Each also has forms with the suffixes f and l.
constexpr llvm::StringLiteral mathNames =
    "acos acosh asin asinh atan atan2 atanh canonicalize cbrt ceil copysign cos cosh daddl ddivl "
    "dfmal dmull drem dsqrtl dsubl erf erfc exp exp10 exp2 expm1 fabs fadd fdim fdiv ffma finite "
    "floor fma fmax fmaximum fmaximum_mag fmaximum_mag_num fmaximum_num fmaxmag fmin fminimum "
    "fminimum_mag fminimum_mag_num fminimum_num fminmag fmod fmul frexp fromfp fromfpx fsqrt fsub "
    "gamma getpayload hypot ilogb isinf isnan j0 j1 jn ldexp lgamma llogb llrint llround log "
    "log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nextdown nexttoward nextup "
    "pow remainder remquo rint round roundeven scalb scalbln scalbn setpayload setpayloadsig "
    "significand sin sincos sinh sqrt tan tanh tgamma totalorder totalordermag trunc ufromfp "
    "ufromfpx y0 y1 yn ";

// <ctype.h>, <signal.h>, <stdio.h>, <stdlib.h>, <string.h>, <time.h> and <unistd.h>, and the names
// in other headers that a kernel might well have.
constexpr llvm::StringLiteral otherNames =
    "a64l abort abs accept access acct alarm aligned_alloc alloca arc4random asctime asprintf "
    "atexit atof atoi atol atoll basename bcmp bcopy bind brk bsearch bzero cabs calloc carg cexp "
    "chdir chown chroot cimag clearenv clearerr clock clog clone close closefrom confstr conj "
    "connect cpow creal crypt csqrt ctermid ctime cuserid daemon daylight difftime div dprintf "
    "drand48 dup dup2 dup3 dysize eaccess ecvt endusershell erand48 error euidaccess execl execle "
    "execlp execv execve execveat execvp execvpe exit faccessat fchdir fchown fchownat fclose "
    "fcloseall fcvt fdatasync fdopen feof ferror fexecve fflush ffs ffsl ffsll fgetc fgetpos "
    "fgets fileno flockfile fmemopen fopen fopencookie fork fpathconf fprintf fputc fputs fread "
    "free freopen fscanf fseek fseeko fsetpos fsync ftell ftello ftruncate ftrylockfile "
    "funlockfile fwrite gcvt getc getchar getcwd getdate getdelim getdomainname getdtablesize "
    "getegid getentropy getenv geteuid getgid getgroups gethostid gethostname getline getloadavg "
    "getlogin getopt getpagesize getpass getpgid getpgrp getpid getppid getpt getresgid getresuid "
    "getsid getsubopt gettid getuid getusershell getw getwd glob gmtime grantpt gsignal index "
    "initstate isalnum isalpha isascii isatty isblank iscntrl isctype isdigit isgraph islower "
    "isprint ispunct isspace isupper isxdigit jrand48 kill killpg l64a labs lchown lcong48 ldiv "
    "link linkat listen llabs lldiv localtime lockf lrand48 lseek malloc mblen mbstowcs mbtowc "
    "memccpy memchr memcmp memcpy memfrob memmem memmove mempcpy memrchr memset mkdtemp mkostemp "
    "mkostemps mkstemp mkstemps mktemp mktime mrand48 nanosleep nice nrand48 open pathconf pause "
    "pclose perror pipe pipe2 poll popen pread printf profil pselect psiginfo psignal ptsname "
    "putc putchar putenv puts putw pwrite qecvt qfcvt qgcvt qsort raise rand random rawmemchr "
    "read readlink readlinkat realloc reallocarray realpath recv remove rename renameat renameat2 "
    "revoke rewind rindex rmdir rpmatch sbrk scanf seed48 select send setbuf setbuffer "
    "setdomainname setegid setenv seteuid setgid sethostid sethostname setlinebuf setlogin "
    "setpgid setpgrp setregid setresgid setresuid setreuid setsid setstate setuid setusershell "
    "setvbuf shutdown sigaction sigaddset sigaltstack sigandset sigblock sigdelset sigemptyset "
    "sigfillset siggetmask sighold sigignore siginterrupt sigisemptyset sigismember signal "
    "signgam sigorset sigpause sigpending sigprocmask sigqueue sigrelse sigreturn sigset "
    "sigsetmask sigstack sigsuspend sigtimedwait sigwait sigwaitinfo sleep snprintf socket splice "
    "sprintf srand srand48 srandom sscanf ssignal stat stderr stdin stdout stpcpy stpncpy "
    "strcasecmp strcasestr strcat strchr strchrnul strcmp strcoll strcpy strcspn strdup strerror "
    "strfromd strfromf strfromf128 strfromf32 strfromf32x strfromf64x strfroml strfry strftime "
    "strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strptime strrchr strsep "
    "strsignal strspn strstr strtod strtof strtof128 strtof32 strtof32x strtof64x strtok strtol "
    "strtold strtoll strtoq strtoul strtoull strtouq strverscmp strxfrm swab symlink symlinkat "
    "sync syncfs syscall sysconf system tcgetpgrp tcsetpgrp tee tempnam tgkill time timegm "
    "timelocal times timezone tmpfile tmpnam toascii tolower toupper truncate ttyname ttyslot "
    "tzset ualarm ungetc unlink unlinkat unlockpt unsetenv usleep valloc vasprintf vdprintf vfork "
    "vfprintf vfscanf vhangup vprintf vscanf vsnprintf vsprintf vsscanf wait warn wcstombs wctomb "
    "write ";

bool isListed(llvm::StringRef list, llvm::StringRef name) {
    return llvm::is_contained(llvm::split(list.rtrim(), ' '), name);
}

} // namespace

bool isInCLibrary(std::string_view name) {
    const bool hasSuffix = name.ends_with('f') || name.ends_with('l');
    return isListed(otherNames, name) || isListed(mathNames, name) ||
           (hasSuffix && isListed(mathNames, name.substr(0, name.size() - 1)));
}

} // namespace brook::host
