softdpa_add_api(doca_argp SOVERSION 3)
softdpa_add_pkgconfig(doca-argp LIBRARY doca_argp REQUIRES doca-common
                      DESCRIPTION "DOCA's command-line parser")
