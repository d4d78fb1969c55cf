#include "base/multimap.h"

GHashTable *ml_multimap_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

void ml_multimap_add(GHashTable *map, const char *key, size_t number)
{
    GArray *numbers = g_hash_table_lookup(map, key);
    if (!numbers) {
        numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        g_hash_table_insert(map, g_strdup(key), numbers);
    }
    const uint32_t narrow = (uint32_t)number;
    if (!numbers->len || ml_number_at(numbers, numbers->len - 1) != narrow) {
        g_array_append_val(numbers, narrow);
    }
}

const GArray *ml_multimap_get(GHashTable *map, const char *key)
{
    return key ? g_hash_table_lookup(map, key) : NULL;
}
