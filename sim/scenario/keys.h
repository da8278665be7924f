/* What the files of the key table share. Where a form's words stand for an enumeration, they are
 * in its order. */
#ifndef SCENARIO_KEYS_H
#define SCENARIO_KEYS_H

#include "scenario/grammar.h"
#include "scenario/model.h"

#define ALWAYS UINT32_MAX
#define FORM(...) (&(const form){__VA_ARGS__})
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})
#define KEYS(...) .keys = ((const keyword[]){__VA_ARGS__, {.name = NULL}})
#define KEY(key, shape, ...)                                                                       \
    { .name = (key), .form = (shape), .about = __VA_ARGS__ }
#define ONE_OF(...) FORM(WORDS(__VA_ARGS__))
#define LIST_OF(shape, least) FORM(.item = (shape), .least_items = (least), .wraps = true)
#define PAIR_OF(shape) .item = (shape), .least_items = 2, .most_items = 2
#define COUNT(from, to) .scalars = SCALAR_COUNT, .least = (from), .most = (to)
#define ONLY(kind) .kinds = BIT(kind)
#define PICKS(kind) .kinds = BIT(kind), .picks = true
#define NO_LIMIT WORDS("forever", "none", "unlimited")

extern const form text_form, name_form, flag_form, duration_form, period_form, limit_form,
    number_form, share_form, rate_form, status_form, passthrough_form;

#endif
