/*
 * Takes words and numbers off a text. Each that is tried in vain is noted, so that a mistake can be
 * answered with all that could have stood there. After the first mistake, every step does nothing.
 */
#ifndef CLI_SCANNER_H
#define CLI_SCANNER_H

#include "base/pool.h"

enum { MOST_EXPECTED = 16 };

typedef struct expectation {
    const char *text;
    bool literal;
} expectation;

typedef struct scanner {
    const char *at; /* never a space */
    pool *memory;
    plait_status status;
    const char *mistake; /* where the text is wrong, unless the status is PLAIT_OK */
    expectation expected[MOST_EXPECTED];
    int expected_count;
} scanner;

scanner start_scanning(const char *text, pool *memory);

/* Takes the words, in any case and with any spaces between them, if they come next. */
bool take(scanner *in, const char *words);
/* The same, but it is a mistake if they do not. */
void require(scanner *in, const char *words);
void require_end(scanner *in);

/* `what` names the number in messages. */
bool at_number(scanner *in, const char *what);
/* After a mistake it returns `lowest`, which is harmless. */
int64_t take_number(scanner *in, const char *what, int64_t lowest, int64_t highest);
/* Takes from 1 to MOST_AXES numbers, with a separator between them, and returns how many. */
int take_numbers(scanner *in, const char *what, const char *separator, int64_t highest,
                 int64_t *numbers);
/* The character that follows the next number and its spaces, or 0 if no number comes next. */
char after_number(const scanner *in);

/* A mistake at the next character: none of what was tried stands there. */
void unexpected(scanner *in);
/* Any other mistake. Call it only while all is well, or it would hide the first. */
void mistake_at(scanner *in, const char *place, plait_status status);

/* Adds what was read to a list. It is a mistake if memory runs out. */
void keep_item(scanner *in, list *items, const void *item, size_t size);

#endif
