#include <brook/CPUThread.h>

#include <utility>

namespace brook {

ThreadLock::ThreadLock() { pthread_mutex_init(&mutex_, nullptr); }
ThreadLock::~ThreadLock() { pthread_mutex_destroy(&mutex_); }

void ThreadLock::lock() { pthread_mutex_lock(&mutex_); }
bool ThreadLock::tryLock() { return pthread_mutex_trylock(&mutex_) == 0; }
void ThreadLock::unlock() { pthread_mutex_unlock(&mutex_); }

bool ThreadLock::isLocked() {
    if (!tryLock()) return true;
    unlock();
    return false;
}

bool CondVar::init(unsigned threadCount) {
    destroy();
    isReady_ = pthread_barrier_init(&barrier_, nullptr, threadCount) == 0;
    return isReady_;
}

bool CondVar::destroy() {
    return !std::exchange(isReady_, false) || pthread_barrier_destroy(&barrier_) == 0;
}

void CondVar::syncThreads() {
    if (isReady_) pthread_barrier_wait(&barrier_);
}

bool CPUThread::create(threadFunc function, void* data) {
    data_ = data;
    isJoinable_ = pthread_create(&thread_, nullptr, function, data) == 0;
    return isJoinable_;
}

bool CPUThread::join() {
    return !std::exchange(isJoinable_, false) || pthread_join(thread_, nullptr) == 0;
}

unsigned CPUThread::getID() const { return isJoinable_ ? static_cast<unsigned>(thread_) : 0; }

} // namespace brook
