/* A host that knows nothing of cadge: runs a plug-in's main, closes it, and checks that it is
 * still mapped, as its workers need. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static int fail(const char *why)
{
    fprintf(stderr, "loader: %s\n", why);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return fail("give the path of one plug-in");
    void *plugin = dlopen(argv[1], RTLD_NOW);
    if (!plugin)
        return fail(dlerror());
    int (*plugin_main)(int argc, char **argv) = dlsym(plugin, "main");
    if (!plugin_main)
        return fail(dlerror());

    int status = plugin_main(argc - 1, argv + 1);
    dlclose(plugin);
    if (!dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD))
        return fail("dlclose unmapped the plug-in");
    return status;
}
