#include "methods/method.h"

extern const ml_method ml_theia, ml_pearson;

const mirloom_variant *const ml_methods[] = {
    &ml_theia.variant,
    &ml_pearson.variant,
    NULL,
};
