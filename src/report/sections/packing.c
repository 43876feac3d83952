#include "report/sections/packing.h"

extern const char packing_sql[];

void add_packing(report *self) {
    sql_script(self->db, packing_sql);
    if (!sql_scalar(self->db, "SELECT count(*) FROM packing_rows"))
        return;
    document_add(&self->page, BLOCK_HEADING, "What packing costs");
    document_add(
        &self->page, BLOCK_PARAGRAPH,
        "These kernels rearrange B in a step that is no part of their time. Weights pay for it once; a B "
        "that changes pays at every launch.");
    document_add_folded_table(&self->page, "Each pack, from a cold L2",
                              sql_select(self->db, "SELECT * FROM packing_rows"));
}
