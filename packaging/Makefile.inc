pkgconfig_DATA = cadge.pc
