#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/bytes.h"

namespace blindfetch {

// Spreads loops over threads. The caller is one of them, so a pool of one starts none. Several
// threads may run loops on one pool at once.
class ThreadPool {
 public:
  explicit ThreadPool(size_t threads);
  ~ThreadPool();

  size_t threads() const { return helpers_.size() + 1; }

  // Runs body(i) for each i < count and returns when all have ended. Passes on the first exception.
  void for_each(size_t count, const std::function<void(size_t)>& body);

 private:
  struct Loop;
  void help();
  void work_on(Loop& loop);

  std::mutex mutex_;
  std::condition_variable loop_added_;
  std::condition_variable helper_left_;
  std::vector<Loop*> loops_;
  bool stopping_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace blindfetch
