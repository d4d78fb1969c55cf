/* Tables of named columns, as results hold them. */
#pragma once

#include "base/job.h"

typedef struct {
    char *name;
    double *numbers;    /* one of these two is NULL */
    const char **texts; /* the strings are the table's own copies, or borrowed from a study */
} ml_column;

struct mirloom_table {
    char *name;
    size_t rows, capacity, column_count;
    ml_column *columns;
    GStringChunk *strings;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mirloom_table, mirloom_table_free)

/* An empty table. `header` lists the columns, with '$' before each text column: "module $kind $member weight". */
mirloom_table *ml_table_new(const char *name, const char *header);

/* Adds a row from a double or a string for each column. Strings are copied, and may be NULL. */
void ml_table_add_row(mirloom_table *table, ...);

/* Gives an empty table `rows` rows, for the caller to fill. */
bool ml_table_allocate(ml_job *job, mirloom_table *table, size_t rows);

/* Sorts the rows by their text columns, from the left. */
void ml_table_sort(mirloom_table *table);
