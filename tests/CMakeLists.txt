find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest is missing, so the tests are left out; tests/run.sh installs it")
  return()
endif()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources} example/full_scan.cpp fuzz/parsers.cpp)
target_link_libraries(unit_tests PRIVATE advice import inspection live GTest::gtest_main)
target_compile_definitions(unit_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE $<$<CONFIG:Release>:-Og>)
# In two halves, so that two cores share the work.
list(LENGTH unit_sources count)
math(EXPR half "${count} / 2 + 2")
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE ${half})
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)

# Apart from the others, so that ThreadSanitizer needs only the kernel built.
add_executable(thread_tests threads/read_ahead_test.cpp threads/stay_statistics_test.cpp)
target_link_libraries(thread_tests PRIVATE workload GTest::gtest_main)
add_test(NAME threads COMMAND thread_tests --gtest_brief=1)

if(TTLSIM_FUZZ)
  add_executable(fuzz_parsers fuzz/parsers.cpp)
  target_link_libraries(fuzz_parsers PRIVATE advice import inspection)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
  file(COPY fuzz/seeds/ DESTINATION ${PROJECT_BINARY_DIR}/corpus)
  # A file from `zstd --long=31` rightly reserves a window of 2 GiB, and touches only what it fills.
  add_test(NAME fuzz COMMAND fuzz_parsers -seed=1 -runs=20000 -verbosity=0 -malloc_limit_mb=2100
                             ${PROJECT_BINARY_DIR}/corpus)
endif()

function(add_python_test name file)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM module)
  add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m unittest ${module} WORKING_DIRECTORY ${folder})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500 ENVIRONMENT
                       "TTLSIM=$<TARGET_FILE:ttlsim>;PYTHONPATH=${PROJECT_SOURCE_DIR}/analysis;${ARGN}")
endfunction()

file(GLOB python_tests CONFIGURE_DEPENDS cli/test_*.py plot/test_*.py)
foreach(file ${python_tests})
  string(REGEX REPLACE ".*/(cli|plot)/test_(.*)\\.py" "\\1.\\2" name ${file})
  add_python_test(${name} ${file})
endforeach()

# Each page that shows commands is a test of its own, so that the pages run side by side.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page ${pages})
  cmake_path(GET page STEM stem)
  file(STRINGS ${page} shell_blocks REGEX "^```sh$")
  if(shell_blocks)
    add_python_test(docs.${stem} ${CMAKE_CURRENT_SOURCE_DIR}/cli/page_commands.py PAGE=${page})
  endif()
endforeach()

# Holding imports against known workloads takes many runs.
# So do the properties of releases that run no code which their neighbours do not.
set(heavy "*Import*:*/redis70:*/redis72:*/redis810:*/valkey80:*/valkey90:*/activeonly")
set_tests_properties(unit PROPERTIES ENVIRONMENT "GTEST_FILTER=-${heavy}")
add_test(NAME unit.heavy COMMAND unit_tests --gtest_brief=1 --gtest_filter=${heavy})

get_property(tests DIRECTORY PROPERTY TESTS)
foreach(name ${tests})
  # The sanitizers leave these out. They need a Release build's speed or its packaging, or run no C++ that others do not.
  if(name MATCHES "^plot|heavy|recordings|docs|help|packaging|tune_search|scaling|advice|key_memory|import_live|sampler")
    set_property(TEST ${name} APPEND PROPERTY LABELS release)
  endif()
  # `tests/run.sh --quick` leaves these out. In a full run they start first, so that no core idles at the end.
  if(name MATCHES "^plot|heavy|recordings|docs|help|packaging|tune_search|scaling|advice|arena|import|measure|studies")
    set_property(TEST ${name} APPEND PROPERTY LABELS slow)
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endforeach()
set_tests_properties(docs.questions cli.recordings cli.measure PROPERTIES COST 200)
set_tests_properties(docs.README docs.installing cli.packaging PROPERTIES RESOURCE_LOCK build_folder)
