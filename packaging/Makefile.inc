pkgconfig_DATA = cadge.pc

cmakedir = $(libdir)/cmake/cadge
cmake_DATA = cadge-config.cmake cadge-config-version.cmake
