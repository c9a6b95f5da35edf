find_package(yaml-cpp REQUIRED)
softdpa_add_tool(dpacc LIBRARIES softdpa_isa PkgConfig::ELFUTILS yaml-cpp)
add_executable(softdpa::dpacc ALIAS dpacc)

# One program, which goes by the name that it was called with.
file(MAKE_DIRECTORY ${SOFTDPA_PREFIX}/tools)
foreach(name dpa-app-attributes2blob dpacc-extract dpa-ar dpa-clang dpa-nm dpa-objdump dpa-size)
  file(CREATE_LINK dpacc ${SOFTDPA_PREFIX}/tools/${name} SYMBOLIC)
endforeach()
