whitecap_add_test(interpreter_test SOURCES checker_test.cpp half_test.cpp interpreter_test.cpp workers_test.cpp
                  LIBRARIES whitecap_checker)
whitecap_add_test(generator_test SOURCES generator_test.cpp LIBRARIES whitecap_checker)
