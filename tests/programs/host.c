/* Takes pairs of a plug-in and a function. Loads each where nothing else can see its MPI, calls the
 * function, and unloads all but the first. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    for (int at = 1; at + 1 < argc; at += 2) {
        void *plugin = dlopen(argv[at], RTLD_NOW | RTLD_LOCAL);
        int (*function)(void) = plugin ? (int (*)(void))dlsym(plugin, argv[at + 1]) : NULL;
        if (!function || function() != 0 || (at > 1 && dlclose(plugin) != 0))
            return 1;
    }
    return 0;
}
