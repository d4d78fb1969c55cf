#include "io/species.h"

#include "io/cells.h"

static const ml_species KNOWN[] = {
    {"hsa", "9606", "Homo sapiens", "human"},
    {"mmu", "10090", "Mus musculus", "mouse"},
    {"rno", "10116", "Rattus norvegicus", "rat"},
    {"dre", "7955", "Danio rerio", "zebrafish"},
    {"dme", "7227", "Drosophila melanogaster", "fly"},
    {"cel", "6239", "Caenorhabditis elegans", "worm"},
    {"gga", "9031", "Gallus gallus", "chicken"},
    {"bta", "9913", "Bos taurus", "cow"},
    {"ssc", "9823", "Sus scrofa", "pig"},
    {"oar", "9940", "Ovis aries", "sheep"},
    {"eca", "9796", "Equus caballus", "horse"},
    {"cfa", "9615", "Canis familiaris", "dog"},
    {"mml", "9544", "Macaca mulatta", "rhesus"},
    {"ptr", "9598", "Pan troglodytes", "chimpanzee"},
    {"mdo", "13616", "Monodelphis domestica", "opossum"},
    {"xtr", "8364", "Xenopus tropicalis", "frog"},
    {"ath", "3702", "Arabidopsis thaliana", "arabidopsis"},
};

static bool is_named(const ml_species *species, const char *text)
{
    return g_ascii_strcasecmp(text, species->prefix) == 0 || g_ascii_strcasecmp(text, species->latin) == 0 ||
           g_ascii_strcasecmp(text, species->common) == 0;
}

bool ml_species_find(const char *text, ml_species *species)
{
    for (size_t n = 0; n < G_N_ELEMENTS(KNOWN); n++) {
        if (is_named(&KNOWN[n], text) || g_str_equal(text, KNOWN[n].taxon)) {
            *species = KNOWN[n];
            return true;
        }
    }
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || text[digits] || digits >= sizeof species->taxon) {
        return false;
    }
    *species = (ml_species){.latin = "", .common = ""};
    g_strlcpy(species->taxon, text, sizeof species->taxon);
    return true;
}

bool ml_species_differs(const ml_species *species, const char *cell)
{
    cell += g_str_has_prefix(cell, "taxid:") ? strlen("taxid:") : 0;
    const size_t digits = strspn(cell, "0123456789");
    if (digits) {
        return digits != strlen(species->taxon) || strncmp(cell, species->taxon, digits) != 0;
    }
    return *species->latin && !is_named(species, cell) && !ml_cell_is_missing(cell);
}
