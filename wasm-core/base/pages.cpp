#include "base/pages.h"

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

namespace blindfetch {

#ifdef __EMSCRIPTEN__

Pages::Pages(size_t bytes) : mapping_(std::calloc(bytes + 1, 1)), mapped_(bytes), data_(mapping_) {
  if (mapping_ == nullptr) std::abort();
}

Pages::~Pages() { std::free(mapping_); }

#else

Pages::Pages(size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes == 0) return;
  const bool huge = bytes >= kHugePage;
  mapped_ = bytes + (huge ? kHugePage : 0);
  mapping_ = mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  data_ = mapping_;
  if (!huge) return;
  size_t space = mapped_;
  std::align(kHugePage, bytes, data_, space);
#ifdef MADV_HUGEPAGE
  madvise(data_, bytes, MADV_HUGEPAGE);  // Advice only: small pages work too.
#endif
}

Pages::~Pages() {
  if (mapping_ != nullptr) munmap(mapping_, mapped_);
}

#endif

Pages::Pages(Pages&& other) noexcept { *this = std::move(other); }

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(mapping_, other.mapping_);
  std::swap(mapped_, other.mapped_);
  std::swap(data_, other.data_);
  return *this;
}

}  // namespace blindfetch
