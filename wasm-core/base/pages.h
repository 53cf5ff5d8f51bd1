// Large zeroed allocations straight from the system, on huge pages where it has them.
#pragma once

#include <type_traits>

#include "base/bytes.h"

namespace blindfetch {

class Pages {
 public:
  Pages() = default;
  // Throws std::bad_alloc.
  explicit Pages(size_t bytes);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  void* data() const { return data_; }

 private:
  void* mapping_ = nullptr;
  size_t mapped_ = 0;
  void* data_ = nullptr;
};

template <class T>
class PageArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PageArray() = default;
  explicit PageArray(size_t size) : pages_(size * sizeof(T)), size_(size) {}

  size_t size() const { return size_; }
  T* data() const { return static_cast<T*>(pages_.data()); }
  std::span<T> span() const { return {data(), size_}; }
  std::span<u8> bytes() const { return {static_cast<u8*>(pages_.data()), size_ * sizeof(T)}; }
  T& operator[](size_t index) const {
    assert(index < size_);
    return data()[index];
  }

 private:
  Pages pages_;
  size_t size_ = 0;
};

}  // namespace blindfetch
