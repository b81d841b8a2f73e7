#include "formats/int_map.h"
#include "formats/packed_table.h"
#include "formats/varint.h"
#include "tests/support/test.h"

static uint64_t random_bits(GRand *random, int bit_count)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return bit_count ? bits >> (64 - bit_count) : 0;
}

static void test_varints_have_the_specified_bytes(void)
{
    static const struct {
        uint64_t value;
        size_t size_bytes;
        uint8_t bytes[9];
    } cases[] = {
        {0, 1, {0x01}},
        {127, 1, {0xff}},
        {128, 2, {0x02, 0x02}},
        {16383, 2, {0xfe, 0xff}},
        {16384, 3, {0x04, 0x00, 0x02}},
        {1 << 21, 4, {0x08, 0x00, 0x00, 0x02}},
        {1ULL << 56, 9, {0, 0, 0, 0, 0, 0, 0, 0, 1}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        uint8_t bytes[16];
        size_t size_bytes = (size_t)(varint_put(bytes, cases[index].value) - bytes);
        g_assert_cmpmem(bytes, size_bytes, cases[index].bytes, cases[index].size_bytes);
    }
}

static void test_varints_of_every_width_come_back(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 6500; round++) {
        uint64_t value = random_bits(random, round % 65);
        uint8_t bytes[32] = {0};
        const uint8_t *end = varint_put_signed(varint_put(bytes, value), (int64_t)~value);
        const uint8_t *at = bytes;
        g_assert_cmpuint(varint_take(&at), ==, value);
        g_assert_cmpint(varint_take_signed(&at), ==, (int64_t)~value);
        g_assert_true(at == end);
    }
}

struct triple {
    int64_t values[3];
};

static void test_packed_tables_come_back_and_refuse_a_cut(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 650; round++) {
        struct triple rows[200], packed_rows[200];
        size_t count = (size_t)g_rand_int_range(random, 0, 201);
        uint64_t base = random_bits(random, 64);
        for (size_t row = 0; row < count; row++)
            rows[row] = packed_rows[row] =
                (struct triple){{(int64_t)(base + random_bits(random, round % 65)), -7,
                                 (int64_t)random_bits(random, round % 65)}};

        struct table_shape shape = TABLE_SHAPE(struct triple, (uint32_t)round % 8);
        ByteVector bytes = {0};
        VECTOR(struct triple) unpacked = {0};
        table_pack(&bytes, packed_rows, count, shape);
        VECTOR_RESERVE(bytes, bytes.count + 16);
        struct table_input in = {bytes.items, bytes.items + bytes.count};
        TABLE_UNPACK(&in, unpacked, shape);
        g_assert_true(in.next == in.end);
        g_assert_cmpmem(unpacked.items, unpacked.count * sizeof *rows, rows, count * sizeof *rows);

        in = (struct table_input){bytes.items, bytes.items + bytes.count - 1};
        TABLE_UNPACK(&in, unpacked, shape);
        g_assert_null(in.next);
        g_free(bytes.items);
        g_free(unpacked.items);
    }
}

static void test_a_run_sums_to_its_values_at_every_width(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 650; round++) {
        int64_t values[RUN_ROWS];
        size_t count = round % 2 ? RUN_ROWS : (size_t)g_rand_int_range(random, 1, RUN_ROWS);
        int width = round % 65;
        uint64_t sum = 0;
        /* All ones make the most carries. */
        for (size_t row = 0; row < count; row++) {
            uint64_t ones = row && width ? UINT64_MAX >> (64 - width) : 0;
            sum += (uint64_t)(values[row] =
                                  (int64_t)(round < 130 ? ones : random_bits(random, width)));
        }
        CLEANUP(bytes_release) ByteVector bytes = {0};
        table_pack(&bytes, values, count, (struct table_shape){1});
        VECTOR_RESERVE(bytes, bytes.count + 16);
        struct table_input in = {bytes.items, bytes.items + bytes.count};
        g_assert_cmpuint(table_take_count(&in), ==, count);
        struct table_input cut = {in.next, in.end - 1};
        g_assert_cmpuint(table_sum_run(&in, count), ==, sum);
        g_assert_true(in.next == in.end);
        table_skip_run(&cut, count);
        g_assert_null(cut.next);
    }
}

static void test_int_map_agrees_with_an_array(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    CLEANUP(int_map_release) struct int_map map = {0};
    int64_t expected[500] = {0};
    for (int round = 1; round < 50000; round++) {
        int key = g_rand_int_range(random, 0, G_N_ELEMENTS(expected));
        struct int_map_entry *found = int_map_find(&map, (uint64_t)key << 40);
        g_assert_cmpint(found ? found->first : 0, ==, expected[key]);
        expected[key] = found && g_rand_boolean(random) ? 0 : round;
        if (found && !expected[key])
            int_map_remove(&map, found);
        else
            int_map_get(&map, (uint64_t)key << 40)->first = round;
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(varints_have_the_specified_bytes);
    ADD_TEST(varints_of_every_width_come_back);
    ADD_TEST(packed_tables_come_back_and_refuse_a_cut);
    ADD_TEST(a_run_sums_to_its_values_at_every_width);
    ADD_TEST(int_map_agrees_with_an_array);
    return g_test_run();
}
