// A loader for any type, layout and alignment, all run-time values. It reads single elements, and hands the
// mainloop chunks of fp32.
#pragma once

#include "warp/general/output.cuh"
#include "warp/loader.cuh"

namespace rl::simt {

struct AnyOperand {
    Batched items;
    int64_t mn_stride, k_stride; // in elements
    rl_type type;
    Scales scales, zero_points; // of RL_I4
};

// For B, `mn` counts the columns of sums, and `output` knows which of B's they are.
template <class Map, bool IsB>
class DecodingLoader {
    static_assert(Map::k_major && Map::element_bytes == 4, "a chunk is four floats along k");

  public:
    using Chunks = Map;

    PTX_DEVICE DecodingLoader(const AnyOperand &operand, const Output<warp::General> &output, int batch,
                              int mn_origin, int mn_end, int k_begin, int k_end)
        : operand(operand), output(output), item(operand.items.item(batch)), batch(batch),
          first_mn(mn_origin + Map::first_mn()), mn_end(mn_end), first_k(k_begin + Map::first_k()),
          k_end(k_end) {}

    PTX_DEVICE warp::Chunk load(int i) const {
        const int place = first_mn + Map::mn_step(i), k = first_k + Map::k_step(i);
        if (place >= mn_end || k >= k_end)
            return {};
        const int mn = IsB ? output.source_column(place) : place;
        const Quad values = IsB && operand.type == RL_I4 ? load_weights(mn, k) : load_numbers(mn, k);
        return ptx::bit_cast<warp::Chunk>(values);
    }

    PTX_DEVICE void advance() { first_k += Map::depth; }

  private:
    const AnyOperand &operand;
    const Output<warp::General> &output;
    const char *item;
    int batch, first_mn, mn_end, first_k, k_end;

    PTX_DEVICE int64_t index_of(int mn, int k) const { return mn * operand.mn_stride + k * operand.k_stride; }

    template <class Function>
    PTX_DEVICE static Quad decode(const warp::Chunk &bits, Function widen) {
        return {{widen(bits[0]), widen(bits[1]), widen(bits[2]), widen(bits[3])}};
    }

    // In every type, no bits set is zero.
    template <int Bytes>
    PTX_DEVICE warp::Chunk load_bits(int mn, int k) const {
        const char *const first = item + index_of(mn, k) * Bytes;
        warp::Chunk bits = {};
        PTX_UNROLL
        for (int j = 0; j < 4; j++) {
            if (k + j >= k_end)
                continue;
            const char *const at = first + j * Bytes * operand.k_stride;
            if constexpr (Bytes == 1)
                bits[j] = ptx::load_byte(at);
            else if constexpr (Bytes == 2)
                bits[j] = ptx::load_read_only<uint16_t>(at);
            else
                bits[j] = ptx::load_read_only<uint32_t>(at);
        }
        return bits;
    }

    PTX_DEVICE Quad load_numbers(int mn, int k) const {
        const rl_type type = operand.type;
        if (type == RL_I8 || is_fp8(type)) {
            const warp::Chunk bits = load_bits<1>(mn, k);
            if (type == RL_E4M3)
                return decode(bits, Element<RL_E4M3>::widen);
            return type == RL_E5M2 ? decode(bits, Element<RL_E5M2>::widen)
                                   : decode(bits, Element<RL_I8>::widen);
        }
        if (is<RL_F32>(type))
            return ptx::bit_cast<Quad>(load_bits<4>(mn, k));
        const warp::Chunk bits = load_bits<2>(mn, k);
        return is<RL_F16>(type) ? decode(bits, Element<RL_F16>::widen)
                                : decode(bits, Element<RL_BF16>::widen);
    }

    // (q - zero) * scale is exact in fp32. The loop goes backwards and shifts, so that it need not be
    // unrolled.
    PTX_DEVICE Quad load_weights(int mn, int k) const {
        Quad weights = {};
        PTX_NO_UNROLL
        for (int at = ptx::min(k + 3, k_end - 1); at >= k; at--) {
            const int64_t index = index_of(mn, at);
            const int q = ptx::load_byte(item + (index >> 1)) >> (index & 1) * 4 & 15;
            const float zero = operand.zero_points.at(batch, mn, at, RL_DEFAULT_ZERO_POINT);
            weights = {{(static_cast<float>(q) - zero) * operand.scales.at(batch, mn, at), weights[0],
                        weights[1], weights[2]}};
        }
        return weights;
    }
};

} // namespace rl::simt
