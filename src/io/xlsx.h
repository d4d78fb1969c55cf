/* The first sheet of an xlsx workbook, as tab-separated text in which a row keeps its number. */
#pragma once

#include "base/error.h"

/* Whether a zip file with a member of this name is a workbook. */
bool ml_xlsx_is_part(const char *name);

/* Whether ml_xlsx_text reads this member. */
bool ml_xlsx_needs(const char *name);

/* `parts` maps member names to GBytes. NULL on failure. */
GString *ml_xlsx_text(GHashTable *parts, const char *path, mirloom_error *error);
