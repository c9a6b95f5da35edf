# What is linked into device programs, built by our own dpa-clang. In the prefix, the DOCA archives
# go to lib/, and the C library with its headers to lib/dpa/, where no host compiler looks.

set(sysroot ${SOFTDPA_PREFIX}/lib/dpa)
softdpa_stage(device_headers ${CMAKE_CURRENT_SOURCE_DIR}/include lib/dpa/include)
configure_file(dpa.ld ${sysroot}/dpa.ld COPYONLY)

# Soft floating point and 128-bit arithmetic.
find_program(RISCV_GCC NAMES riscv64-unknown-elf-gcc riscv64-elf-gcc REQUIRED)
execute_process(COMMAND ${RISCV_GCC} -march=rv64imac -mabi=lp64 -print-libgcc-file-name
                OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
configure_file(${libgcc} ${sysroot}/libgcc.a COPYONLY)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h *.def)
set(archives)

# add_device_archive(<path in the prefix> <value of ARCHIVE in services.S> [<C source>...])
function(add_device_archive path index)
  set(objects)
  foreach(source services.S ${ARGN})
    cmake_path(GET source STEM stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${index}/${stem}.o)
    # Stubs have no line information, so that a report goes on to the user's call.
    set(options -g0 -DARCHIVE=${index})
    if(source MATCHES "\\.c$")
      set(options -O2 -ffreestanding -Wall -Wextra $<$<BOOL:${SOFTDPA_WERROR}>:-Werror>
                  -ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=softdpa)
    endif()
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${index})
    add_custom_command(OUTPUT ${object} DEPENDS ${source} ${headers} dpacc device_headers public_headers
      COMMAND ${SOFTDPA_PREFIX}/tools/dpa-clang ${options} -c ${source} -o ${object}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND objects ${object})
  endforeach()
  set(archive ${SOFTDPA_PREFIX}/${path})
  add_custom_command(OUTPUT ${archive} DEPENDS ${objects} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
                     COMMAND ${SOFTDPA_PREFIX}/tools/dpa-ar rcs ${archive} ${objects})
  set(archives ${archives} ${archive} PARENT_SCOPE)
endfunction()

file(GLOB libc CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} libc/*.c)
add_device_archive(lib/libdoca_dpa_dev.a 0)
add_device_archive(lib/libdoca_dpa_dev_comm.a 1)
add_device_archive(lib/libdoca_dpa_dev_verbs.a 2)
add_device_archive(lib/libflexio_dev.a 4)
add_device_archive(lib/dpa/libc.a 3 ${libc})
file(GLOB_RECURSE pcc_headers ../include/*pcc_dev*.h ../samples/doca_pcc/*.h)
list(APPEND headers ${pcc_headers})
file(GLOB pcc CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} pcc/*.c)
add_device_archive(lib/libdoca_pcc_dev.a 20 ${pcc})
add_device_archive(lib/libdoca_pcc_np_dev.a 21 pcc/common.c)

# Built when dpacc can be used. DpaProgram.cmake rebuilds programs when one of its FILES changes.
add_custom_target(device_toolchain DEPENDS ${archives})
add_dependencies(device_toolchain dpacc device_headers public_headers)
set_property(TARGET device_toolchain PROPERTY FILES ${archives} ${sysroot}/dpa.ld)
add_dependencies(prefix device_toolchain)
