/* The expected JSON is what kubectl makes of the same text: tests/cluster/test_launch.py compares the two as well. */
#include "base/buf.h"
#include "base/yaml.h"
#include "unit.h"

static void reads(const char *text, const char *json)
{
    struct error error = {0};
    cJSON *documents = yaml_parse_all("f", text, strlen(text), &error);
    char *printed = documents ? cJSON_PrintUnformatted(documents) : NULL;
    assert_string_equal(printed ? printed : error.message, json);
    cJSON_free(printed);
    cJSON_Delete(documents);
}

static void refuses(const char *text, const char *words)
{
    struct error error = {0};
    assert_null(yaml_parse("f", text, strlen(text), &error));
    assert_int_equal(error.status, STATUS_USAGE);
    assert_contains(error.message, words);
}

TEST(plain_scalars_are_typed)
{
    reads("[y, Yes, ON, true, n, No, OFF, false, yEs]", "[[true,true,true,true,false,false,false,false,\"yEs\"]]");
    reads("{a: , b: ~, c: null, d: NULL, e: nil}", "[{\"a\":null,\"b\":null,\"c\":null,\"d\":null,\"e\":\"nil\"}]");
    reads("[0644, 0o644, 0x1F, -0x1F, 0b11, 1_000, +1, -0]", "[[420,420,31,-31,3,1000,1,0]]");
    reads("[1e3, 1.10, 08, .5, 1., -.5e1]", "[[1000,1.1,8,0.5,1,-5]]");
    reads("[12:30, 2024-01-01, 500m, 10Gi]", "[[\"12:30\",\"2024-01-01\",\"500m\",\"10Gi\"]]");
    reads("[1e, 0x, _1, +, 0b2, 1e400, ._5]", "[[\"1e\",\"0x\",\"_1\",\"+\",\"0b2\",\"1e400\",\"._5\"]]");
    reads("[9007199254740993, -9223372036854775807]", "[[9007199254740993,-9223372036854775807]]");
}

TEST(quotes_blocks_and_tags_keep_text)
{
    reads("- '1'\n- \"on\"\n- |\n  2\n- !!str 3\n- !!int '4'\n- !mine 5\n- '.inf'",
          "[[\"1\",\"on\",\"2\\n\",\"3\",4,\"5\",\".inf\"]]");
}

TEST(keys_are_typed_and_the_last_wins)
{
    reads("{on: 1, 1.10: 2, 0x10: 3, 'no': 4}", "[{\"true\":1,\"1.1\":2,\"16\":3,\"no\":4}]");
    reads("{a: 1, A: 2, a: 3}", "[{\"A\":2,\"a\":3}]");
}

TEST(anchors_and_merges)
{
    reads("[&a {p: 1}, *a, &a 2, *a]", "[[{\"p\":1},{\"p\":1},2,2]]");
    reads("{<<: {p: 1, q: 2}, p: 9}", "[{\"q\":2,\"p\":9}]");
    reads("{p: 9, <<: {p: 1}}", "[{\"p\":1}]");
    reads("{<<: [{q: 2}, {q: 3, r: 4}]}", "[{\"r\":4,\"q\":2}]");
    reads("{'<<': {p: 1}}", "[{\"<<\":{\"p\":1}}]");
}

TEST(documents)
{
    reads("", "[]");
    reads("\xef\xbb\xbf"
          "a: 1\nb: 2\n---\n# none\n---\nc: 3\n...\n",
          "[{\"a\":1,\"b\":2},{\"c\":3}]");
    refuses("a: 1\n---\nb: 2\n", "f:3: expected one YAML document");
    refuses("- a\n", "f:1: expected `key: value`");
}

TEST(mistakes_have_a_line)
{
    refuses("a: 1\nb: [\n", "f:3: not valid YAML");
    refuses("a: 1\n\nb: \xff\n", "f:3: not valid YAML");
    refuses("a: 1\nb: *c\n", "f:2: this alias has no anchor");
    refuses("a: &a [*a]\n", "f:1: this alias has no anchor");
    refuses("a: 1\n<<: 2\n", "f:2: `<<` takes a mapping");
    refuses("a: 1\n[b]: 2\n", "f:2: a key must be");
    refuses("a: 1\nb: .nan\n", "f:2: JSON cannot hold");
    refuses("a: 1\nb: \"x\\0y\"\n", "f:2: binary data");
    refuses("a: !!binary aGk=\n", "f:1: binary data");
    refuses("\n%TAG !a! b\n---\na: 1\n", "f:2: %TAG");
}

TEST(values_know_their_lines_and_keys_their_neighbours)
{
    static const char text[] = "a: 7\nlist:\n  - x\n  - 99\nscript: |\n  run\ncolour: rde\n";
    static const char *const keys[] = {"a", "list", "script", "color", NULL}, *const colours[] = {"blue", "red", NULL};
    struct error error = {0};
    cJSON *tree = yaml_parse("f", text, sizeof text - 1, &error);
    assert_int_equal(yaml_line(json_at(tree, "list")), 2);
    assert_int_equal(yaml_line(cJSON_GetArrayItem(json_at(tree, "list"), 1)), 4);
    assert_int_equal(yaml_line(json_at(tree, "script")), 6);
    assert_int_equal(json_int_or(tree, "a", 0), 7);
    assert_false(yaml_check_keys("f", tree, keys, &error));
    assert_string_equal(error.message, "f:7: unknown key \"colour\"; the nearest valid key is \"color\"");
    assert_int_equal(yaml_choice("f", json_at(tree, "colour"), colours, &error), -1);
    assert_contains(error.message, "\"red\"");
    cJSON_Delete(tree);
}

static bool accepts(const char *before, const char *after, int count)
{
    struct buf text = {0};
    buf_add_char(&text, '[');
    for (int at = 0; at < 2 * count; at++)
        buf_add_text(&text, at < count ? before : after);
    buf_add_char(&text, ']');
    cJSON *documents = yaml_parse_all("f", text.data, text.length, &(struct error){0});
    bool accepted = documents != NULL;
    cJSON_Delete(documents);
    buf_free(&text);
    return accepted;
}

TEST(limits_are_exact)
{
    assert_true(accepts("[", "]", YAML_MAX_DEPTH));
    assert_false(accepts("[", "]", YAML_MAX_DEPTH + 1));
    assert_true(accepts("a,", "", YAML_MAX_VALUES - 1));
    assert_false(accepts("a,", "", YAML_MAX_VALUES));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_scalars_are_typed),
        cmocka_unit_test(quotes_blocks_and_tags_keep_text),
        cmocka_unit_test(keys_are_typed_and_the_last_wins),
        cmocka_unit_test(anchors_and_merges),
        cmocka_unit_test(documents),
        cmocka_unit_test(mistakes_have_a_line),
        cmocka_unit_test(values_know_their_lines_and_keys_their_neighbours),
        cmocka_unit_test(limits_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
