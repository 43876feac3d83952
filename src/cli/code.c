/* ridgeline code */
#include "case/case.h"
#include "cli/run_name.h"
#include "code/program.h"

static int print_code(const arguments *given) {
    failure why;
    rl_problem problem;
    if (!case_parse(given->operands[1], &problem, &why))
        return failure_report(&why);
    int64_t run_id = 0;
    winner found = {0};
    store *db = open_named_run(given, given->operands[0], NULL, &run_id, &why);
    const bool printed =
        db && winner_find(db, run_id, &problem, option_text(given, "kernel", NULL), &found, &why) &&
        program_print(&found, stdout, &why);
    sql_table_free(&found.rows);
    store_close(db);
    return printed ? EXIT_FINE : failure_report(&why);
}

const command code_command = {
    .name = "code",
    .operands = "RUN 'CASE'",
    .summary = "Print a C program that calls a case's winner, with the settings found",
    .description =
        "The winner is the fastest correct one of cuBLAS, cuBLASLt, cuDNN and Ridgeline's own kernels. The\n"
        "program checks a sample of the result, and times the call from a cold L2. Printing it needs no GPU.\n" RUN_NAME_HELP
        "\n\n"
        "  ridgeline code latest 'gemm m=256 n=4096 k=4096' --kernel cublaslt > winner.c",
    .least_operands = 2,
    .most_operands = 2,
    .options = (const option[]){DB_OPTION,
                                {"kernel", "NAME", "that kernel's best, even if another won", false},
                                {0}},
    .run = print_code,
};
