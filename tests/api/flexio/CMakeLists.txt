# The flags are those of public Flex IO programs.
file(GLOB device_sources CONFIGURE_DEPENDS device/*.c)
foreach(level O0 O3)
  softdpa_add_dpa_program(flexio_test_${level} APP_NAME flex_${level} SOURCES ${device_sources}
    OPTIONS -${level} -Wpedantic -Wdouble-promotion -ffreestanding -nostdlib -mabi=lp64 -mno-relax
            -mcmodel=medany -DE_MODE_LE -I${PROJECT_SOURCE_DIR}/include)
endforeach()
softdpa_add_test(flexio NEEDS_PREFIX
                 LIBRARIES softdpa_core flexio mlx5 ibverbs flexio_test_O0 flexio_test_O3)
# The samples set up rings and rules for us. They are C, which clang-tidy must not judge as C++.
target_include_directories(flexio_test SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/samples)
