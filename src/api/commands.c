/* The table of commands, and the options that no one module owns. */
#include "analysis/simulate.h"
#include "methods/method.h"
#include "study/differential.h"

#define FORCE                                                                                                          \
    {                                                                                                                  \
        "force", MIRLOOM_FLAG, .help = "Replace what mirloom wrote there before."                                      \
    }
#define OUTPUT                                                                                                         \
    {                                                                                                                  \
        "output", MIRLOOM_PATH, "FOLDER", NULL, "Where to write.", .required = true                                    \
    }
#define SEED                                                                                                           \
    {                                                                                                                  \
        "seed", MIRLOOM_INTEGER, "N", "1", "The seed of all random numbers.", .least = 0, .most = 9e15                 \
    }
#define THREADS                                                                                                        \
    {                                                                                                                  \
        "threads", MIRLOOM_INTEGER, "N", "auto", "auto is every core that the process may use.", .least = 1,           \
                                                                                                 .most = 1024          \
    }
#define QUIET                                                                                                          \
    {                                                                                                                  \
        "quiet", MIRLOOM_FLAG, .help = "Print nothing but errors and warnings."                                        \
    }

static const mirloom_option RUN[] = {
    {"method", MIRLOOM_VARIANT, "NAME", .help = "One of those below."},
    OUTPUT,
    FORCE,
    {"no-study", MIRLOOM_FLAG, .help = "Leave the values of single samples out of the result."},
    SEED,
    THREADS,
    QUIET,
    {0},
};

static const mirloom_option PREPARE[] = {OUTPUT, FORCE, THREADS, QUIET, {0}};

static const mirloom_option DIFF[] = {
    {"group", MIRLOOM_TEXT, "COLUMN", NULL, "The column of --samples that has the groups.", .required = true},
    ML_OPTION_CONTRAST,
    OUTPUT,
    FORCE,
    THREADS,
    QUIET,
    {0},
};

static const mirloom_option PREDICT[] = {
    {"result", MIRLOOM_PATH, "RESULT", NULL, "A folder that run wrote with loom, theia, tiresias or talasso.",
     .required = true},
    {"mirna", MIRLOOM_PATH, "FILE", NULL, "The new samples' miRNAs, of the kind that run was given.", .required = true,
     .repeatable = true},
    ML_OPTION_DECIMAL,
    OUTPUT,
    FORCE,
    THREADS,
    QUIET,
    {0},
};

static const mirloom_option SIMULATE[] = {
    {"model", MIRLOOM_VARIANT, "MODEL", .help = "One of those below.", .required = true},
    OUTPUT,
    FORCE,
    SEED,
    THREADS,
    QUIET,
    {0},
};

static const mirloom_option EVALUATE[] = {
    {"result", MIRLOOM_PATH, "RESULT", NULL, "A folder that run wrote.", .required = true},
    {"truth", MIRLOOM_PATH, "FOLDER", NULL, .help = "The folder that simulate wrote."},
    {"decoys", MIRLOOM_FLAG, .help = "Run the result's method again among decoys, which needs no truth."},
    {"top", MIRLOOM_INTEGER, "N", "500", "How many of the best pairs the decoy test counts.", .least = 1, .most = 1e9},
    {"draws", MIRLOOM_INTEGER, "N", "4", "How many sets of decoys it averages over.", .least = 1, .most = 1e4},
    {"output", MIRLOOM_PATH, "FOLDER", NULL, .help = "Where to write the scores and the precision-recall curve too."},
    FORCE,
    SEED,
    THREADS,
    QUIET,
    {0},
};

static const mirloom_command COMMANDS[] = {
    {"run", "Infer the network with one method and write a result folder.",
     "mirloom run --mirna mirna.tsv --mrna mrna.tsv --targets targetscan.txt --ppi biogrid.txt -o result", NULL,
     (const mirloom_option_group[]){ML_STUDY_OPTION_GROUPS, {"The run", RUN}, {0}}, ml_methods},
    {"prepare", "Write the clean, matched tables, with an account of what was kept.",
     "mirloom prepare --gdc gdc_sample_sheet.tsv --targets targetscan.txt -o prepared", NULL,
     (const mirloom_option_group[]){ML_STUDY_OPTION_GROUPS, {"Output", PREPARE}, {0}}, NULL},
    {"diff", "Test each miRNA and gene for a difference between two groups.",
     "mirloom diff --mirna mirna.tsv --mrna mrna.tsv --samples samples.tsv --group tissue -o differences", NULL,
     (const mirloom_option_group[]){
         {"Expression", ml_expression_options}, {"Names", ml_name_options}, {"The test", DIFF}, {0}},
     NULL},
    {"predict", "Predict gene expression for new samples from a result's model.",
     "mirloom predict result --mirna new_mirna.tsv -o predicted", "result",
     (const mirloom_option_group[]){{"Options", PREDICT}, {0}}, NULL},
    {"simulate", "Write a study with a known answer.", "mirloom simulate theia --signal 0.15 --false-rate 2 -o study",
     "model", (const mirloom_option_group[]){{"Options", SIMULATE}, {0}}, ml_simulators},
    {"evaluate", "Score a result against a truth, or against decoys.", "mirloom evaluate result --truth study",
     "result", (const mirloom_option_group[]){{"Options", EVALUATE}, {0}}, NULL},
    {"methods", "List the methods with their inputs, options and papers.", "mirloom methods", NULL,
     (const mirloom_option_group[]){{0}}, NULL},
    {0},
};

const mirloom_command *mirloom_commands(void)
{
    return COMMANDS;
}

const mirloom_command *mirloom_command_find(const char *name)
{
    const mirloom_command *command = COMMANDS;
    while (command->name && !g_str_equal(command->name, name)) {
        command++;
    }
    return command->name ? command : NULL;
}

const char *mirloom_version(void)
{
    return MIRLOOM_VERSION;
}
