// rng_words ENGINE: writes raw words to standard output until it is closed.
#include <cstdio>

#include "tests/rng/words.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (whitecap::test::WordSource source(argv[1]);;) {
    const auto& words = source.next();
    if (std::fwrite(words.data(), sizeof words[0], words.size(), stdout) != words.size()) return 0;
  }
}
