#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace blindfetch {

// Keeps working memory between answers, since fresh pages cost a fault each. It holds as many
// objects as were ever in use at once.
template <class T>
class Recycler {
 public:
  // Runs `use` on a kept T, or on one made from `arguments`.
  template <class Use, class... Arguments>
  auto with(Use use, const Arguments&... arguments) {
    std::unique_ptr<T> object = take();
    if (!object) object = std::make_unique<T>(arguments...);
    auto result = use(*object);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(object));
    return result;
  }

 private:
  std::unique_ptr<T> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<T> object = std::move(idle_.back());
    idle_.pop_back();
    return object;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace blindfetch
