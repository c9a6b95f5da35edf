find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
softdpa_add_layer(signing USES base isa LIBRARIES OpenSSL::Crypto)

# libsoftdpa.so loads this when it must check a signature.
add_library(verifier MODULE $<TARGET_OBJECTS:softdpa_signing>)
target_link_libraries(verifier PRIVATE softdpa_base OpenSSL::Crypto)
set_target_properties(verifier PROPERTIES PREFIX "" LINKER_LANGUAGE CXX)
softdpa_list_exports(verifier)
softdpa_place_in_prefix(verifier lib/softdpa)
