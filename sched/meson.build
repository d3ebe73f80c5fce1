core_sources += files('occupancy.c')
