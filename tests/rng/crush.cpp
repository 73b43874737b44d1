// rng_crush ENGINE small|crush|big: runs one of TestU01's batteries, which prints its own report.
#include "tests/rng/words.hpp"

extern "C" {
#include <TestU01.h>
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  static whitecap::test::WordSource source(argv[1]);
  const std::map<std::string, void (*)(unif01_Gen*)> batteries{
      {"small", bbattery_SmallCrush}, {"crush", bbattery_Crush}, {"big", bbattery_BigCrush}};
  batteries.at(argv[2])(unif01_CreateExternGenBits(argv[1], [] {
    static const auto& words = source.next();
    static std::size_t used = 0;
    if (used == words.size()) {
      source.next();
      used = 0;
    }
    return words[used++];
  }));
}
