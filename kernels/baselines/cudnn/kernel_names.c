#include "kernel_names.h"

#include <cuda.h>
#include <dlfcn.h>

enum { MOST_NODES = 64 };

/* The runtime knows only the kernels of its own library, so the driver must be asked. It names them from 12.3
 * on. */
static bool is_named(cudaGraphNode_t node, const char *word) {
    static CUresult (*parameters_of)(CUgraphNode, CUDA_KERNEL_NODE_PARAMS *);
    static CUresult (*name_of)(const char **, CUfunction);
    void *driver = name_of ? NULL : dlopen("libcuda.so.1", RTLD_NOW);
    if (driver) {
        parameters_of = dlsym(driver, "cuGraphKernelNodeGetParams_v2");
        name_of = dlsym(driver, "cuFuncGetName");
    }
    CUDA_KERNEL_NODE_PARAMS parameters;
    const char *name = NULL;
    return parameters_of && name_of && !parameters_of(node, &parameters) &&
           !name_of(&name, parameters.func) && strcasestr(name, word);
}

/* The graph is never launched, so any address will do for the tensors. */
static cudaGraph_t capture(cudnnHandle_t handle, cudnnBackendDescriptor_t plan, const graph_spec *spec,
                           cudaStream_t stream, void *anywhere) {
    float one = 1;
    void *const addresses[ID_FIRST_VIRTUAL] = {[ID_A] = anywhere, [ID_B] = anywhere, [ID_C] = anywhere,
                                               [ID_D] = anywhere, [ID_ALPHA] = &one, [ID_BETA] = &one};
    builder with = {0};
    cudnnBackendDescriptor_t tensors = graph_bind(&with, spec, addresses, anywhere);
    cudaGraph_t graph = NULL;
    if (!with.status && !cudnnSetStream(handle, stream) &&
        !cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed)) {
        cudnnBackendExecute(handle, plan, tensors);
        cudaStreamEndCapture(stream, &graph);
    }
    builder_destroy(&with);
    return graph;
}

bool plan_runs_kernel_named(cudnnHandle_t handle, cudnnBackendDescriptor_t plan, const graph_spec *spec,
                            const char *word) {
    static cudaStream_t stream;
    static void *anywhere;
    const bool is_ready = (stream || !cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)) &&
                          (anywhere || !cudaMalloc(&anywhere, 1));
    cudaGraph_t graph = is_ready ? capture(handle, plan, spec, stream, anywhere) : NULL;
    cudaGraphNode_t nodes[MOST_NODES];
    size_t count = MOST_NODES;
    bool found = false;
    if (graph && !cudaGraphGetNodes(graph, nodes, &count))
        for (size_t i = 0; i < count && i < MOST_NODES; i++)
            found |= is_named(nodes[i], word);
    if (graph)
        cudaGraphDestroy(graph);
    cudaGetLastError(); /* an engine that cannot be captured leaves one behind */
    return found;
}
