#!/usr/bin/env bats
# Shape files as data frames, documents and other benchmarks write them.
load ../helper

@test "other programs' tables are read, under any name and on standard input" {
    while IFS='>' read -r content expected; do
        printf '%b\n' "$content" | tee s.csv >s.txt
        for file in s.csv s.txt -; do
            expect_equal "$(ridgeline list "$file" <s.csv)" "$(printf '%b' "$expected")"
        done
    done <<'END'
,m,n,k\n0,128,256,64>gemm m=128 n=256 k=64
```csv\n"# m","n","k"\n1.0,2.0,3.0\n```>gemm m=1 n=2 k=3
Unnamed: 0,m,n,k\n0,1,2,3>gemm m=1 n=2 k=3
## Shapes\n|   | **m** | `n` | k |\n|--:|:-:|---|---|\n| 0 | 1 | 2 | 3 |>gemm m=1 n=2 k=3
# m,n,k\n128,256,64>gemm m=128 n=256 k=64
# Layers\n#name m n k\nk 1 2 3\nout 4 5 6>gemm m=1 n=2 k=3\ngemm m=4 n=5 k=6
# m,n,k,batch\nk,n,m\n#4,5,6\n1,2,3>gemm m=3 n=2 k=1
B,M,N,K\n6, 20, 896, 1792>gemm m=20 n=896 k=1792 batch=6
M,K,N,Bias\n7300,448,1664,1664\n12,896,320,>gemm m=7300 n=1664 k=448 beta=1 bias=vector\ngemm m=12 n=320 k=896
M,N,K,bias,dtype,outdtype\n4,5,6,False,torch.bfloat16,torch.float32\n1,2,3,True,torch.float16,torch.float16>gemm m=4 n=5 k=6 type=bf16 out=f32\ngemm m=1 n=2 k=3 beta=1 bias=vector
m,n,k,bias,beta\n1,2,3,2.0,0.5\n1,2,3,vector,>gemm m=1 n=2 k=3 beta=0.5 bias=vector\ngemm m=1 n=2 k=3 bias=vector
B,c,h,w,k,r,s,bias\n2,3,4,5,6,1,1,6>conv n=2 c=3 h=4 w=5 k=6 r=1 s=1 beta=1 bias=vector
     M   N  K  batch\n3   16  32  8    NaN\n12   1   2  3    4.0>gemm m=16 n=32 k=8\ngemm m=1 n=2 k=3 batch=4
+--+\n| m | n | k |\n+==+\n| **1** | `2` | 3 |>gemm m=1 n=2 k=3
batch_size,M,N,K,Time (ms),TFLOPs\n2,1,2,3,0.1,7>gemm m=1 n=2 k=3 batch=2
M,N,K,dtype,scaleAB,bpreshuffle\n1,2,3,half,False,False\n1,2,3,fp8,True,True>gemm m=1 n=2 k=3\ngemm m=1 n=2 k=3 type=e4m3 scale=tensor
END
}

@test "text below a Markdown table is counted, and layers and models are labels" {
    run -0 --separate-stderr ridgeline list --labels - <<<$'| Model | Layer | m | n | k |\n|-|-|-|-|-|\n| Big 7B | up | 1 | 2 | 3 |\n\nTimed twice.'
    expect_equal "$output" 'gemm m=1 n=2 k=3 name=up tag="Big 7B"'
    expect_output 'left out 1 line of text outside the table'
}

@test "rows are never read under the wrong headings" {
    run -2 ridgeline list - <<<$'# m,n,k\n1,2,3\n# n,k,m\n2,3,1'
    expect_output '-:3: a second header has other columns'
    run -2 ridgeline list - <<<$'   m  n  k  batch\n1  1  2  3  4\n2  1  2  3'
    expect_output 'it ends before column batch'
    run -2 ridgeline list - <<<$'m n k\n1 2 3 4'
    expect_output 'has no heading'
}

@test "a suite whose comments look like a table is still a suite" {
    expect_equal "$(ridgeline list - <<<$'# m,n,k\ngemm m=1,2,3 n=1 k=1')" "$(printf 'gemm m=%s n=1 k=1\n' 1 2 3)"
}

@test "a numbered name may start with #, and rows behind a # are counted" {
    printf '%s\n' name,m,n,k '#1 qkv,1,1,1' '# old,2,1,1' '#older,3,1,1' '"#new",4,1,1' '# a remark' >s.csv
    run -0 --separate-stderr ridgeline list s.csv --labels
    expect_equal "$output" $'gemm m=1 n=1 k=1 name="#1 qkv"\ngemm m=4 n=1 k=1 name="#new"'
    expect_output 's.csv: left out 2 rows behind a #, first on line 3'
}

@test "a bias of another length, a row of sums and a spreadsheet's error are refused" {
    run -2 ridgeline list - <<<$'m,n,k,bias\n4,5,6,4'
    expect_output '-:2: a bias of length 4 does not fit n=5'
    run -2 ridgeline list - <<<$',m,n,k\n0,1,2,3\nTotal,1,2,3'
    expect_output 'looks like a row of sums'
    run -2 ridgeline list - <<<$'m,n,k\n1,2,3\n#REF!,2,3'
    expect_output "not '#REF!'"
}

@test "a pair for both axes stays a list, with a hint" {
    run -0 --separate-stderr ridgeline list 'conv n=1 c=1 h=9 w=9 k=1 r=1 s=1 pad=0,9 stride=1,2'
    expect_equal "${#lines[@]}" 4
    expect_output 'write pad_h=0 pad_w=9'
    expect_output 'write stride_h=1 stride_w=2'
    run -0 --separate-stderr ridgeline list edge conv 'conv n=1 c=1 h=9 w=9 k=1 r=1 s=1 pad_h=0,9 stride=1:2'
    refute_output 'for one case'
}
