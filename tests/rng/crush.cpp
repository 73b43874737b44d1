// rng_crush ENGINE small|crush|big [TEST...]: runs one of TestU01's batteries, or only its numbered tests.
#if __has_include(<TestU01.h>)  // It is optional, and the linter reads this file either way.

#include "tests/rng/words.hpp"

extern "C" {
#include <TestU01.h>
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  static whitecap::test::WordSource source(argv[1]);
  const std::map<std::string, void (*)(unif01_Gen*, int*)> batteries{
      {"small", bbattery_RepeatSmallCrush}, {"crush", bbattery_RepeatCrush}, {"big", bbattery_RepeatBigCrush}};
  std::vector<int> repeats(201, argc == 3 ? 1 : 0);
  for (int i = 3; i < argc; ++i) repeats.at(std::stoul(argv[i])) = 1;
  const auto next_word = [] {
    static const auto& words = source.next();
    static std::size_t used = 0;
    if (used == words.size()) {
      source.next();
      used = 0;
    }
    return words[used++];
  };
  batteries.at(argv[2])(unif01_CreateExternGenBits(argv[1], next_word), repeats.data());
}

#endif
