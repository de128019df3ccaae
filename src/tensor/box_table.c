/*
 * The boxes are halved again and again, across the axis along which they are spread most widely,
 * and each half remembers its hull. For p boxes that takes about p log p steps, and a search takes
 * about log p for each box that it finds.
 */
#include "tensor/box_table.h"

#include <stdlib.h>

enum { BOXES_IN_A_LEAF = 8 };

static recycler unused = {.size = sizeof(box_table)};

/* A node stands for filled[first] up to filled[end]. */
typedef struct tree_node {
    int number, first, end;
} tree_node;

static bool is_leaf(tree_node self)
{
    return self.end - self.first <= BOXES_IN_A_LEAF;
}

static tree_node half_of(tree_node self, int which)
{
    const int middle = self.first + (self.end - self.first) / 2;
    return which == 0 ? (tree_node){2 * self.number, self.first, middle}
                      : (tree_node){2 * self.number + 1, middle, self.end};
}

static const box *filled_box(const box_table *self, int position)
{
    return &self->boxes[self->filled[position]];
}

/* Hoare's selection: no box of the first half then begins after any of the second. */
static void split_at_median(box_table *self, tree_node of, int axis)
{
    const int middle = half_of(of, 1).first;
    for (int low = of.first, high = of.end - 1; low < high;) {
        const int drawn = low + (int)(hash_step((uint64_t)low, high) % (uint64_t)(high - low + 1));
        const int64_t pivot = filled_box(self, drawn)->begin[axis];
        int left = low;
        int right = high;
        while (left <= right) {
            while (filled_box(self, left)->begin[axis] < pivot)
                left++;
            while (filled_box(self, right)->begin[axis] > pivot)
                right--;
            if (left > right)
                break;
            const int moved = self->filled[left];
            self->filled[left++] = self->filled[right];
            self->filled[right--] = moved;
        }
        low = middle > right ? left : low;
        high = middle < left ? right : high;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the number of ranks
static void build(box_table *self, tree_node of)
{
    box hull = *filled_box(self, of.first);
    int64_t last_begin[MOST_AXES] = {0};
    for (int i = of.first; i < of.end; i++)
        for (int k = 0; k < MOST_AXES; k++) {
            hull.begin[k] = min64(hull.begin[k], filled_box(self, i)->begin[k]);
            hull.end[k] = max64(hull.end[k], filled_box(self, i)->end[k]);
            last_begin[k] = max64(last_begin[k], filled_box(self, i)->begin[k]);
        }
    self->hulls[of.number] = hull;
    if (is_leaf(of))
        return;
    int widest = 0;
    for (int k = 1; k < MOST_AXES; k++)
        if (last_begin[k] - hull.begin[k] > last_begin[widest] - hull.begin[widest])
            widest = k;
    split_at_median(self, of, widest);
    build(self, half_of(of, 0));
    build(self, half_of(of, 1));
}

static void list_filled(box_table *self, int count)
{
    for (int i = 0; i < count; i++) {
        const box *const each = &self->boxes[i];
        if (box_is_empty(each))
            continue;
        self->filled[self->filled_count++] = i;
        self->largest.entries = max64(self->largest.entries, box_entries(each));
        for (int k = 0; k < MOST_AXES; k++)
            self->largest.extent[k] = max64(self->largest.extent[k], box_extent(each, k));
    }
}

box_table *plait_box_table_intern(plait_mesh *mesh, const box *boxes)
{
    const int count = mesh_size(mesh);
    const size_t nodes = 4 * (size_t)count / BOXES_IN_A_LEAF + 2;
    interned wanted = {.kind = &unused, .content_bytes = (size_t)count * sizeof(box), .mesh = mesh};
    box *const block = wanted.block =
        malloc(wanted.content_bytes + nodes * sizeof(box) + (size_t)count * sizeof(int));
    if (!block)
        return NULL;
    memcpy(block, boxes, wanted.content_bytes);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < MOST_AXES; k++)
            wanted.key = hash_step(hash_step(wanted.key, boxes[i].begin[k]), boxes[i].end[k]);

    bool is_new = false;
    box_table *const self = plait_intern(&wanted, &is_new);
    if (!is_new)
        return self;
    self->boxes = block;
    self->hulls = block + count;
    self->filled = (void *)(self->hulls + nodes);
    list_filled(self, count);
    if (self->filled_count > 0)
        build(self, (tree_node){1, 0, self->filled_count});
    return self;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the number of ranks
static bool search(const box_table *self, tree_node of, const box *within, box_visitor *visit,
                   void *data)
{
    if (!boxes_meet(&self->hulls[of.number], within))
        return true;
    if (!is_leaf(of))
        return search(self, half_of(of, 0), within, visit, data) &&
               search(self, half_of(of, 1), within, visit, data);
    for (int i = of.first; i < of.end; i++)
        if (boxes_meet(filled_box(self, i), within) &&
            !visit(group_rank(&self->kept.mesh->members, self->filled[i]), filled_box(self, i),
                   data))
            return false;
    return true;
}

bool plait_box_table_visit(const box_table *self, const box *within, box_visitor *visit, void *data)
{
    return self->filled_count == 0 ||
           search(self, (tree_node){1, 0, self->filled_count}, within, visit, data);
}

/* ---- Gaps ---- */

typedef struct coverage {
    box region;
    int64_t entries;
} coverage;

static bool add_coverage(int rank, const box *held, void *data)
{
    (void)rank;
    coverage *const sum = data;
    const box common = box_within(*held, &sum->region);
    sum->entries = capped_sum(sum->entries, box_entries(&common));
    return true;
}

static bool lacks_entries(const box_table *self, const box *region)
{
    coverage sum = {*region, 0};
    plait_box_table_visit(self, region, add_coverage, &sum);
    return sum.entries < box_entries(region);
}

/* Of a region that lacks entries, so does one half. */
bool plait_box_table_find_gap(const box_table *self, box whole, int64_t *index)
{
    if (!lacks_entries(self, &whole))
        return false;
    for (int k = 0; k < MOST_AXES; k++) {
        while (box_extent(&whole, k) > 1) {
            box lower = whole;
            lower.end[k] = whole.begin[k] + box_extent(&whole, k) / 2;
            if (lacks_entries(self, &lower))
                whole = lower;
            else
                whole.begin[k] = lower.end[k];
        }
        index[k] = whole.begin[k];
    }
    return true;
}
