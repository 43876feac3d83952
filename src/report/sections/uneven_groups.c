#include "report/sections/uneven_groups.h"

extern const char uneven_groups_sql[];

void add_uneven_groups(report *self) {
    sql_script(self->db, uneven_groups_sql);
    if (!sql_scalar(self->db, "SELECT count(*) FROM unevenness"))
        return;
    document_add(&self->page, BLOCK_HEADING, "What uneven groups cost");
    document_add(
        &self->page, BLOCK_PARAGRAPH,
        "Each case with uneven groups against the same case with even ones; above 1 is a cost. Empty groups "
        "need no weights, which can make it a gain. The two were not timed in the same rounds, so a few "
        "percent may be drift.");
    document_add_table(&self->page, sql_select(self->db, "SELECT * FROM unevenness_totals"));
    document_add_folded_table(&self->page, "Each uneven case",
                              sql_select(self->db, "SELECT * FROM unevenness_rows"));
}
