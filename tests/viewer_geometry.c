/* The viewer's arithmetic: zooming, playing, and clipping lines. */
#include "viewer/chart/line.h"
#include "viewer/chart/tape.h"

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

static void test_history_goes_back_and_forth_between_zooms(void)
{
    struct tape tape = tape_over(0, 1000);
    tape_show(&tape, 100, 300);
    tape_show(&tape, 150, 250);
    tape_recall(&tape, BACKWARD);
    g_assert_cmpfloat(tape.view.start, ==, 100);
    tape_recall(&tape, BACKWARD);
    tape_recall(&tape, BACKWARD);
    g_assert_cmpfloat(tape.view.length, ==, 1000);
    tape_recall(&tape, FORWARD);
    tape_recall(&tape, FORWARD);
    g_assert_cmpfloat(tape.view.start, ==, 150);
    tape_recall(&tape, BACKWARD);
    tape_show(&tape, 700, 800);
    tape_recall(&tape, FORWARD);
    g_assert_cmpfloat(tape.view.start, ==, 700);
}

static void test_a_looping_tape_stays_between_its_marks(void)
{
    for (int direction = BACKWARD; direction <= FORWARD; direction += 2) {
        struct tape tape = tape_over(0, 8000);
        tape.marks_ns[0] = 3000;
        tape.marks_ns[1] = 2000;
        tape.is_looping = true;
        tape_play(&tape, direction);
        /* 1,000 ns a second, for 2.25 s. */
        for (int frame = 0; frame < 18; frame++)
            tape_advance(&tape, 0.125);
        g_assert_cmpfloat_with_epsilon(tape.playhead_ns, direction == FORWARD ? 2250 : 2750, 1e-6);
        g_assert_cmpint(tape.direction, ==, direction);
    }
}

static void test_speed_runs_from_a_nanosecond_to_minutes_a_second(void)
{
    struct tape tape = tape_over(0, 1e9);
    tape_scale_speed(&tape, 1e-30);
    g_assert_cmpfloat_with_epsilon(tape_speed_ns_per_second(&tape), 1, 1e-9);
    tape_scale_speed(&tape, 1e30);
    g_assert_cmpfloat_with_epsilon(tape_speed_ns_per_second(&tape), 600e9, 1);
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
    g_test_add_func("/zoom/history", test_history_goes_back_and_forth_between_zooms);
    g_test_add_func("/tape/loops", test_a_looping_tape_stays_between_its_marks);
    g_test_add_func("/tape/speed", test_speed_runs_from_a_nanosecond_to_minutes_a_second);
    g_test_add_func("/lines/stay-inside", test_lines_never_leave_their_pixels);
    return g_test_run();
}
