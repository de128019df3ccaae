/*
 * Fills a target from several sources whose rows alternate in it. All are read side by side while
 * the target is written in order, which is as fast as copying one long stretch. Sources that are
 * row-major are transposed on the way.
 */
#include "copy/local/merge.h"

enum { FRAGMENTS = 256 };

/* The kernels either stream or scale, and take a source's stretches one by one. */
bool plait_suits_interleaving(const patch *self, const region *from, bool transposing,
                              const transform *how, const region *to)
{
    const int64_t size = size_of(to->type);
    const int inner = transposing ? COL : ROW;
    const run_list *const cols = self->common[COL];
    if (transform_scales(how) == how->stream || from->type != to->type || to->stride[ROW] != size ||
        from->stride[inner] != size || (transposing && size != 4 && size != 8 && size != 16))
        return false;
    return (transposing && cols->gapless[to->by[COL]] && cols->gapless[from->by[COL]]) ||
           !has_short_runs(self->common[inner], size);
}

void plait_interleave(const kernel_set *kernels, const merge *self, bool transposing,
                      const transform *how)
{
    const final_write last = final_write_for(kernels, how, self->to->type);
    interleaver *const kernel = transposing ? kernels->interleave_transposed : kernels->interleave;
    for (int64_t col = self->patches->begin[COL]; col < self->patches->end[COL];) {
        const byte *columns[MOST_INTERLEAVED];
        for (int i = 0; i < self->count; i++)
            columns[i] = merge_source_line(self, i, col);
        merge_cursor at;
        merge_start(self, &at);
        lines job;
        do {
            job = merge_lines(self, col, at.position);
            fragment fragments[FRAGMENTS];
            int count = 0;
            for (; count < FRAGMENTS && at.position < at.end; count++) {
                const merged_stretch next = merge_next(self, &at);
                fragments[count] =
                    (fragment){columns[next.source] + next.offset,
                               self->from[next.source].stride[transposing ? ROW : COL],
                               next.length * last.size};
            }
            kernel(&job, fragments, count, &last);
        } while (at.position < at.end);
        col += job.count;
    }
}
