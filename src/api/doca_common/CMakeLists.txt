softdpa_add_api(doca_common SOVERSION 3 LIBRARIES ibverbs)
softdpa_add_pkgconfig(doca-common LIBRARY doca_common DESCRIPTION "DOCA's errors, log, devices and events")
