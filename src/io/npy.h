/* Arrays in NumPy's .npy format, version 1.0: as quick as raw bytes, and users can open them. */
#pragma once

#include "base/matrix.h"
#include "base/sparse.h"
#include "io/folder.h"

/* To STEM.npy. */
bool ml_write_array(ml_job *job, ml_folder *folder, const char *stem, const ml_matrix *matrix);

/* To STEM_indptr.npy, STEM_indices.npy and, with values, STEM_data.npy: the parts of SciPy's csr_matrix. */
bool ml_write_sparse(ml_job *job, ml_folder *folder, const char *stem, const ml_sparse *matrix);
