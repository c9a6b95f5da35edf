# Options, and the compiler flags that every target shares.

option(SOFTDPA_TESTS "Build the tests and benchmarks" ON)
option(SOFTDPA_WERROR "Treat warnings as errors" ON)
set(SOFTDPA_SANITIZE "" CACHE STRING "Value for -fsanitize=, or empty")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32 CACHE STRING "Sources in one unit of a unity build")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Assertions stay in: they guard our own invariants, and none is on a hot path.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    -fno-semantic-interposition $<$<BOOL:${SOFTDPA_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC bug 105329: false alarms inside std::string
endif()

# A program that has its own copy of a layer must not lend it to the libraries that it loads.
if(NOT SOFTDPA_SANITIZE MATCHES fuzzer)  # clang's ASan is an archive, and must lend its malloc
  add_link_options(LINKER:--exclude-libs,ALL)
endif()

if(SOFTDPA_SANITIZE)
  # Optimising instrumented code takes longer than the tests gain, but for the hot paths.
  add_compile_options(-O0 -fsanitize=${SOFTDPA_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SOFTDPA_SANITIZE})
  if(SOFTDPA_SANITIZE STREQUAL "address,undefined")
    # These guard every use of a pointer, and take a quarter of the build. The hot paths, which
    # cast raw memory, turn them on again.
    set(SOFTDPA_POINTER_CHECKS null,alignment,vptr,pointer-overflow,object-size)
    add_compile_options(-fno-sanitize=${SOFTDPA_POINTER_CHECKS})
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Instrumentation confuses the first; the second objects to every standalone fence.
    add_compile_options(-Wno-maybe-uninitialized -Wno-tsan)
  endif()
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
