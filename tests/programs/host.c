/* Runs the main() of a plug-in, whose MPI is visible to nothing else. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*plugin_main)(int, char **) = plugin ? (int (*)(int, char **))dlsym(plugin, "main") : NULL;
    return plugin_main ? plugin_main(argc - 1, argv + 1) : 2;
}
