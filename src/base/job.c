#include "base/job.h"

#include <cblas.h>
#include <math.h>
#include <stdarg.h>

enum { REPORT_INTERVAL_US = 40000, CACHE_LINE = 64 };

static int usable_threads(int asked)
{
#ifdef _OPENMP
    /* A container may see every core of its host and be allowed the time of only a few. */
    g_autofree char *limit = NULL;
    char *period = NULL;
    const double quota =
        g_file_get_contents("/sys/fs/cgroup/cpu.max", &limit, NULL, NULL) ? g_ascii_strtod(limit, &period) : 0;
    const double allowed = quota > 0 ? ceil(quota / g_ascii_strtod(period, NULL)) : INFINITY;
    return asked ? asked : (int)MIN(allowed, omp_get_max_threads());
#else
    (void)asked;
    return 1;
#endif
}

ml_job ml_job_start(const mirloom_monitor *monitor, mirloom_error *error, int threads, uint64_t seed)
{
    ml_job job = {.error = error, .threads = usable_threads(threads), .seed = seed, .stage = "Starting"};
    if (monitor) {
        job.monitor = *monitor;
    }
    job.notes = json_array();
    job.inputs = json_array();
    *error = (mirloom_error){.status = MIRLOOM_OK};
    /* A threaded BLAS splits its sums by the thread count, which would change a result's last bits. */
    job.host_blas_threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return job;
}

void ml_job_clear(ml_job *job)
{
    json_decref(job->notes);
    json_decref(job->inputs);
    openblas_set_num_threads(job->host_blas_threads);
}

void ml_job_stage(ml_job *job, const char *stage, size_t total)
{
    job->stage = stage;
    job->total = total;
    job->done = 0;
    job->reported_at = 0;
    ml_job_advance(job, 0);
}

bool ml_job_advance(ml_job *job, size_t steps)
{
    const size_t done = __atomic_add_fetch(&job->done, steps, __ATOMIC_RELAXED);
    if (job->monitor.progress && ml_thread() == 0) {
        const gint64 now = g_get_monotonic_time();
        if (now - job->reported_at >= REPORT_INTERVAL_US) {
            job->reported_at = now;
            const double fraction = job->total ? MIN((double)done / (double)job->total, 1.0) : -1.0;
            if (!job->monitor.progress(job->monitor.user, job->stage, fraction)) {
                g_atomic_int_set(&job->interrupted, true);
            }
        }
    }
    return !g_atomic_int_get(&job->interrupted);
}

bool ml_job_ok(ml_job *job)
{
    if (job->interrupted) {
        return ml_fail(job->error, MIRLOOM_INTERRUPTED, NULL, 0, "Interrupted. Nothing was written.");
    }
    return job->error->status == MIRLOOM_OK;
}

void ml_job_note(ml_job *job, const char *format, ...)
{
    if (job->muted) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = ml_printable(text);
    json_array_append_new(job->notes, json_string(printable));
    if (job->monitor.note) {
        job->monitor.note(job->monitor.user, printable);
    }
}

void *ml_job_allocate(ml_job *job, size_t count, size_t size, bool zeroed)
{
    gsize bytes = 0;
    void *memory = NULL;
    const bool countable = g_size_checked_mul(&bytes, MAX(count, 1), size);
    if (!countable || posix_memalign(&memory, CACHE_LINE, bytes) != 0) {
#pragma omp critical(ml_job_error)
        ml_error_set(job->error, MIRLOOM_NO_MEMORY, NULL, 0,
                     "There is no room for another %.1f GB. Give the run more memory, or narrow the study.",
                     (double)count * (double)size / 1e9);
        return NULL;
    }
    return zeroed ? memset(memory, 0, bytes) : memory;
}
