// Brook+'s threads, locks and barriers for host code. The include guard is Brook+'s own, because
// some programs carry a copy of Brook+'s header, and only one of the two may take effect.
#ifndef _CPU_THREAD_H_
#define _CPU_THREAD_H_

#include "core/api.h"

#include <pthread.h>

namespace brook {

/// A mutex.
class BROOK_API ThreadLock {
public:
    ThreadLock();
    ~ThreadLock();

    void lock();
    /// Gives whether it took the lock.
    bool tryLock();
    void unlock();
    bool isLocked();

private:
    pthread_mutex_t mutex_;
};

/// Despite its name, a barrier.
class BROOK_API CondVar {
public:
    CondVar() : isReady_(false) {}
    ~CondVar() { destroy(); }

    /// These give whether they succeeded.
    bool init(unsigned threadCount);
    bool destroy();
    /// Waits until that many threads have called it.
    void syncThreads();

private:
    pthread_barrier_t barrier_;
    bool isReady_;
};

typedef void* (*threadFunc)(void*);

class BROOK_API CPUThread {
public:
    CPUThread() : thread_(), data_(0), isJoinable_(false) {}

    /// Starts a thread that calls `function(data)`. These give whether they succeeded.
    bool create(threadFunc function, void* data);
    bool join();

    void* getData() const { return data_; }
    /// 0 unless there is a thread to join.
    unsigned getID() const;

private:
    pthread_t thread_;
    void* data_;
    bool isJoinable_;
};

// brook.h makes these global.
namespace detail {
namespace brookplus_names {
using brook::CondVar;
using brook::CPUThread;
using brook::threadFunc;
using brook::ThreadLock;
} // namespace brookplus_names
} // namespace detail

} // namespace brook

#endif
