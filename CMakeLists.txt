cmake_minimum_required(VERSION 3.25)
project(ttlsim VERSION 1.2.0 DESCRIPTION "Discrete-event simulator of key expiration" LANGUAGES CXX)

option(TTLSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TTLSIM_FUZZ "Build the libFuzzer target (needs Clang)" OFF)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Each folder is compiled as one unit, which parses the large library headers once.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
cmake_host_system_information(RESULT memory_mib QUERY TOTAL_PHYSICAL_MEMORY)
if(EXISTS /sys/fs/cgroup/memory.max)
  file(STRINGS /sys/fs/cgroup/memory.max container_bytes REGEX "^[0-9]+$")
endif()
if(CMAKE_BUILD_TYPE STREQUAL Release AND memory_mib GREATER 6000 AND NOT container_bytes LESS 6e9)
  set(merge_by_default ON)
endif()
option(TTLSIM_MERGE_FOLDERS "Compile all folders as two units: a quicker first build, in 5 GB, but slower rebuilds" ${merge_by_default})
# Otherwise make would start a folder only once those that it uses are done.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

# Fused multiply-adds would make results depend on the processor.
add_compile_options(-pipe -ffp-contract=off)
# GCC packs pairs of words through the stack, where the wide load then waits for both stores.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
if(TTLSIM_MERGE_FOLDERS AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # This is the build that a new user waits for. So GCC collects its garbage less often, and leaves the warnings and the
  # checks of format strings to the other builds and the linters.
  add_compile_options(--param=ggc-min-expand=400 -w -DFMT_CONSTEVAL=)
else()
  add_compile_options(-Wall -Wextra -Wpedantic)
  # GCC 12 warns wrongly about joining strings (its bug 105329), about optionals, and about scoped enumerators.
  add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wshadow=local>")
endif()
# Clang warns about a deprecated call inside libstdc++ 12.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:-Wshadow;-Wno-deprecated-declarations>")
if(TTLSIM_SANITIZE OR TTLSIM_FUZZ)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(TTLSIM_FUZZ)
  # The tests share this build, and tracing every comparison would make them several times as slow.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)
endif()

add_subdirectory(sim)
include(sim/packaging.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
