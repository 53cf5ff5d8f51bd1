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
  struct GiveBack {
    void operator()(T* object) const {
      const std::lock_guard lock(owner->mutex_);
      owner->idle_.emplace_back(object);
    }

    Recycler* owner;
  };
  using Lease = std::unique_ptr<T, GiveBack>;

  // A kept T, or one made from `arguments`.
  template <class... Arguments>
  Lease lease(const Arguments&... arguments) {
    std::unique_ptr<T> object = take();
    if (!object) object = std::make_unique<T>(arguments...);
    return Lease(object.release(), GiveBack{this});
  }

  template <class Use, class... Arguments>
  auto with(Use use, const Arguments&... arguments) {
    return use(*lease(arguments...));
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
