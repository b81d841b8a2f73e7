/* The viewer's arithmetic: zooming, folding rows into bands, and clipping lines. */
#include "viewer/chart/bands.h"
#include "viewer/chart/line.h"

static struct range thousand(void)
{
    return (struct range){.length = 1000, .highest = 1000, .least_length = 10};
}

static void test_zoom_keeps_its_anchor_still(void)
{
    struct range range = thousand();
    range_zoom(&range, 4, 0.3);
    g_assert_cmpfloat_with_epsilon(range.length, 250, 1e-9);
    g_assert_cmpfloat_with_epsilon(range_value_at(&range, 0.3), 300, 1e-9);
}

static void test_view_stays_within_its_limits(void)
{
    struct range range = thousand();
    range_zoom(&range, 1e9, 0.5);
    g_assert_cmpfloat(range.length, ==, 10);
    range_pan(&range, 1e6);
    g_assert_cmpfloat(range.start, ==, 990);
    range_zoom(&range, 1e-9, 0.5);
    g_assert_cmpfloat(range.start, ==, 0);
    g_assert_cmpfloat(range.length, ==, 1000);
}

/* Runs of chosen and unchosen rows, of random lengths. */
static GArray *choose_rows(GRand *random, uint32_t timeline_rows)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    int mean_run = g_rand_int_range(random, 2, 400);
    bool is_chosen = true;
    for (uint32_t row = 0; row < timeline_rows; row++) {
        if (is_chosen)
            g_array_append_val(rows, row);
        is_chosen ^= g_rand_int_range(random, 0, mean_run) == 0;
    }
    return rows;
}

static void check_band(const GArray *bands, uint32_t index, const GArray *rows)
{
    const struct band *band = bands_at(bands, index);
    g_assert_cmpuint(band->first_row, ==, band->lane << (GROUP_SHIFT * band->level));
    for (uint32_t i = 0; i < band->row_count; i++) {
        g_assert_cmpuint(g_array_index(rows, uint32_t, band->first_place + i), ==,
                         band->first_row + i);
        double depth = bands_depth_of_place(bands, band->first_place + i);
        g_assert_cmpuint(bands_row_at_depth(bands, depth), ==, band->first_row + i);
    }
}

static void test_bands_hold_each_chosen_row_once_and_no_other(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        uint32_t timeline_rows = g_rand_int_range(random, 1, 3000);
        g_autoptr(GArray) rows = choose_rows(random, timeline_rows);
        int count = g_rand_int_range(random, 1, (int)rows->len + 1);
        int first = g_rand_int_range(random, 0, (int)rows->len - count + 1);
        g_autoptr(GArray) bands =
            bands_choose(timeline_rows, rows, &(struct range){first, count}, 100);

        uint32_t place = bands_at(bands, 0)->first_place;
        g_assert_cmpuint(place, <=, first);
        for (uint32_t index = 0; index < bands->len; index++) {
            g_assert_cmpuint(bands_at(bands, index)->first_place, ==, place);
            check_band(bands, index, rows);
            place += bands_at(bands, index)->row_count;
        }
        g_assert_cmpuint(place, >=, first + count);
    }
}

static void test_rows_fold_only_as_far_as_they_must(void)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; row < 1000; row++)
        g_array_append_val(rows, row);
    const uint32_t room_and_bands[][2] = {{1000, 1000}, {999, 250}, {249, 63}, {1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(room_and_bands); i++) {
        struct range places = thousand();
        g_autoptr(GArray) bands = bands_choose(1000, rows, &places, room_and_bands[i][0]);
        g_assert_cmpuint(bands->len, ==, room_and_bands[i][1]);
    }
}

static void test_lines_never_leave_their_pixels(void)
{
    enum {
        SIDE = 24,
        BORDER = 4,
        STRIDE = SIDE + 2 * BORDER
    };
    uint32_t image[STRIDE][STRIDE] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 20000; round++) {
        int scale = 1 + round % 2, logical_side = SIDE / scale;
        struct pixels pixels = {&image[BORDER][BORDER], STRIDE, SIDE, SIDE, scale};
        double reach = round % 3 ? 2 * SIDE : 1e13;
        struct line line = {
            g_rand_double_range(random, -reach, reach), g_rand_int_range(random, -SIDE, 2 * SIDE),
            g_rand_int_range(random, -SIDE, 2 * SIDE), g_rand_int_range(random, -SIDE, 2 * SIDE)};
        if (line_clip(&line, logical_side, logical_side))
            line_blend(&pixels, &line, 0xffffff, 1);
    }
    for (int y = 0; y < STRIDE; y++)
        for (int x = 0; x < STRIDE; x++) {
            bool is_inside = MIN(x, y) >= BORDER && MAX(x, y) < BORDER + SIDE;
            g_assert_cmpint(image[y][x] != 0, ==, is_inside);
        }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/zoom/keeps-its-anchor-still", test_zoom_keeps_its_anchor_still);
    g_test_add_func("/zoom/stays-within-limits", test_view_stays_within_its_limits);
    g_test_add_func("/bands/hold-chosen-rows", test_bands_hold_each_chosen_row_once_and_no_other);
    g_test_add_func("/bands/fold-as-needed", test_rows_fold_only_as_far_as_they_must);
    g_test_add_func("/lines/stay-inside", test_lines_never_leave_their_pixels);
    return g_test_run();
}
