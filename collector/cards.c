#include "collector/cards.h"

#include <dlfcn.h>

/* From cuda.h, where CUresult and CUdevice are both int and success is 0. */
typedef int Initialise(unsigned flags);
typedef int GetCount(int *count);
typedef int GetDevice(int *device, int ordinal);
typedef int GetText(char *text, int size, int device);

Cards cards_visible(Arena *arena)
{
    Cards cards = {0};
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return cards;
    Initialise *initialise = (Initialise *)dlsym(driver, "cuInit");
    GetCount *get_count = (GetCount *)dlsym(driver, "cuDeviceGetCount");
    GetDevice *get_device = (GetDevice *)dlsym(driver, "cuDeviceGet");
    GetText *get_name = (GetText *)dlsym(driver, "cuDeviceGetName");
    GetText *get_bus_id = (GetText *)dlsym(driver, "cuDeviceGetPCIBusId");
    int count = 0;
    if (!initialise || !get_count || !get_device || !get_name || !get_bus_id || initialise(0) != 0 ||
        get_count(&count) != 0)
        return cards;

    cards.items = arena_array(arena, (size_t)count, sizeof *cards.items);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        DeviceInfo card = {.kind = BENCHGATE_CUDA};
        int device;
        if (get_device(&device, ordinal) == 0 && get_name(card.name, sizeof card.name, device) == 0 &&
            get_bus_id(card.pci_bus_id, sizeof card.pci_bus_id, device) == 0)
            cards.items[cards.count++] = card;
    }
    return cards;
}
