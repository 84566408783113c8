/* Runs the fuzz target once on each file named, so that a build without libFuzzer can test it. */
#include <stdio.h>

#include "lib/sys/file.h"
#include "tests/fuzz/target.h"

int main(int argc, char **argv)
{
    Arena *arena = arena_new();
    int replayed = 0;
    for (int i = 1; i < argc; i++) {
        Bytes input;
        Error error;
        if (!file_read(arena, argv[i], &input, &error)) {
            fprintf(stderr, "%s\n", error.message);
            break;
        }
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        replayed++;
    }
    arena_free(arena);
    printf("replayed %d inputs\n", replayed);
    return replayed > 0 && replayed == argc - 1 ? 0 : 1;
}
