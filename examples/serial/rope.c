#include "rope.h"

#include "memory.h"

#include <string.h>

static struct rope *new_leaf(size_t count)
{
    struct rope *leaf = obtained(malloc(sizeof *leaf + count * sizeof *leaf->keys));
    *leaf = (struct rope){.count = count, .keys = (uint32_t *)(leaf + 1)};
    return leaf;
}

static void copy_keys(const struct rope *rope, uint32_t *out)
{
    for (; rope->left; rope = rope->right) {
        copy_keys(rope->left, out);
        out += rope->left->count;
    }
    memcpy(out, rope->keys, rope->count * sizeof *out);
}

struct rope *rope_create(const uint32_t *keys, size_t count)
{
    if (count == 0)
        return NULL;
    if (count > FEW_KEYS) {
        struct rope *left = rope_create(keys, count / 2);
        return rope_join(left, rope_create(keys + count / 2, count - count / 2));
    }
    struct rope *leaf = new_leaf(count);
    memcpy(leaf->keys, keys, count * sizeof *keys);
    return leaf;
}

void rope_free(struct rope *rope)
{
    if (!rope)
        return;
    rope_free(rope->left);
    rope_free(rope->right);
    free(rope);
}

size_t rope_count(const struct rope *rope)
{
    return rope ? rope->count : 0;
}

struct rope *rope_join(struct rope *left, struct rope *right)
{
    if (!left || !right)
        return left ? left : right;
    struct rope both = {.count = left->count + right->count, .left = left, .right = right};
    if (both.count > FEW_KEYS)
        return memcpy(obtained(malloc(sizeof both)), &both, sizeof both);
    /* Otherwise each filter would leave shorter leaves than the last. */
    struct rope *leaf = new_leaf(both.count);
    copy_keys(&both, leaf->keys);
    free(left);
    free(right);
    return leaf;
}

struct rope *rope_filter_leaf(const struct rope *leaf, struct band band)
{
    uint32_t kept[FEW_KEYS];
    size_t count = 0;
    /* Every key is stored, and then perhaps overwritten, so that there is no branch to guess. */
    for (size_t i = 0; i < leaf->count; i++) {
        uint32_t key = leaf->keys[i];
        kept[count] = key;
        count += key - band.from < band.to - band.from;
    }
    return count ? rope_create(kept, count) : NULL;
}

static uint32_t key_at(const struct rope *rope, size_t index)
{
    if (!rope->left)
        return rope->keys[index];
    size_t before = rope->left->count;
    return index < before ? key_at(rope->left, index) : key_at(rope->right, index - before);
}

void rope_choose_bands(const struct rope *rope, struct band bands[BAND_COUNT])
{
    uint32_t three[] = {key_at(rope, 0), key_at(rope, rope->count / 2),
                        key_at(rope, rope->count - 1)};
    keys_sort_few(three, 3, three);
    uint64_t pivot = three[1];
    bands[BAND_BELOW] = (struct band){0, pivot};
    bands[BAND_EQUAL] = (struct band){pivot, pivot + 1};
    bands[BAND_ABOVE] = (struct band){pivot + 1, UINT64_C(1) + UINT32_MAX};
}

bool rope_is_sorted(const struct rope *rope, uint64_t fingerprint)
{
    uint32_t *keys = obtained(malloc(rope->count * sizeof *keys));
    copy_keys(rope, keys);
    bool sorted = keys_are_sorted(keys, rope->count, fingerprint);
    free(keys);
    return sorted;
}
