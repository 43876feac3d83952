#!/usr/bin/env bats
# shellcheck disable=SC2154 # import.bash sets $captures
load ../helper
load import

inputs=$BATS_TEST_DIRNAME/imports

# once CASE...: each with count=1.
once() { printf '%s count=1\n' "$@"; }

# kernel NAME CORRELATION DURATION; launch NAME CORRELATION START
kernel() { printf '{"cat": "kernel", "name": "%s", "pid": 0, "tid": 7, "ts": 900, "args": {"correlation": %s}, "dur": %s},\n' "$@"; }
launch() { printf '{"cat": "cuda_runtime", "name": "%s", "pid": 1, "tid": 1, "args": {"correlation": %s}, "ts": %s},\n' "$@"; }

@test "a trace says which GEMM kernels were left out, their share of the time, and how to capture them" {
    imports "$(once 'gemm m=8 n=50304 k=1536 type=bf16')" "$inputs/graph-replay.json"
    expect_output 'left out 6 of 7 GEMM kernels, with 91.4% of the GEMM time'
    expect_output '6 GEMM kernels (91.4%) ran inside a CUDA graph replay'
    expect_output 'with graphs off'
    {
        kernel ampere_sgemm_32x32_nn 1 10 && kernel nvjet_qqtst_TNT 2 30 && kernel triton_tem_fused_mm_0 3 60
        kernel fbgemm_gpu::permute 3 500 && kernel flash_fwd_kernel 3 500
        launch cudaLaunchKernel 1 2 && launch cuLaunchKernelEx 2 22 && launch cuLaunchKernel 3 27
        event mm 0 5 float '[[3,4],[4,5]]' '[[4,1],[5,1]]'
        event _scaled_mm 20 5 float '[]' '[]'
    } | trace
    imports "$(once 'gemm m=3 n=5 k=4 layout=nn type=f32')" trace.json
    expect_output 'left out 2 of 3 GEMM kernels, with 90.0%'
    expect_output '1 GEMM kernel (30.0%) ran under operators that were left out'
    expect_output '1 GEMM kernel (60.0%) ran outside the operators'
}

@test "without strides, the layout comes from the kernel's name or from aten::linear" {
    linear=$(once 'gemm m=48 n=360 k=1280 type=f32 beta=1 bias=vector')
    imports "$linear" "$inputs/linear-no-strides.json"
    sed 's/ampere_sgemm[^"]*/fill/' "$inputs/linear-no-strides.json" >cpu.json
    imports "$linear" cpu.json
    expect_output 'the trace has no GEMM kernels'
    {
        for start in 0 10 20; do event mm "$start" 5 c10::Half '[[3,4],[4,5]]' '[]'; done
        launch cudaLaunchKernel 1 2 && kernel sm80_xmma_gemm_f16f16_f16f32_f32_nt_n_tilesize64x64x32 1 1
    } | trace
    imports $'gemm m=3 n=5 k=4 layout=tn count=1\ngemm m=3 n=5 k=4 layout=nn count=2' trace.json
    expect_output 'row-major tensors, as the trace has no strides (2x'
}

@test "a trace may hold NaN and out_dtype, shared operands and 3-D convolutions" {
    {
        event mm 0 5 c10::Half '[[3,4],[4,5]]' '[[4,1],[5,1]], "a": NaN, "b": [-Infinity, inf, null], "c": "NaN\""'
        event addmm 10 5 c10::Half '[[5],[3,4],[4,5],[],[],[]]' '[[1],[4,1],[5,1]]' '"","","","6","1","2"'
        event bmm 20 5 c10::Half '[[2,3,4],[2,4,5]]' '[[12,4,1],[0,5,1]]'
        event bmm 25 4 c10::Half '[[2,3,4],[2,4,5]]' '[[24,4,1],[20,5,1]]'
        event convolution 30 5 c10::Half '[[1,2,3,4,5],[6,2,3,2,1],[],[],[],[],[],[],[]]' '[[120,1,40,10,2]]' \
            '"","","","[1, 2, 1]","[2, 0, 1]","[1, 1, 1]","False","[0, 0, 0]","1"'
    } | trace
    imports "$(once 'gemm m=3 n=5 k=4 layout=nn'{,' batch=2',' batch=2 shared=b',' out=f32 alpha=2 beta=1 bias=vector'} \
        'conv n=1 c=2 d=3 h=4 w=5 k=6 t=3 r=2 s=1 pad_d=2 pad_w=1 stride_h=2')" trace.json
    expect_output 'the call spaced or interleaved them (1x'
}

@test "a trace may hold TorchScript's convolutions, out= tensors and kernels that were queued before it" {
    options='"","","","[1, 1]","[0, 0]","[1, 1]","False","[0, 0]","1"'
    {
        event _convolution 0 5 c10::Half '[[1,2,3,4],[5,2,1,1],[],[],[],[],[],[],[]]' '[[24,12,4,1]]' "$options"
        event convolution 10 5 c10::Half '[[1,2,3,4],[6,2,1,1],[],[],[],[],[],[],[]]' '[[24,12,4,1]]' "$options"
        event _convolution 11 3 c10::Half '[[1,2,3,4],[6,2,1,1],[],[],[],[],[],[],[]]' '[[24,12,4,1]]' "$options"
        event mm 20 5 c10::Half '[[3,4],[4,5],[3,5]]' '[[4,1],[5,1],[16,1]]'
        event mm 30 5 c10::Half '[[3,4],[4,5],[3,5]]' '[[4,1],[5,1],[1,3]]'
        event mkldnn_rnn_layer 40 5 float '[[1]]' '[[1]]'
        launch cudaLaunchKernel 9 21 && kernel sgemm 9 30 && kernel sgemm 8 10
    } | trace
    imports "$(once 'conv n=1 c=2 h=3 w=4 k='{5,6}' r=1 s=1 layout=nchw' 'gemm m=3 n=5 k=4 layout=nn ldd=16' \
        'gemm m=5 n=3 k=4 layout=tt')" trace.json
    expect_output 'aten::mkldnn_rnn_layer, which no case can state (1x'
    expect_output '1 GEMM kernel (25.0%) had been launched before the profile began'
}

@test "a cuBLASLt log keeps the counts of uniq, and counts calls without sizes" {
    call=$(grep Trace "$inputs/cublaslt-no-timestamp.log")
    printf '%s\n' "$call" "$call" "$call" | uniq -c >counted.log
    imports 'gemm m=72 n=1920 k=640 count=3' counted.log
    refuses 'left out 1 calls that have no [Trace] line' - <<<'[cublasLt][1][Api][cublasLtMatmul] A=0X1 Adesc=0X2'
}

@test "a cuBLASLt log needs no timestamps, and keeps fp8" {
    imports "$(once 'gemm m=72 n=1920 k=640' 'gemm m=48 n=1792 k=896 type=e4m3 out=e4m3')" \
        "$inputs/cublaslt-no-timestamp.log" "$inputs/fp8.log"
}

@test "a cuDNN log gives direct calls and graphs" {
    imports "$(once 'conv n=6 c=80 h=1 w=500 k=160 r=1 s=11 pad_w=5 stride_w=3 layout=nchw')" "$inputs/cudnn-log.log"
    layer='n=2 c=16 h=20 w=30 k=24 r=3 s=5 pad_h=1 pad_w=3 stride_h=2 dilation_w=2 groups=2'
    imports "$(once "conv $layer"{,' beta=1 bias=vector act=relu'} "conv pass=dgrad $layer alpha=0.5" \
        "conv pass=wgrad $layer beta=1")" "$captures/convolutions.cudnn.log.gz"
    gzip -dc "$captures/convolutions.cudnn.log.gz" | sed -n '/cudnnBackendExecute/,$s/\(.!\) */\1 /p' >graph.log
    {
        cat graph.log graph.log
        sed '/upperPadA/s/\[1,3\]/[1,4]/; s/10,28\]/10,29]/' graph.log
        sed 's/CONVOLUTION_FORWARD/MATMUL/' graph.log
        sed 's/val=\[\([0-9,]*\)\]/val=[\1,1]/' graph.log
        sed 's/DATA_HALF/DATA_FP8_E4M3/' graph.log
        head -n 20 graph.log
    } >app.log
    imports "conv $layer count=2"$'\n'"conv ${layer/pad_w=3/pad_w=3 pad_w_end=4} count=1" app.log
    for reason in 'cudnnBackendExecute of MATMUL' 'only a part of their output' \
        CUDNN_DATA_FP8_E4M3 'incomplete records of convolutions'; do
        expect_output "$reason (1x"
    done
}

@test "the profiler's kernel names give types and layouts" {
    imports "$(once 'gemm m=1408 n=640 k=512 out=f32' 'gemm m=96 n=352 k=800 layout=nn type=f32 mul=f16' \
        'gemm m=1280 n=768 k=320 layout=tn' 'gemm m=448 n=192 k=640 layout=nn acc=f16')" "$inputs"/cutlass[23]-kernel-name.txt
    while read -r name keys; do
        imports "$(once "gemm $keys")" - <<<"cutlass_profiler --m=1 --n=2 --k=3 --kernels=$name"
    done <<'END'
cutlass_tensorop_s*gemm_f16_*_nt_align8 m=2 n=1 k=3 layout=tn out=f32
cutlass_tensorop_bf16_s16816gemm_bf16_256x128_32x3_tt_align8 m=2 n=1 k=3 layout=tt type=bf16
cutlass_tensorop_s1688tf32gemm_256x128_16x3_tn_align4 m=2 n=1 k=3 type=f32 mul=tf32
cutlass_simt_hgemm_256x128_8x2_tn_align1 m=2 n=1 k=3 acc=f16
cutlass3x_sm90_tensorop_s64x128x16gemm_bf16_bf16_f32_void_f32_128x128x64_2x1x1_0_tnt_align8 m=1 n=2 k=3 type=bf16 out=f32
*f16_f16_f32_f32_f32*ttt* m=1 n=2 k=3 layout=nn out=f32
END
}

@test "profiler commands: sparse kernels, output sizes, test lists, backticks and unknown options" {
    imports "$(once 'gemm m=320 n=704 k=960' 'conv n=4 c=16 h=30 w=30 k=40 r=3 s=3 pad_h=1 pad_w=1' \
        'conv n=4 c=16 h=30 w=30 k=24 r=3 s=3 pad_h_end=1 pad_w_end=1 stride_h=2 stride_w=2' \
        'gemm m=1792 n=384 k=704' 'gemm m=2560 n=56 k=1216' 'gemm m=480 n=1120 k=736')" \
        "$inputs"/cutlass-{sparse,output-size,testlist,backticks}.txt
    expect_output 'left out: sparse kernels (1x'
    cat >commands <<'END'
`which cutlass_profiler` --m=1 --n=2 --k=3 --profiling-iterations=5 --novel=1
cutlass_profiler.exe --m=4 `
    --n=5 --k=6
cutlass_profiler --conv_kind=dgrad --Activation=f32:nhwc --Filter=f16:nhwc --Output=f16:nhwc
cutlass_profiler --operation=Gemm --testlist-file=absent.csv
cutlass_profiler --m=1 --kernels=cutlass3x_sm90_tensorop_gemm_1x128f32xe4m3_128x128f32xe4m3_f32_f32_f32
cutlass_profiler --n=1 --d=4 --h=5 --pad_d=2 --z=4 --kernels=cutlass_tensorop_f16_s16816fprop3d_optimized_bf16_128x128_32x3
cutlass_profiler --m=1 --n=2 --k=3 --kernels=cutlass3x_sm90_tensorop_gemm_e4m3_e5m2_f32_void_bf16_128x128x128_1x1x1_0_tnt_fp8_fastaccum
cutlass_profiler --m=1 --n=2 --k=3 --kernels=cutlass_tensorop_i16832gemm_s8_128x128_64x5_tn_align16; cutlass_profiler --m=1 --op_class=sptensorop
END
    imports "$(once 'gemm m=2 n=1 k=3' 'gemm m=5 n=4 k=6' \
        'conv pass=dgrad n=1 c=64 h=16 w=16 k=64 r=3 s=3 pad_h=1 pad_w=1 out=f32' \
        'conv n=1 c=64 d=4 h=5 w=16 k=64 t=3 r=3 s=3 pad_d=2 pad_h=1 pad_w=1 pad_d_end=0 type=bf16 out=f16' \
        'gemm m=1 n=2 k=3 type=e4m3 b_type=e5m2 acc=fast' 'gemm m=2 n=1 k=3 type=i8 out=i32')" commands
    expect_output '--novel, an unknown option that may change it (1x'
    expect_output '--testlist-file cannot be read: absent.csv (1x'
    expect_output 'left out: sparse kernels (1x'
    expect_output 'left out: block-scaled kernels (1x'
    refute_output profiling-iterations
}

@test "profiler scripts: a variable for the program, stray options, and commands that time no given size" {
    cat >script <<'END'
export PROFILER=build/cutlass_profiler
"${PROFILER}" --m=1 --n=2 --k=3 > $LOG
$PROFILER --m=4 --n=5 --k=6 --A=f32 --op_class=tensorop
    --beta=1
$PROFILER_2 --m=7
$PROFILER --mode=enumerate --kernels=sgemm
$PROFILER --operation=gemm --enable-kernel-performance-search
END
    imports "$(once 'gemm m=2 n=1 k=3' 'gemm m=5 n=4 k=6 type=f32 mul=tf32')" script
    expect_output 'options outside a cutlass_profiler command (2x, first at script:4)'
    expect_output 'which picks its own sizes (1x'
}

@test "the profiler's CSV counts a problem once" {
    problem=$(once 'gemm m=1400 n=600 k=280 layout=tn type=f32 beta=0.5 split_k=1')
    imports "$problem" "$inputs/cutlass-results.csv"
    refute_output 'unknown column'
    imports "$problem" - < <(echo make cutlass_profiler && cat "$inputs/cutlass-results.csv")
    imports "$problem" - < <(sed '1s/Runtime/lda/' "$inputs/cutlass-results.csv")
    expect_output 'without lda, an unknown column'
    { sed '1s/^/m,/; 2,$s/^/7,/; 3s/success/error_not_supported/' "$inputs/cutlass-results.csv" && echo 7,2,CUTLASS &&
        sed -n '2s/^/7,/; 2s/,600,/,,/p' "$inputs/cutlass-results.csv"; } |
        tr , ';' >tagged.csv
    imports "$problem" tagged.csv
    expect_output 'status is error_not_supported (1x'
    expect_output '--m= is no valid number (1x'
    expect_output 'no whole row of the table (1x'
}

@test "TunableOp's entries are column-major calls" {
    printf '%s\n' GemmTunableOp_tf32_NN,nn_1_2_3 GemmTunableOp_Half_TN,tn_1_2 GemmTunableOp_Half_TN,tn_8_1_4_ld_4_4_1 \
        ScaledGemmTunableOp_Float8_e4m3fn_Float8_e4m3fn_BFloat16_TN,tn_16_16_16_ld_16_16_16_rw_0_bias_None >untuned.csv
    imports "$(once 'gemm m=1408 n=704 k=330 layout=tn' 'gemm m=50 n=2816 k=704 type=bf16 beta=1 bias=vector' \
        'gemm m=45 n=45 k=80 batch=10 type=f32 lda=800' 'gemm m=2 n=1 k=3 layout=nn type=f32 mul=tf32' \
        'gemm m=1 n=8 k=4' 'gemm m=16 n=16 k=16 type=e4m3 scale=tensor')" "$inputs/tunableop.csv" untuned.csv
    expect_output 'sizes cannot be read (1x'
}

@test "ggml's tests give products and convolutions" {
    cat "$inputs/ggml-ops.txt" - "$inputs/ggml-ops.txt" >tests.txt <<'END'
  ADD(type=f32,ne=[1,1,8,1],nr=[1,1,1,1]): OK
"CUDA0","MUL_MAT","type_a=f16,type_b=f32,m=4,n=2,k=8,bs=[3,2],nr=[1,1],per=[0,1,2,3],k_v=16,o=1","support","1"
| CUDA0 | MUL_MAT | type_a=f16,type_b=f16,m=4,n=2,k=8,bs=[1,1],nr=[4,1] | 1.5 |
  MUL_MAT(type_a=f16,type_b=f16,m=4,n=2,k=8,bs=[3,2],nr=[1,1],k_v=16): OK
  MUL_MAT(type_a=f16,type_b=f16,m=4,n=2,k=8,bs=[2,3],nr=[1,1],per=[0,2,1,3]): OK
  MUL_MAT(type_a=q4_0,type_b=f32,m=4,n=2,k=32,bs=[1,1],nr=[1,1]): OK
  MUL_MAT_ID(type_a=f16,type_b=f32,n_mats=4,n_used=1,b=0,m=512,n=1,k=256): OK
  CONV_2D(ne_input=[9,7,3,2],ne_kernel=[3,2,3,4],type_kernel=f16,stride0=2,stride1=1,padding0=1,padding1=0,dilation0=1,dilation1=1,cwhn=0): OK
  CONV_3D(N=1,IC=3,ID=8,IH=7,IW=6,OC=4,KD=3,KH=2,KW=1,s0=1,s1=1,s2=2,p0=0,p1=1,p2=0,d0=1,d1=1,d2=1,type_kernel=f32): OK
  CONV_2D_DW(ne_input=[9,7,4,1],ne_kernel=[3,3,1,4],stride=1,padding=1,dilation=1,cwhn=1): OK
END
    imports "$(once 'gemm m=5 n=48 k=384 batch=6 type=f32' 'gemm m=2 n=4 k=8 batch=6 out=f32 lda=16 ldb=16' \
        'conv n=2 c=3 h=7 w=9 k=4 r=2 s=3 pad_w=1 stride_w=2 layout=nchw type=f32 filter_type=f16' \
        'conv n=1 c=4 h=7 w=9 k=4 r=3 s=3 pad_h=1 pad_w=1 groups=4 type=f32' 'gemm m=2 n=4 k=8 batch=4 shared=b out=f32' \
        'conv n=1 c=3 d=8 h=7 w=6 k=4 t=3 r=2 s=1 pad_h=1 stride_d=2 layout=nchw type=f32' 'grouped groups=4 m=1 n=512 k=256 out=f32')" tests.txt
    for reason in 'overlapping operands' 'type q4_0' 'the weight that they chose'; do
        expect_output "$reason (1x"
    done
}

# config MEMBERS: three layers of width 64.
config() { echo "{\"hidden_size\": 64, \"num_hidden_layers\": 3, \"num_attention_heads\": 4, $1}" >config.json; }

@test "a dense model's config gives its linear layers" {
    imports "$(printf 'gemm m=1 %s\n' 'n=1280 k=1280 count=40' 'n=3413 k=1280 count=20' 'n=1280 k=3413 count=10' \
        'n=41000 k=1280 count=1')" "$inputs/model-config.json"
    config '"dtype": "bfloat16", "x": Infinity, "text_config": {"model_type": "qwen2", "num_key_value_heads": 1,
        "head_dim": 32, "intermediate_size": 96, "vocab_size": 500}'
    imports "$(printf 'gemm m=7 %s\n' 'n=128 k=64 type=bf16 beta=1 bias=vector count=3' \
        'n=32 k=64 type=bf16 beta=1 bias=vector count=6' 'n=64 k=128 type=bf16 count=3' 'n=96 k=64 type=bf16 count=6' \
        'n=64 k=96 type=bf16 count=3' 'n=500 k=64 type=bf16 count=1')" config.json --tokens 7
    config '"model_type": "bert", "intermediate_size": 96, "vocab_size": 500'
    imports "$(printf 'gemm m=1 n=%s k=%s beta=1 bias=vector count=%s\n' 64 64 12 96 64 3 64 96 3)" config.json
}

@test "experts are grouped GEMMs, and quantized weights keep their types" {
    members='"model_type": "deepseek_v3", "intermediate_size": 96, "vocab_size": 500, "first_k_dense_replace": 1,
        "n_routed_experts": 8, "num_experts_per_tok": 2, "n_shared_experts": 2, "moe_intermediate_size": 20,
        "q_lora_rank": 24, "kv_lora_rank": 12, "qk_nope_head_dim": 6, "qk_rope_head_dim": 3, "v_head_dim": 5'
    config "$members"
    imports "$(printf 'gemm m=9 n=%s k=%s count=%s\n' 24 64 3 36 24 3 15 64 3 44 12 3 64 20 3 96 64 2 64 96 1 8 64 2 \
        40 64 4 64 40 2 500 64 1 && printf 'grouped groups=8 m=18 n=%s k=%s spread=random count=%s\n' 20 64 4 64 20 2)" \
        config.json --tokens 9
    while IFS='|' read -r settings keys; do
        config "$members, \"quantization_config\": {$settings}"
        run ridgeline import config.json
        expect_output "grouped groups=8 m=2 n=20 k=64 $keys count=4"
        expect_output 'gemm m=1 n=500 k=64 count=1'
    done <<'END'
"quant_method": "fp8", "weight_block_size": [128, 128]|type=e4m3 out=f16 scale=block
"quant_method": "gptq", "bits": 4, "group_size": 32, "sym": true|b_type=i4 group_size=32
"quant_method": "awq", "bits": 4, "group_size": 128|b_type=i4 zero_points=yes
"quant_method": "modelopt", "quant_algo": "FP8"|type=e4m3 out=f16 scale=tensor
"config_groups": {"group_0": {"weights": {"num_bits": 4, "type": "int", "group_size": 64, "symmetric": false}}}|b_type=i4 group_size=64 zero_points=yes
"config_groups": {"group_0": {"weights": {"num_bits": 8, "type": "int", "strategy": "channel"}, "input_activations": {"num_bits": 8}}}|type=i8 out=f16 scale=row
END
    config "$members"', "quantization_config": {"quant_method": "gptq", "bits": 3, "group_size": 32}'
    imports $'gemm m=1 n=8 k=64 count=2\ngemm m=1 n=500 k=64 count=1' config.json
    expect_output 'left out 30 GEMMs with quantized weights (gptq)'
}

@test "layers that quantization exempts keep the model's type" {
    config '"model_type": "deepseek", "intermediate_size": 96, "first_k_dense_replace": 1, "n_routed_experts": 8,
        "num_experts_per_tok": 2, "n_shared_experts": 1, "moe_intermediate_size": 20, "expert_dtype": "fp4",
        "quantization_config": {"quant_method": "fp8", "ignore": ["layers.0*", "layers.1.self_attn.o_proj",
        "visual.layers.2.self_attn", "layers.3.self_attn", "re:.*shared_experts.*", "re:.*mlp.gate$", "kv_b_proj"]}'
    imports "$(printf 'gemm m=1 n=%s k=%s count=%s\n' 64 64 8 64 '64 type=e4m3 out=f16 scale=tensor' 4 96 64 2 64 96 1 \
        8 64 2 20 64 4 64 20 2)" config.json
    expect_output 'left out 6 GEMMs with quantized weights (fp8, experts in fp4)'
    expect_output 'though the config exempts 1'
}

@test "a text_config takes its family's defaults, and a model without logits has no head" {
    echo '{"text_config": {"model_type": "gemma3_text", "hidden_size": 40, "num_hidden_layers": 1}}' >config.json
    imports "$(printf 'gemm m=1 n=%s k=%s count=%s\n' 2048 40 1 1024 40 2 40 2048 1 9216 40 2 40 9216 1 262208 40 1)" config.json
    expect_output 'defaults for intermediate_size, num_attention_heads, vocab_size, num_key_value_heads, head_dim'
    config '"model_type": "glm4", "architectures": ["Glm4Model"], "attention_bias": true, "intermediate_size": 96, "vocab_size": 5'
    imports "$(printf 'gemm m=1 n=%s k=%s count=%s\n' 64 '64 beta=1 bias=vector' 9 64 64 3 96 64 6 64 96 3)" config.json
}

@test "layers of one model may differ in their attention" {
    config '"model_type": "qwen3_5_text", "intermediate_size": 96, "full_attention_interval": 3, "linear_num_key_heads": 2,
        "linear_key_head_dim": 5, "linear_num_value_heads": 4, "linear_value_head_dim": 7'
    imports "$(printf 'gemm m=1 n=%s k=%s count=%s\n' 128 64 1 64 64 3 10 64 4 28 64 4 4 64 4 64 28 2 96 64 6 64 96 3)" config.json
    config '"model_type": "gemma4_text", "intermediate_size": 96, "head_dim": 5, "global_head_dim": 7, "attention_k_eq_v": true,
        "layer_types": ["sliding_attention", "full_attention", "full_attention"], "num_key_value_heads": 2,
        "num_global_key_value_heads": 1, "num_kv_shared_layers": 1, "use_double_wide_mlp": true, "hidden_size_per_layer_input": 3'
    imports "$(printf 'gemm m=1 n=%s k=%s count=%s\n' 20 64 1 10 64 2 64 20 1 28 64 2 7 64 1 64 28 2 9 64 1 3 64 3 64 3 3 \
        96 64 4 64 96 2 192 64 2 64 192 1)" config.json
}

@test "a config that cannot be read names the cause" {
    while IFS='|' read -r members message; do
        config "$members"
        refuses "$message" config.json
    done <<'END'
"model_type": "llama"|has no intermediate_size
"intermediate_size": -4|intermediate_size must be one whole number
"intermediate_size": 4,|not valid JSON
"intermediate_size": 4, "num_experts": 8|num_experts_per_tok
"is_encoder_decoder": true|encoder-decoder
"hybrid_override_pattern": "M*M"|cannot tell the layers
"per_layer_config": {"1": {"head_dim": 8}}|cannot tell the layers
END
    refuses 'tokens' "$inputs/model-config.json" --tokens 0
    refuses 'applies only to a model' "$inputs/tunableop.csv" --tokens 2
    refuses 'looks like a shape file' - <<<$'m,n,k\n1,2,3'
}

@test "a trace and the libraries' logs agree on fp8, int8, shared operands and three dimensions" {
    products=$(once 'gemm m=32 n=48 k=256 type=e4m3 scale=tensor' 'gemm m=32 n=80 k=256 type=e4m3 scale=row' \
        'gemm m=32 n=64 k=256 type=e4m3 b_type=e5m2 acc=fast scale=tensor beta=1 bias=vector' \
        'gemm m=32 n=256 k=512 type=e4m3 scale=block' 'gemm m=32 n=96 k=256 type=i8 out=i32' \
        'gemm m=32 n=160 k=64 layout=nn batch=3 shared=b type=bf16')
    convolutions=$(once conv{,' pass=dgrad',' pass=wgrad'}' n=1 c=8 d=5 h=6 w=7 k=16 t=3 r=2 s=1 pad_d=2 pad_w=1 stride_h=2 layout=nchw' \
        'conv n=2 c=8 d=5 h=6 w=7 k=24 t=3 r=3 s=3 pad_d=1 pad_h=1 pad_w=1 type=bf16' \
        'conv n=2 c=8 h=9 w=10 k=32 r=3 s=3 pad_h=1 pad_w=1 stride_h=2 stride_w=2 layout=nchw')
    groups=$(once 'grouped groups=4 m=64 n=112 k=128 spread=random type=bf16' \
        'grouped groups=3 m=128 n=144 k=64 layout=tn ragged=k spread=random type=bf16')
    imports "$products" "$captures/kinds.cublaslt.log.gz"
    imports "$convolutions" "$captures/kinds.cudnn.log.gz"
    refute_output 'left out'
    imports "$products"$'\n'"$convolutions"$'\n'"$groups" "$captures/kinds.trace.json.gz"
}
