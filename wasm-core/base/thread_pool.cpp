#include "base/thread_pool.h"

#include <atomic>
#include <exception>

namespace blindfetch {

struct ThreadPool::Loop {
  const std::function<void(size_t)>& body;
  size_t count;
  std::atomic<size_t> next{0};
  // Both are guarded by the pool's mutex.
  size_t helpers = 0;
  std::exception_ptr failure = nullptr;
};

ThreadPool::ThreadPool(size_t threads) {
  for (size_t i = 1; i < threads; ++i) helpers_.emplace_back([this] { help(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  loop_added_.notify_all();
  for (auto& helper : helpers_) helper.join();
}

void ThreadPool::for_each(size_t count, const std::function<void(size_t)>& body) {
  if (helpers_.empty() || count <= 1) {
    for (size_t i = 0; i < count; ++i) body(i);
    return;
  }
  Loop loop{body, count};
  {
    const std::lock_guard lock(mutex_);
    loops_.push_back(&loop);
  }
  loop_added_.notify_all();
  work_on(loop);

  std::unique_lock lock(mutex_);
  std::erase(loops_, &loop);
  helper_left_.wait(lock, [&] { return loop.helpers == 0; });
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::work_on(Loop& loop) {
  try {
    for (size_t i = loop.next++; i < loop.count; i = loop.next++) loop.body(i);
  } catch (...) {
    loop.next = loop.count;
    const std::lock_guard lock(mutex_);
    if (!loop.failure) loop.failure = std::current_exception();
  }
}

void ThreadPool::help() {
  std::unique_lock lock(mutex_);
  while (true) {
    loop_added_.wait(lock, [&] { return stopping_ || !loops_.empty(); });
    if (stopping_) return;
    Loop* loop = loops_.front();
    ++loop->helpers;
    lock.unlock();
    work_on(*loop);
    lock.lock();
    std::erase(loops_, loop);
    if (--loop->helpers == 0) helper_left_.notify_all();
  }
}

}  // namespace blindfetch
