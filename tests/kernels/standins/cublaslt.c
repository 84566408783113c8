/* cuBLASLt on the emulator: column-major products in float64, refusing what the real library refuses. */
#include <cublasLt.h>
#include <stdlib.h>

#include "kernels/element.h"
#include "tests/kernels/emulator/emulator.h"

typedef struct LtOperation {
    cublasComputeType_t compute;
    cudaDataType scale;
    int32_t transposes_a;
    uint32_t epilogue;
    const void *bias;
} Operation;

typedef struct LtLayout {
    BenchgateType type;
    size_t rows, columns, leading;
    int32_t batch;
    int64_t stride;
} Layout;

struct LtPreference {
    uint64_t workspace;
};

typedef struct {
    Operation operation;
    Layout a_layout, b_layout, d_layout;
    const void *a, *b, *c;
    void *d;
    double alpha, beta;
} Product;

static cublasStatus_t set(void *field, size_t field_size, const void *value, size_t size)
{
    if (size != field_size)
        return CUBLAS_STATUS_INVALID_VALUE;
    memcpy(field, value, size);
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t destroy(void *object)
{
    free(object);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle)
{
    static char only;
    *handle = (cublasLtHandle_t)&only;
    return CUBLAS_STATUS_SUCCESS;
}

size_t cublasLtGetVersion(void)
{
    return 130102;
}

const char *cublasLtGetStatusString(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_NOT_SUPPORTED ? "not supported" : "an invalid value was passed";
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *operation, cublasComputeType_t compute,
                                        cudaDataType scale)
{
    *operation = malloc(sizeof **operation);
    **operation = (Operation){.compute = compute, .scale = scale};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation, int which, const void *value,
                                              size_t size)
{
    if (which == CUBLASLT_MATMUL_DESC_TRANSA)
        return set(&operation->transposes_a, sizeof operation->transposes_a, value, size);
    if (which == CUBLASLT_MATMUL_DESC_EPILOGUE)
        return set(&operation->epilogue, sizeof operation->epilogue, value, size);
    return set(&operation->bias, sizeof operation->bias, value, size);
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation)
{
    return destroy(operation);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading)
{
    static const BenchgateType types[] = {
        [CUDA_R_32F] = BENCHGATE_FP32,  [CUDA_R_16F] = BENCHGATE_FP16,  [CUDA_R_8I] = BENCHGATE_INT8,
        [CUDA_R_32I] = BENCHGATE_INT32, [CUDA_R_16BF] = BENCHGATE_BF16, [CUDA_R_8F_E4M3] = BENCHGATE_FP8,
    };
    if (leading < (int64_t)rows)
        return CUBLAS_STATUS_INVALID_VALUE;
    *layout = malloc(sizeof **layout);
    **layout = (Layout){types[type], rows, columns, (size_t)leading, 1, 0};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout, int which, const void *value,
                                                size_t size)
{
    if (which == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)
        return set(&layout->batch, sizeof layout->batch, value, size);
    return set(&layout->stride, sizeof layout->stride, value, size);
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout)
{
    return destroy(layout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *preference)
{
    *preference = calloc(1, sizeof **preference);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference, int which,
                                                    const void *value, size_t size)
{
    (void)which;
    return set(&preference->workspace, sizeof preference->workspace, value, size);
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference)
{
    return destroy(preference);
}

static bool has_kernel(const Operation *operation, const Layout *a, const Layout *d)
{
    bool is_integer = operation->compute == CUBLAS_COMPUTE_32I;
    if (is_integer != (a->type == BENCHGATE_INT8) || is_integer != (operation->scale == CUDA_R_32I))
        return false;
    if (a->type == BENCHGATE_INT8)
        return d->type == BENCHGATE_INT32 && operation->transposes_a && a->leading % 4 == 0 &&
               d->leading % 4 == 0;
    if (a->type == BENCHGATE_FP8)
        return d->type == BENCHGATE_BF16 && operation->transposes_a && a->leading % 16 == 0 &&
               d->leading % 8 == 0;
    return d->type == a->type && (operation->compute == CUBLAS_COMPUTE_32F || a->type == BENCHGATE_FP32);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t *results, int *found)
{
    size_t m = operation->transposes_a ? a->columns : a->rows;
    size_t k = operation->transposes_a ? a->rows : a->columns;
    if (!handle || wanted < 1 || m != d->rows || k != b->rows || b->columns != d->columns ||
        a->type != b->type || c->type != d->type || a->batch != d->batch || b->batch != d->batch)
        return CUBLAS_STATUS_INVALID_VALUE;
    *found = has_kernel(operation, a, d);
    results->algo.data[0] = preference->workspace;
    return *found ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t *algorithm,
                                                    cublasLtMatmulAlgoConfigAttributes_t which, void *value,
                                                    size_t size, size_t *written)
{
    (void)algorithm;
    *written = sizeof(int32_t);
    return set(value, size, &(int32_t){10 + (int32_t)which}, sizeof(int32_t));
}

static size_t place(const Layout *layout, size_t matrix, size_t row, size_t column)
{
    return matrix * (size_t)layout->stride + column * layout->leading + row;
}

/* One matrix of a batch, with the dimension that is summed over running fastest. */
static double *unpack(const Product *product, const Layout *layout, const void *data, size_t matrix,
                      bool sums_rows)
{
    const ElementFormat tf32 = {8, 10, 0x3FBFF};
    bool rounds = product->operation.compute == CUBLAS_COMPUTE_32F_FAST_TF32;
    double *values = calloc(layout->rows * layout->columns, sizeof *values);
    for (size_t column = 0; column < layout->columns; column++) {
        for (size_t row = 0; row < layout->rows; row++) {
            double value = element_load(layout->type, data, place(layout, matrix, row, column));
            values[sums_rows ? column * layout->rows + row : row * layout->columns + column] =
                rounds ? element_widen(tf32, element_narrow(tf32, (float)value)) : value;
        }
    }
    return values;
}

static void multiply_one(const Product *product, size_t matrix)
{
    const Layout *d = &product->d_layout;
    size_t depth = product->b_layout.rows;
    double *a = unpack(product, &product->a_layout, product->a, matrix, product->operation.transposes_a);
    double *b = unpack(product, &product->b_layout, product->b, matrix, true);
    for (size_t column = 0; column < d->columns; column++) {
        for (size_t row = 0; row < d->rows; row++) {
            double sum = 0;
            for (size_t i = 0; i < depth; i++)
                sum += a[row * depth + i] * b[column * depth + i];
            sum *= product->alpha;
            if (product->beta != 0)
                sum += product->beta * element_load(d->type, product->c, place(d, matrix, row, column));
            if (product->operation.epilogue == CUBLASLT_EPILOGUE_BIAS)
                sum += element_load(d->type, product->operation.bias, row);
            element_store(d->type, product->d, place(d, matrix, row, column), sum);
        }
    }
    free(a);
    free(b);
}

static bool multiply(void *data)
{
    const Product *product = data;
    for (int32_t matrix = 0; matrix < product->d_layout.batch; matrix++)
        multiply_one(product, (size_t)matrix);
    return true;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha,
                              const void *a, cublasLtMatrixLayout_t a_layout, const void *b,
                              cublasLtMatrixLayout_t b_layout, const void *beta, const void *c,
                              cublasLtMatrixLayout_t c_layout, void *d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspace_size,
                              cudaStream_t stream)
{
    if (!handle || !stream || c_layout != d_layout || workspace_size < algorithm->data[0])
        return CUBLAS_STATUS_INVALID_VALUE;
    emulator_check_reachable(workspace, workspace_size);
    BenchgateType scale = operation->scale == CUDA_R_32I ? BENCHGATE_INT32 : BENCHGATE_FP32;
    Product product = {*operation,
                       *a_layout,
                       *b_layout,
                       *d_layout,
                       a,
                       b,
                       c,
                       d,
                       element_load(scale, alpha, 0),
                       element_load(scale, beta, 0)};
    emulator_enqueue("matmul", multiply, &product, sizeof product);
    return CUBLAS_STATUS_SUCCESS;
}
