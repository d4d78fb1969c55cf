/* Narrowing a study to its differentially expressed miRNAs and genes. */
#pragma once

#include "study/knowledge.h"

/* Does what --select-by or --select asks, if either is given. The space's indices are then out of date. */
bool ml_select_features(ml_job *job, const mirloom_options *options, const ml_name_space *space);
