#include "choice.h"

#include "baselines/name_text.h"
#include "baselines/table.h"

enum { HAS_ALPHA = 1, HAS_BETA = 2, HAS_GELU = 4, HAS_SILU = 8 };

uint8_t graph_nodes(const graph_spec *spec) {
    return (spec->tensors[ID_ALPHA].rank ? HAS_ALPHA : 0) | (spec->tensors[ID_BETA].rank ? HAS_BETA : 0) |
           (spec->act == RL_ACT_GELU ? HAS_GELU : 0) | (spec->act == RL_ACT_SILU ? HAS_SILU : 0);
}

static void write_prefix(const rl_problem *problem, cudnn_route way, unsigned nodes, char *name,
                         size_t size) {
    static const struct {
        int key;
        const char *prefix;
    } conversions[] = {{RL_F16, "f16-"}, {RL_BF16, "bf16-"}, {RL_F32, "f32-"}};
    snprintf(name, size, "%s%s%s%s%s%s%s%s%se",
             is_stored_as(problem, way.operands) ? "" : ROW_OF(conversions, way.operands).prefix,
             way.to_nhwc ? "nhwc-" : "", way.pads ? "padded-" : "", way.fuses ? "fused-" : "",
             nodes & HAS_ALPHA ? "alpha-" : "", nodes & HAS_BETA ? "beta-" : "",
             nodes & HAS_GELU ? "gelu-" : "", nodes & HAS_SILU ? "silu-" : "",
             way.sums_in_half ? "acc16-" : "");
}

bool cudnn_write_name(const rl_problem *problem, const cudnn_choice *chosen, char *name, size_t size) {
    char whole[512];
    write_prefix(problem, chosen->way, chosen->nodes, whole, sizeof whole);
    append(whole, sizeof whole, "%d", chosen->config.index);
    for (int i = 0; i < chosen->config.knob_count; i++)
        append(whole, sizeof whole, "%c%d", i ? '.' : '_', chosen->config.values[i]);
    return (size_t)snprintf(name, size, "%s", whole) < size;
}

static bool read_config(const char *text, engine_config *config) {
    if (!read_number(&text, &config->index))
        return false;
    while (config->knob_count < MOST_KNOBS && skip_word(&text, config->knob_count ? "." : "_"))
        if (!read_number(&text, &config->values[config->knob_count++]))
            return false;
    return *text == '\0';
}

bool cudnn_read_name(const rl_problem *problem, const char *name, cudnn_choice *chosen) {
    cudnn_route routes[MOST_CUDNN_ROUTES + 1];
    const int count = cudnn_routes(problem, routes);
    routes[count] = cudnn_last_resort(problem);
    for (int i = 0; i <= count; i++) {
        const cudnn_sequence steps =
            cudnn_sequence_plan(&(rl_call){.problem = problem}, routes[i], &(arena){0});
        *chosen = (cudnn_choice){.way = routes[i], .nodes = graph_nodes(&steps.spec)};
        /* Release 0.1.0 left the nodes out. */
        for (int names_nodes = 0; names_nodes < 2; names_nodes++) {
            char prefix[64];
            const char *rest = name;
            write_prefix(problem, chosen->way, names_nodes ? chosen->nodes : 0, prefix, sizeof prefix);
            if (skip_word(&rest, prefix))
                return read_config(rest, &chosen->config);
        }
    }
    return false;
}
