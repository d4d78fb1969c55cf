#include "methods/method.h"

bool ml_method_fit(ml_job *job, const mirloom_study *study, const mirloom_options *options, ml_network *network)
{
    const ml_method *method = (const ml_method *)ml_options_variant(options);
    if (ml_study_freedom(study) < method->least_freedom) {
        return ml_bad_input(
            job->error, NULL, 0,
            "%s needs at least %zu samples with these covariates, and the study has %zu. Use --method pearson.",
            method->variant.name, method->least_freedom + study->design.basis.rows, ml_study_samples(study));
    }
    return method->fit(job, study, options, network) && ml_job_ok(job);
}
