#include "io/tsv.h"

#include "base/numbers.h"

enum { CELLS_IN_A_PIECE = 1 << 15 };

typedef void row_formatter(const void *source, size_t row, GString *text);

/* Makes room without the call and the terminator that GString's own functions spend on each append. */
static char *reserve(GString *text, size_t size)
{
    if (text->len + size >= text->allocated_len) {
        const size_t length = text->len;
        g_string_set_size(text, length + size)->len = length;
    }
    return text->str + text->len;
}

static void put_number(GString *text, double value, char after)
{
    char *end = ml_number_format(reserve(text, ML_NUMBER_LENGTH + 1), value);
    *end = after;
    text->len = (size_t)(end + 1 - text->str);
}

static void put_text(GString *text, const char *cell, char after)
{
    cell = cell ? cell : "NA";
    const size_t length = strlen(cell);
    const bool quoted = memchr(cell, '"', length) != NULL;
    char *end = reserve(text, 2 * length + 3);
    if (quoted) {
        *end++ = '"';
        for (; *cell; cell++) {
            *end = '"';
            end += *cell == '"';
            *end++ = *cell;
        }
        *end++ = '"';
    } else {
        end = (char *)memcpy(end, cell, length + 1) + length;
    }
    *end = after;
    text->len = (size_t)(end + 1 - text->str);
}

static bool write_rows(ml_job *job, ml_folder *folder, const char *name, const GString *header, size_t rows,
                       size_t cells, row_formatter *format, const void *source)
{
    const size_t piece = MAX(1, CELLS_IN_A_PIECE * rows / MAX(cells, 1));
    ml_file file = ml_file_open(folder, name);
    ml_file_write(&file, header->str, header->len);
    ml_job_stage(job, "Writing", rows);
#pragma omp parallel num_threads(rows > piece ? job->threads : 1)
    {
        g_autoptr(GString) text = g_string_new("");
#pragma omp for ordered schedule(dynamic)
        for (size_t first = 0; first < rows; first += piece) {
            text->len = 0;
            for (size_t row = first, last = ml_job_advance(job, piece) ? MIN(first + piece, rows) : 0; row < last;
                 row++) {
                format(source, row, text);
            }
#pragma omp ordered
            ml_file_write(&file, text->str, text->len);
        }
    }
    return ml_file_close(job, &file);
}

static void format_table_row(const void *source, size_t row, GString *text)
{
    const mirloom_table *table = source;
    for (size_t c = 0; c < table->column_count; c++) {
        const char after = c + 1 < table->column_count ? '\t' : '\n';
        if (table->columns[c].texts) {
            put_text(text, table->columns[c].texts[row], after);
        } else {
            put_number(text, table->columns[c].numbers[row], after);
        }
    }
}

bool ml_write_table(ml_job *job, ml_folder *folder, const char *subfolder, const mirloom_table *table)
{
    g_autofree char *name = g_strconcat(subfolder, table->name, ".tsv", NULL);
    g_autoptr(GString) header = g_string_new("");
    for (size_t c = 0; c < table->column_count; c++) {
        put_text(header, table->columns[c].name, c + 1 < table->column_count ? '\t' : '\n');
    }
    return write_rows(job, folder, name, header, table->rows, table->rows * table->column_count, format_table_row,
                      table);
}

typedef struct {
    const ml_matrix *dense;
    const ml_sparse *sparse;
    const char *const *row_names, *const *column_names;
} named_matrix;

static void format_matrix_row(const void *source, size_t row, GString *text)
{
    const named_matrix *matrix = source;
    put_text(text, matrix->row_names[row], '\t');
    for (size_t column = 0; column < matrix->dense->columns; column++) {
        put_number(text, ml_row(matrix->dense, row)[column], column + 1 < matrix->dense->columns ? '\t' : '\n');
    }
}

bool ml_write_matrix(ml_job *job, ml_folder *folder, const char *name, const ml_matrix *matrix,
                     const char *const *row_names, const char *const *column_names)
{
    g_autoptr(GString) header = g_string_new("id\t");
    for (size_t column = 0; column < matrix->columns; column++) {
        put_text(header, column_names[column], column + 1 < matrix->columns ? '\t' : '\n');
    }
    return write_rows(job, folder, name, header, matrix->rows, matrix->rows * matrix->columns, format_matrix_row,
                      &(named_matrix){matrix, NULL, row_names, column_names});
}

static void format_pairs(const void *source, size_t row, GString *text)
{
    const named_matrix *matrix = source;
    const ml_sparse *pairs = matrix->sparse;
    for (size_t at = pairs->starts[row]; at < pairs->starts[row + 1]; at++) {
        if (matrix->row_names == matrix->column_names && pairs->indices[at] > row) {
            break;
        }
        put_text(text, matrix->column_names[pairs->indices[at]], '\t');
        put_text(text, matrix->row_names[row], pairs->values ? '\t' : '\n');
        if (pairs->values) {
            put_number(text, pairs->values[at], '\n');
        }
    }
}

bool ml_write_pairs(ml_job *job, ml_folder *folder, const char *name, const char *header, const ml_sparse *pairs,
                    const char *const *row_names, const char *const *column_names)
{
    g_autoptr(GString) line = g_string_append_c(g_string_new(header), '\n');
    return write_rows(job, folder, name, line, pairs->rows, 2 * ml_sparse_count(pairs), format_pairs,
                      &(named_matrix){NULL, pairs, row_names, column_names});
}
