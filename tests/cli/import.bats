#!/usr/bin/env bats
# shellcheck disable=SC2154 # import.bash sets $captures
load ../helper
load import

@test "a cuBLASLt log and a trace give the calls that were really made" {
    imports "$(cat "$captures/bert.calls")" "$captures/bert.cublaslt.log.gz"
    expect_output 'assumed: alpha=1'
    imports "$(cat "$captures/bert.calls")" "$captures/bert.trace.json.gz"
    imports "$(cat "$captures/resnet18.calls")" "$captures/resnet18.trace.json.gz"
}

@test "a cuBLAS log lacks the calls with a bias, and says so" {
    imports "$(grep -v bias "$captures/bert.calls")" "$captures/bert.cublas.log.gz"
    expect_output 'straight to cuBLASLt'
    expect_output 'alpha=1 and beta=0'
}

@test "both logs cover types, orders, batches and epilogues" {
    through_cublas='gemm m=48 n=104 k=32 type=f32 ldb=40
gemm m=48 n=112 k=32 layout=tn acc=f16
gemm m=48 n=120 k=32 layout=nn batch=3 batching=pointers acc=f16
gemm m=48 n=128 k=32 layout=nn batch=3 batching=pointers
gemm m=48 n=136 k=32 layout=nn batch=3 shared=b type=f32
gemm m=48 n=144 k=32 layout=nn out=f32
gemm m=48 n=168 k=32 layout=nn type=f32 mul=tf32
gemm m=48 n=176 k=32 layout=nn type=f32 mul=tf32'
    imports "${through_cublas//$'\n'/$' count=1\n'} count=1" "$captures/variety.cublas.log.gz"
    expect_output 'left out: cublasDgemm'
    expect_output 'left out: cublasSgemv'
    imports "${through_cublas//$'\n'/$' beta=1 count=1\n'} beta=1 count=1
gemm m=160 n=1 k=48 layout=tn type=f32 beta=1 count=1
gemm m=64 n=48 k=32 layout=nn beta=1 count=1
gemm m=48 n=72 k=32 layout=nn batch=3 batching=pointers count=1
gemm m=48 n=80 k=32 layout=nn type=bf16 beta=1 bias=vector act=gelu count=1
gemm m=48 n=88 k=32 layout=nn beta=1 bias=vector act=relu count=1
gemm m=48 n=96 k=32 layout=nn type=f32 mul=tf32 count=1" "$captures/variety.cublaslt.log.gz"
    expect_output 'assumed: beta=1'
}

@test "files add up, from standard input too, among a program's own output" {
    { echo '{"step": 1}' && gzip -dc "$captures/bert.cublaslt.log.gz" && echo finished; } | sed 's/$/\r/' >app.log
    imports "$(awk -F 'count=' '{ print $1 FS 2 * $2 }' "$captures/bert.calls")" - "$captures/bert.trace.json.gz" <app.log
}

@test "what no case can state is left out with its line" {
    gzip -dc "$captures/bert.cublaslt.log.gz" | sed -n 1,3p |
        sed '2s/R_16F/R_4F_E2M1/; 3s/ computeDesc.*//' >app.log
    imports 'gemm m=1024 n=1024 k=1024 beta=1 bias=vector count=1' app.log
    expect_output 'left out: matrices of type R_4F_E2M1 (1x, first at app.log:2)'
    expect_output 'left out: an incomplete line (1x, first at app.log:3)'
}

@test "a trace counts an autocast operator once, with the types that ran" {
    {
        event bmm 0 10 float '[[2,3,4],[2,4,5]]' '[[12,4,1],[20,5,1]]'
        event bmm 2 5 c10::BFloat16 '[[2,3,4],[2,4,5]]' '[[12,4,1],[20,5,1]]'
        event mm 3 1 c10::BFloat16 '[[3,4],[4,5]]' '[[4,1],[5,1]]'
        event addmm 20 5 c10::Half '[[3,5],[3,4],[4,5],[],[]]' '[[5,1],[1,8],[1,4],[],[]]' '"","","","2","0.5"'
        event mm 30 5 double '[[3,4],[4,5]]' '[[4,1],[5,1]]'
        event _scaled_dot_product_flash_attention 40 5 c10::Half '[]' '[]'
    } | trace
    imports 'gemm m=3 n=5 k=4 layout=nn batch=2 type=bf16 count=1
gemm m=3 n=5 k=4 layout=tt lda=8 alpha=0.5 beta=2 count=1' trace.json
    expect_output 'left out: tensors of type double'
    expect_output 'left out: aten::_scaled_dot_product_flash_attention'
}

@test "transposed and 1-D convolutions are restated" {
    {
        event convolution 0 5 c10::Half '[[1,8,5,5],[8,2,3,3],[],[],[],[],[],[],[]]' '[[200,25,5,1],[18,9,3,1]]' \
            '"","","","[2, 2]","[1, 1]","[1, 1]","True","[1, 0]","2"'
        event convolution 10 5 c10::Half '[[2,4,100],[6,4,5],[6],[],[],[],[],[],[]]' '[[400,100,1],[20,5,1]]' \
            '"","","","[3]","[2]","[1]","False","[0]","1"'
    } | trace
    imports 'conv pass=dgrad n=1 c=4 h=10 w=9 k=8 r=3 s=3 pad_h=1 pad_w=1 stride_h=2 stride_w=2 groups=2 layout=nchw count=1
conv n=2 c=4 h=1 w=100 k=6 r=1 s=5 pad_w=2 stride_w=3 layout=nchw beta=1 bias=vector count=1' trace.json
}

@test "profiler commands multiply out, and column-major results swap m and n" {
    cat >sweep.sh <<'END'
#!/bin/sh
# cutlass_profiler --m=7
./tools/cutlass_profiler --operation=Gemm --m=8:28:8,64 --n=2 --k=3 \
    --A=f16:column --B="f16:column" --C=f32:column --accumulator-type=f32 --cta_m=128 | tee log
cutlass_profiler --m=8 --n=2 --k=3 --A=bf16:row --B=*:row --C=bf16:row --split_k_slices=1,2 --beta=2.5
cutlass_profiler --operation=conv2d --conv_kind=wgrad --n=2 --c=8 --h=5 --w=6 --k=4 --r=1 --s=1 --pad_h=0
cutlass_profiler --kernels=sgemm --m=8
cutlass_profiler --operation=Trmm --n=1; cutlass_profiler --m=$M
END
    imports "$(printf 'gemm m=2 n=%s k=3 layout=nn out=f32 count=1\n' 8 16 24 64)
gemm m=8 n=2 k=3 layout=nn type=bf16 beta=2.5 split_k=1 count=1
gemm m=8 n=2 k=3 layout=nn type=bf16 beta=2.5 split_k=2 split_mode=serial count=1
conv pass=wgrad n=2 c=8 h=5 w=6 k=4 r=1 s=1 pad_w=1 count=1
gemm m=1024 n=8 k=1024 type=f32 count=1" sweep.sh
    expect_output 'assumed: --pad_w=1'
    expect_output 'left out: --operation=Trmm (1x, first at sweep.sh:8)'
    expect_output 'M is no valid number'
}

@test "damaged, foreign and runaway input is refused" {
    refuses 'cannot read absent.log' absent.log
    refuses 'unrecognised format' "$captures/README.md"
    touch empty
    refuses 'the file is empty' empty
    head -c 2000 "$captures/resnet18.trace.json.gz" >cut.gz
    refuses 'gzip data is cut short' cut.gz
    gzip -dc "$captures/bert.trace.json.gz" | sed -n 1,900p >cut.json
    refuses 'cut.json:900: the JSON is cut short' cut.json
    echo '{"a": 1}' >other.json
    refuses 'no traceEvents' other.json
    echo '[{"name": "aten::mm", "ph": "X"}]' >bare.json
    refuses 'record_shapes=True' bare.json
    echo 'cutlass_profiler --m=1:100000 --n=1:100000' >sweep.sh
    refuses 'sweep.sh:1: too many cases' sweep.sh
}

@test "memory does not grow with the log" {
    (ulimit -v 60000 && ridgeline --version) >/dev/null 2>&1 || skip "this build needs more address space"
    line=$(gzip -dc "$captures/bert.cublaslt.log.gz" | sed -n 1p)
    yes "$line" | head -n 150000 | (ulimit -v 60000 && ridgeline import -) >app.suite
    grep -q 'count=150000$' app.suite
}
