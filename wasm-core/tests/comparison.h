#pragma once

#include <random>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace blindfetch {

enum class Fill { kRandom, kZero, kTop };

// Runs two sets of kernels on the same inputs, and notes where their bytes differ.
template <class Set, class Word>
class Comparison {
 public:
  using Words = std::vector<Word>;

  Comparison(const Set& reference, const Set& set, Fill fill, std::vector<std::string>& differences)
      : reference_(reference), set_(set), fill_(fill), differences_(differences) {}

  Words words(size_t n, u64 bound) {
    Words out(n, fill_ == Fill::kTop ? static_cast<Word>(bound - 1) : 0);
    if (fill_ == Fill::kRandom) {
      for (Word& word : out) word = static_cast<Word>(random_() % bound);
    }
    return out;
  }

  // `run` changes a copy of `start`.
  template <class Run>
  void check(const std::string& name, const Words& start, Run run) {
    Words expected = start;
    Words actual = start;
    run(reference_, expected.data());
    run(set_, actual.data());
    if (actual != expected) {
      differences_.push_back(name + ", fill " + std::to_string(static_cast<int>(fill_)));
    }
  }

 private:
  const Set& reference_;
  const Set& set_;
  Fill fill_;
  std::vector<std::string>& differences_;
  std::mt19937_64 random_{2048};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

}  // namespace blindfetch
