/* A name finds the rows spelled like it, else those with its key, else those that a name table gives its symbol. */
#include "io/name_files.h"
#include "study/names.h"

enum { STRING_BLOCK = 1 << 16 };

typedef struct {
    const char *symbol; /* its key; NULL where genes share the name */
    ml_gene_name_kind kind;
} meaning;

struct ml_gene_index {
    GHashTable *by_name, *by_key, *by_symbol; /* rows */
    GHashTable *meanings;                     /* of keys */
    GStringChunk *strings;
    GRegex *date;
};

ml_gene_index *ml_gene_index_new(void)
{
    ml_gene_index *index = g_new(ml_gene_index, 1);
    *index = (ml_gene_index){
        ml_multimap_new(),
        ml_multimap_new(),
        ml_multimap_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        g_string_chunk_new(STRING_BLOCK),
        g_regex_new(
            "^(?:(?<day>\\d\\d?)[- ](?<month>MAR|SEP|DEC)T?(?:[- ]\\d{2,4})?|(?<month>MAR|SEP|DEC)-(?<day>\\d\\d?)|"
            "\\d{4}-(?<month>03|09|12)-(?<day>\\d\\d)(?: 00:00:00)?)$",
            G_REGEX_DUPNAMES | G_REGEX_RAW, 0, NULL)};
    return index;
}

void ml_gene_index_free(ml_gene_index *index)
{
    if (index) {
        g_hash_table_unref(index->by_name);
        g_hash_table_unref(index->by_key);
        g_hash_table_unref(index->by_symbol);
        g_hash_table_unref(index->meanings);
        g_string_chunk_free(index->strings);
        g_regex_unref(index->date);
        g_free(index);
    }
}

/* The symbol that Excel made this date of, or NULL. 1 and 2 March were each two genes, MARC and MARCH. */
static char *symbol_of_date(const ml_gene_index *index, const char *key)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!strpbrk(key, "- ") || !g_regex_match(index->date, key, 0, &match)) {
        return NULL;
    }
    g_autofree char *month = g_match_info_fetch_named(match, "month");
    g_autofree char *digits = g_match_info_fetch_named(match, "day");
    const int day = (int)g_ascii_strtoll(digits, NULL, 10);
    if (g_str_equal(month, "SEP") || g_str_equal(month, "09")) {
        return g_strdup_printf(day == 15 ? "SEP%d" : "SEPT%d", day);
    }
    if (g_str_equal(month, "MAR") || g_str_equal(month, "03")) {
        return day > 2 ? g_strdup_printf("MARCH%d", day) : NULL;
    }
    return day == 1 ? g_strdup("DEC1") : NULL;
}

/* What is left of a name without its case, R's marks, an id's version, and the renaming that Excel forced. */
static char *key_of(const ml_gene_index *index, const char *name)
{
    static const char *const RENAMED[][2] = {{"SEPTIN", "SEPT"}, {"MARCHF", "MARCH"}, {"MTARC", "MARC"}};
    g_autofree char *typed = ml_as_typed(name);
    char *key = g_ascii_strup(typed + (typed[0] == 'X' && g_ascii_isdigit(typed[1])), -1);
    const bool ensembl = g_str_has_prefix(key, "ENS") && strstr(key, "00");
    if (ensembl || (strchr("NX", key[0]) && key[0] && key[1] && strchr("MR", key[1]) && key[2] == '_')) {
        key[strcspn(key, ensembl ? "._" : ".")] = '\0';
    }
    char *symbol = symbol_of_date(index, g_strdelimit(key, ".", '-'));
    for (size_t n = 0; !symbol && n < G_N_ELEMENTS(RENAMED); n++) {
        if (g_str_has_prefix(key, RENAMED[n][0]) && g_ascii_isdigit(key[strlen(RENAMED[n][0])])) {
            symbol = g_strconcat(RENAMED[n][1], key + strlen(RENAMED[n][0]), NULL);
        }
    }
    g_free(symbol ? key : NULL);
    return symbol ? symbol : key;
}

static void learn(void *user, const char *symbol, const char *name, ml_gene_name_kind kind)
{
    ml_gene_index *index = user;
    g_autofree char *key = key_of(index, name);
    g_autofree char *symbol_key = key_of(index, symbol);
    const meaning learned = {g_string_chunk_insert_const(index->strings, symbol_key), kind};
    meaning *known = g_hash_table_lookup(index->meanings, key);
    if (!known) {
        g_hash_table_insert(index->meanings, g_string_chunk_insert(index->strings, key),
                            g_memdup2(&learned, sizeof learned));
    } else if (kind < known->kind) {
        *known = learned;
    } else if (kind == known->kind && known->symbol != learned.symbol) {
        known->symbol = NULL;
    }
}

bool ml_gene_index_read(ml_job *job, ml_gene_index *index, const char *path, const ml_species *species)
{
    return ml_gene_names_read(job, path, species, learn, index);
}

/* The key of the gene's current symbol, or NULL. An id may lead to a symbol that is itself outdated. */
static const char *symbol_of(const ml_gene_index *index, const char *key)
{
    const meaning *first = g_hash_table_lookup(index->meanings, key);
    const meaning *second = first && first->symbol ? g_hash_table_lookup(index->meanings, first->symbol) : NULL;
    return second && second->symbol ? second->symbol : first ? first->symbol : NULL;
}

void ml_gene_index_add(ml_gene_index *index, const char *name, size_t row)
{
    ml_multimap_add(index->by_name, name, row);
    g_auto(GStrv) parts = g_strsplit(name, "|", -1);
    const char *symbol = NULL;
    for (char **part = parts; *part; part++) {
        g_autofree char *key = key_of(index, *part);
        if (*key && !g_str_equal(key, "?")) {
            ml_multimap_add(index->by_key, key, row);
            symbol = symbol_of(index, key) ? symbol_of(index, key) : symbol; /* in SYMBOL|entrez the number is surer */
        }
    }
    if (symbol) {
        ml_multimap_add(index->by_symbol, symbol, row);
    }
}

ml_match ml_gene_index_find(const void *genes, const char *name, GArray *rows)
{
    const ml_gene_index *index = genes;
    const GArray *found = ml_multimap_get(index->by_name, name);
    ml_match match = ML_SAME_NAME;
    g_auto(GStrv) parts = found ? NULL : g_strsplit(name, "|", -1);
    for (char **part = parts; !found && part && *part; part++) {
        g_autofree char *key = key_of(index, *part);
        found = ml_multimap_get(index->by_key, key);
        match = found ? ML_OTHER_SPELLING : ML_BY_NAME_TABLE;
        found = found ? found : ml_multimap_get(index->by_key, symbol_of(index, key));
        found = found ? found : ml_multimap_get(index->by_symbol, symbol_of(index, key));
    }
    if (found) {
        g_array_append_vals(rows, found->data, found->len);
    }
    return found ? match : ML_UNMATCHED;
}
