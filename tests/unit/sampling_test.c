/* The table-based arithmetic against libm, and the samplers against theory. */
#include "support/support.h"

#include <math.h>

#include "core/distribution.h"
#include "core/histogram.h"
#include "core/random.h"

#define MS MILLISECOND

static void assert_near(double got, double expected, double error) {
    if (!(fabs(got - expected) <= error))
        fail_msg("%.12g is not within %g of %.12g", got, error, expected);
}

static void logarithms_and_exponentials_agree_with_libm(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 100000; i++) {
        uint64_t bits = random_nth(1, i) >> i % 60 | 2;
        double share = (double)(bits | 2) * 0x1p-64,
               exponent = 80 * random_share(random_nth(2, i)) - 40;
        if (bits >> 24) assert_near(real_exponential(bits), -log(share), 3e-6);
        assert_near(real_log(share), log(share), 1e-12);
        assert_near(real_exp(exponent) / exp(exponent), 1, 1e-12);
        if (bits >> 24) assert_near(erfc(-real_normal(bits) / sqrt(2)) / 2 / share, 1, 1e-5);
    }
    assert_int_equal(distribution_exponential(1e9, UINT64_MAX), 0);
    assert_near(real_exponential(0), 63 * log(2), 1e-9);
}

static void samplers_have_their_percentiles(void **state) {
    (void)state;
    static const percentile_point bounded[] = {{0.5, 10 * MS}, {0.99, 59 * MS}, {1, 100 * MS}};
    static const percentile_point tailed[] = {{0.5, 10 * MS}, {0.9, 30 * MS}};
    const struct {
        distribution shape;
        double p50, p90, p99; /* in ms */
    } cases[] = {
        {{DISTRIBUTION_EXPONENTIAL, .first = 10 * MS}, 10 * log(2), 10 * log(10), 10 * log(100)},
        {{DISTRIBUTION_UNIFORM, .first = 10 * MS, .second = 110 * MS}, 60, 100, 109},
        {{DISTRIBUTION_NORMAL, .first = 100 * MS, .second = 10 * MS}, 100, 112.816, 123.263},
        {distribution_lognormal(10 * MS, 100 * MS), 10, 10 * pow(10, 1.28155 / 2.32635), 100},
        {{DISTRIBUTION_PERCENTILES, 3, .points = bounded}, 10, 50, 59},
        {{DISTRIBUTION_PERCENTILES, 2, .points = tailed}, 10, 30, 30 + 20 * log(10) / log(5)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        histogram counts = {0};
        for (uint64_t n = 0; n < 400000; n++)
            assert_true(
                histogram_add(&counts, distribution_sample(&cases[i].shape,
                                                           random_nth(random_nth(0, i), n), NULL)));
        assert_near(nanos_to_ms(histogram_percentile(&counts, 0.5)) / cases[i].p50, 1, 0.02);
        assert_near(nanos_to_ms(histogram_percentile(&counts, 0.9)) / cases[i].p90, 1, 0.02);
        assert_near(nanos_to_ms(histogram_percentile(&counts, 0.99)) / cases[i].p99, 1, 0.04);
        histogram_free(&counts);
    }
}

/* Draws for two purposes, and for neighbouring operations, fall evenly on a 16 by 16 grid. */
static void draws_are_independent(void **state) {
    (void)state;
    enum { CELLS = 256, DRAWS = 256000 };
    for (int by_neighbour = 0; by_neighbour < 2; by_neighbour++) {
        double cells[CELLS] = {0}, chi_squared = 0;
        for (uint64_t n = 0; n < DRAWS; n++) {
            uint64_t first = random_nth(random_nth(7, 2 * n), 0);
            uint64_t second = by_neighbour ? random_nth(random_nth(7, 2 * n + 1), 0)
                                           : random_nth(random_nth(7, 2 * n), 1);
            cells[first >> 60 << 4 | second >> 60]++;
        }
        for (int i = 0; i < CELLS; i++) chi_squared += (cells[i] - 1000) * (cells[i] - 1000) / 1000;
        assert_near(chi_squared, CELLS - 1, 4 * sqrt(2 * (CELLS - 1)));
    }
}

static void percentiles_are_within_one_percent_at_every_scale(void **state) {
    (void)state;
    for (nanos unit = 1; unit < TIME_LIMIT / 1000; unit *= 7) {
        histogram odd = {0}, even = {0};
        for (nanos i = 1000; i > 0; i--) assert_true(histogram_add(i % 2 ? &odd : &even, i * unit));
        assert_true(histogram_merge(&odd, &even));
        for (int rank = 1; rank <= 1000; rank++)
            assert_near((double)histogram_percentile(&odd, rank / 1000.0) / (double)(rank * unit),
                        1, 0.01);
        assert_int_equal(odd.most, 1000 * unit);
        histogram_free(&odd);
        histogram_free(&even);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logarithms_and_exponentials_agree_with_libm),
        cmocka_unit_test(samplers_have_their_percentiles),
        cmocka_unit_test(draws_are_independent),
        cmocka_unit_test(percentiles_are_within_one_percent_at_every_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
