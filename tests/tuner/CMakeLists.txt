# Tuning and wisdom. Where a verdict matters the times are scripted, so no test depends on the machine's speed.
whitecap_add_test(
  tuner_test
  SOURCES pipelines_test.cpp tuner_test.cpp wisdom_test.cpp ../library/support.cpp
  LIBRARIES whitecap_library whitecap_reference)
