/* The kernel families, for C as well as C++. The newest is first, so the first that serves a card and a type
 * is the fastest. core/families.cuh explains the columns. */
#ifndef RIDGELINE_CORE_FAMILY_LIST_H
#define RIDGELINE_CORE_FAMILY_LIST_H

#define FOR_EACH_FAMILY(DO)                                                                                  \
    DO("sm90", {90, false}, sixteen_bit_types | quantised_types | bit_of(RL_TF32), true)                     \
    DO("sm80", {80}, sixteen_bit_types | quantised_types | bit_of(RL_TF32), true)                            \
    DO("sm75", {75}, bit_of(RL_F16), true)                                                                   \
    DO("sm70", {70}, bit_of(RL_F16), true)                                                                   \
    DO("simt", {0}, sixteen_bit_types | quantised_types | bit_of(RL_F32), false)

#endif
