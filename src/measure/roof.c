#include "measure/roof.h"

#include <math.h>
#include <string.h>

#include "number/format.h"
#include "ops/operation.h"
#include "util/memory.h"

rl_type roof_format(rl_type mul) {
    return mul == RL_E5M2 ? RL_E4M3 : mul;
}

/* fp16 holds every 8-bit value, so its instructions serve where a kernel or a card has no others. */
static bool multiplies(const roof_record *roof, rl_type mul) {
    return strcmp(roof->mul, format_name(roof_format(mul))) == 0 ||
           (format_of(mul).bits == 8 && strcmp(roof->mul, "f16") == 0);
}

static bool serves(const roof_record *roof, const rl_problem *problem, rl_instruction instruction) {
    static const char *const families[] = {NULL,           "ffma",  "mma.m16n8k8",
                                           "mma.m16n8k16", "wgmma", "mma.m16n8k32"};
    const char *family = (size_t)instruction < COUNT_OF(families) ? families[instruction] : NULL;
    /* fp32 arithmetic serves every precision. */
    if (strcmp(roof->name, "ffma") == 0)
        return !family || instruction == RL_INSTRUCTION_FFMA;
    if (instruction == RL_INSTRUCTION_MMA_M16N8K8 && problem->mul == RL_TF32)
        family = "mma.tf32";
    if ((family && strcmp(roof->name, family) != 0) || !multiplies(roof, problem->mul))
        return false;
    return strcmp(roof->acc, "f32") == 0 || strcmp(roof->acc, format_name(problem->acc)) == 0;
}

static const roof_record *best_roof(const roof_record *roofs, size_t count, const rl_problem *problem,
                                    rl_instruction instruction) {
    const roof_record *best = NULL;
    for (const roof_record *roof = roofs; roof < roofs + count; roof++)
        if (serves(roof, problem, instruction) && (!best || roof->rate > best->rate))
            best = roof;
    return best;
}

const roof_record *roof_for(const roof_record *roofs, size_t count, const rl_problem *problem,
                            rl_instruction instruction) {
    const roof_record *own = best_roof(roofs, count, problem, instruction);
    /* Hopper runs mma.sync on fp8 as two of fp16. */
    return own || instruction != RL_INSTRUCTION_MMA_M16N8K32
               ? own
               : best_roof(roofs, count, problem, RL_INSTRUCTION_MMA_M16N8K16);
}

double roof_fraction(const roof_record *roofs, size_t count, const roof_record *compute,
                     const rl_problem *problem, double time_us) {
    const operation *op = operation_of(problem);
    for (const roof_record *memory = roofs; compute && memory < roofs + count; memory++)
        if (strcmp(memory->name, "dram") == 0)
            return fmax(op->flops(problem) / (1e6 * compute->rate),
                        op->least_bytes(problem) / (1e3 * memory->rate)) /
                   time_us;
    return NAN;
}

/* GeForce's Blackwell has no instruction faster than mma.sync. */
bool roofs_cover_card(int compute_capability) {
    return compute_capability <= 90 || compute_capability == 120 || compute_capability == 121;
}

measured_peaks peaks_of_roofs(const roof_record *roofs, size_t count) {
    measured_peaks peaks = {0};
    for (size_t i = 0; i < count; i++) {
        const format_row *format = format_named(roofs[i].mul);
        if (strcmp(roofs[i].name, "dram") == 0)
            peaks.bytes_per_second = 1e9 * roofs[i].rate;
        else if (format)
            peaks.flops_per_second =
                fmax(peaks.flops_per_second, 1e12 * roofs[i].rate / fmax(1, format->tensor_rate));
    }
    return peaks;
}

/* Dense 16-bit FLOPs of one SM in one clock, from the architecture whitepapers. */
static double peak_flops_per_clock(int compute_capability) {
    switch (compute_capability) {
    case 70:
    case 72:
    case 75:
    case 86:
    case 89:
    case 120:
        return 1024;
    case 80:
    case 87:
        return 2048;
    case 90:
        return 4096;
    case 100:
        return 8192;
    default:
        return compute_capability < 70 ? 512 : 16384;
    }
}

/* Neither source is enough alone. CUDA's attributes give a clock that GeForce cards exceed by up to 18%, and
 * a quarter of a Jetson's bandwidth. A roof is too low if the card was busy, or not yet at its highest clock.
 */
static double limit_of(double theoretical, double measured) {
    static const double margin = 1.25;
    return fmax(theoretical, margin * measured);
}

bool time_is_possible(const rl_device *card, measured_peaks measured, const rl_problem *problem,
                      bool transform, double time_us, failure *why) {
    const operation *op = operation_of(problem);
    double theoretical = peak_flops_per_clock(card->compute_capability) * card->sm_count * card->clock_hz;
    double most_flops =
        limit_of(theoretical, measured.flops_per_second) * format_row_of(problem->mul)->tensor_rate;
    double flops_per_second = 1e6 * (op->least_flops ? op->least_flops : op->flops)(problem) / time_us;
    if (!transform && most_flops > 0 && flops_per_second > most_flops)
        return refuse(why, EXIT_KERNEL, "an impossible time: %.4g TFLOP/s on a card that cannot exceed %.4g",
                      flops_per_second / 1e12, most_flops / 1e12);
    double most_bytes = limit_of(card->memory_bytes_per_second, measured.bytes_per_second);
    double bytes_per_second = 1e6 * (op->least_bytes(problem) - (double)card->l2_bytes) / time_us;
    if (most_bytes > 0 && bytes_per_second > most_bytes)
        return refuse(
            why, EXIT_KERNEL,
            "an impossible time: %.4g GB/s beyond what the L2 holds, from memory that cannot exceed %.4g",
            bytes_per_second / 1e9, most_bytes / 1e9);
    return true;
}
