#include "client.h"

#define MODULE "$ORIGIN/run-jxl.so"

/* Odd, so that an even number of workers has to share the last input. */
enum { NESTED_INPUTS = 5 };

static void prepare_encode(struct plan *plan)
{
    prepare_client(plan, MODULE, "encoder", 1);
}

static void prepare_decode(struct plan *plan)
{
    prepare_client(plan, MODULE, "decoder", 1);
}

static void prepare_encodes(struct plan *plan)
{
    prepare_client(plan, MODULE, "encoder", NESTED_INPUTS);
}

static void prepare_decodes(struct plan *plan)
{
    prepare_client(plan, MODULE, "decoder", NESTED_INPUTS);
}

const struct workload jxl_workloads[] = {
    CLIENT_WORKLOAD("jxl/encode", "libjxl on input by input pixels", 768, 2048, prepare_encode),
    CLIENT_WORKLOAD("jxl/decode", "the same, decoded", 768, 2048, prepare_decode),
    CLIENT_WORKLOAD("jxl/nested-encode", "inside a cadge loop", 512, 1024, prepare_encodes),
    CLIENT_WORKLOAD("jxl/nested-decode", "the same, decoded", 512, 1024, prepare_decodes),
    {0},
};
