#include "io/npy.h"

enum { PREAMBLE = 10, HEADER_SIZE = 128 };

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(size_t) == 8);

/* `type` is NumPy's letter for it, and `columns` 0 makes the array one-dimensional. */
static bool write_npy(ml_job *job, ml_folder *folder, const char *stem, const char *suffix, char type, size_t size,
                      size_t rows, size_t columns, const void *values)
{
    g_autofree char *shape = columns ? g_strdup_printf("%zu, %zu", rows, columns) : g_strdup_printf("%zu,", rows);
    g_autofree char *fields =
        g_strdup_printf("{'descr': '<%c%zu', 'fortran_order': False, 'shape': (%s), }", type, size, shape);
    g_autofree char *padded = g_strdup_printf("%-*s\n", HEADER_SIZE - PREAMBLE - 1, fields);
    g_autofree char *name = g_strconcat(stem, suffix, ".npy", NULL);
    const unsigned char preamble[PREAMBLE] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_SIZE - PREAMBLE, 0};
    ml_file file = ml_file_open(folder, name);
    ml_file_write(&file, preamble, PREAMBLE);
    ml_file_write(&file, padded, HEADER_SIZE - PREAMBLE);
    ml_file_write(&file, values, rows * MAX(columns, 1) * size);
    return ml_file_close(job, &file);
}

bool ml_write_array(ml_job *job, ml_folder *folder, const char *stem, const ml_matrix *matrix)
{
    return write_npy(job, folder, stem, "", 'f', sizeof(float), matrix->rows, matrix->columns, matrix->values);
}

bool ml_write_sparse(ml_job *job, ml_folder *folder, const char *stem, const ml_sparse *matrix)
{
    const size_t count = ml_sparse_count(matrix);
    return write_npy(job, folder, stem, "_indptr", 'i', sizeof(size_t), matrix->rows + 1, 0, matrix->starts) &&
           write_npy(job, folder, stem, "_indices", 'i', sizeof(uint32_t), count, 0, matrix->indices) &&
           (!matrix->values || write_npy(job, folder, stem, "_data", 'f', sizeof(float), count, 0, matrix->values));
}
