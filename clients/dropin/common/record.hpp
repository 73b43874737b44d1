// The file through which every process under `whitecap run --report` tells the launcher what it did.
#pragma once

#include <cstdint>

namespace whitecap::dropin {

/// Holds the file's path.
constexpr const char* report_variable = "WHITECAP_REPORT_FILE";

/// A process appends one for each line that it has to report, and counts in the mapped file, so a crash loses nothing.
struct Record {
  enum Kind : char {
    started,    ///< A process loaded the drop-ins.
    loaded,     ///< A file of a vendor's that a process had loaded when it exited in an orderly way.
    opened,     ///< A file of a vendor's that a drop-in loaded, and not the program.
    called,     ///< A library that the program called.
    served,     ///< A transform or an engine that Whitecap ran.
    forwarded,  ///< A reason to call the vendor's library,
    vendor,     ///< and that library's path.
    failed,     ///< A call that neither served.
  };

  std::uint64_t count;
  Kind kind;
  char text[503];
};
static_assert(4096 % sizeof(Record) == 0, "no record lies across two pages");

}  // namespace whitecap::dropin
