# Only so that programs which are linked with it, such as perftest, can load.
softdpa_add_api(efa SOVERSION 1)
