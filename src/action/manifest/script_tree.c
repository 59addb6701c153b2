#include "action/manifest/script_tree.h"

#include <ctype.h>

#define WORD_ENDS " \t\r\n;&|()<>"

/* A here-document whose body starts on the next line. */
struct awaited {
    struct script_node *node;
    char *delimiter;
    bool indented;
};

struct parser {
    const char *start, *at;
    int line, depth, nodes;
    bool cut, in_backquotes;
    VEC(struct awaited) awaited;
    struct script_node ignored; /* the parent of what is read only to get past it */
};

static void parse_list(struct parser *parser, struct script_node *list, const char *closer);
static void parse_parts(struct parser *parser, struct script_node *word, const char *ends, bool quoted);

size_t script_name_length(const char *text)
{
    size_t length = 0;
    while (text[length] == '_' || isalpha((unsigned char)text[length]) ||
           (length && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

bool script_is_among(const char *word, const char *words)
{
    struct slice rest = slice_of(words), each;
    while ((each = slice_next_word(&rest)).length)
        if (slice_is(each, word))
            return true;
    return false;
}

static void give_up(struct parser *parser)
{
    parser->cut = true;
    parser->at = "";
}

static struct script_node *add_node(struct parser *parser, struct script_node *parent, enum script_kind kind)
{
    struct script_node *node = mem_alloc(sizeof *node);
    *node = (struct script_node){.kind = kind, .line = parser->line};
    node->offset = parser->cut ? 0 : (size_t)(parser->at - parser->start);
    vec_push(&parent->children, node);
    if (++parser->nodes > SCRIPT_MAX_NODES)
        give_up(parser);
    return node;
}

static char next(struct parser *parser)
{
    parser->line += *parser->at == '\n';
    return *parser->at ? *parser->at++ : '\0';
}

static bool at_any(const struct parser *parser, const char *bytes)
{
    return *parser->at && strchr(bytes, *parser->at);
}

static bool at_end(const struct parser *parser)
{
    return !*parser->at || (parser->in_backquotes && *parser->at == '`');
}

static bool take(struct parser *parser, const char *text)
{
    if (!text_starts(parser->at, text))
        return false;
    while (*text++)
        next(parser);
    return true;
}

static bool at_keyword(const struct parser *parser, const char *keyword)
{
    return text_starts(parser->at, keyword) && strchr(WORD_ENDS "`", parser->at[strlen(keyword)]);
}

static bool take_keyword(struct parser *parser, const char *keyword)
{
    return at_keyword(parser, keyword) && take(parser, keyword);
}

/* Skips to the next word or operator on this line. */
static void skip_blanks(struct parser *parser)
{
    while (take(parser, " ") || take(parser, "\t") || take(parser, "\r") || take(parser, "\\\n"))
        continue;
    if (*parser->at == '#')
        parser->at += strcspn(parser->at, "\n");
}

static void read_heredoc(struct parser *parser, const struct awaited *awaited)
{
    awaited->node->line = parser->line;
    while (*parser->at) {
        parser->at += awaited->indented ? strspn(parser->at, "\t") : 0;
        struct slice line = {parser->at, strcspn(parser->at, "\n")};
        parser->at += line.length;
        next(parser);
        if (slice_is(line, awaited->delimiter))
            return;
        buf_add(&awaited->node->text, line.data, line.length);
        buf_add_char(&awaited->node->text, '\n');
    }
}

static void read_heredocs(struct parser *parser)
{
    vec_each (awaited, &parser->awaited) {
        read_heredoc(parser, awaited);
        free(awaited->delimiter);
    }
    vec_free(&parser->awaited);
}

static void skip_lines(struct parser *parser)
{
    for (skip_blanks(parser); take(parser, "\n"); skip_blanks(parser))
        read_heredocs(parser);
}

/* From just inside "((" to just past its end. */
static void skip_arithmetic(struct parser *parser)
{
    for (int open = 2; open && *parser->at; next(parser))
        open += (*parser->at == '(') - (*parser->at == ')');
}

static void add_text(struct parser *parser, struct script_node *word, const char *text, size_t length, bool quoted)
{
    struct script_node *last = word->children.count ? *vec_last(&word->children) : NULL;
    if (!last || last->kind != SCRIPT_TEXT || last->quoted != quoted)
        last = add_node(parser, word, SCRIPT_TEXT);
    last->quoted = quoted;
    buf_add(&last->text, text, length);
}

static void add_next(struct parser *parser, struct script_node *word, bool quoted)
{
    add_text(parser, word, parser->at, *parser->at != '\0', quoted);
    next(parser);
}

static void parse_single_quotes(struct parser *parser, struct script_node *word, bool escapes)
{
    add_text(parser, word, "", 0, true);
    while (*parser->at && !take(parser, "'")) {
        if (escapes && *parser->at == '\\')
            add_next(parser, word, true);
        add_next(parser, word, true);
    }
}

static void take_name(struct parser *parser, struct script_node *variable)
{
    size_t length = MAX_OF(script_name_length(parser->at), (size_t)at_any(parser, "0123456789@*#?$!"));
    buf_add(&variable->text, parser->at, length);
    parser->at += length;
}

static void parse_braces(struct parser *parser, struct script_node *variable)
{
    bool length = take(parser, "#");
    take_name(parser, variable);
    (void)(take(parser, "[@]") || take(parser, "[*]"));
    take(parser, ":");
    if (length)
        variable->operation = '#';
    else if (take(parser, "-") || take(parser, "="))
        variable->operation = '-';
    else if (*parser->at != '}')
        variable->operation = take(parser, "+") ? '+' : '?';
    parse_parts(parser, add_node(parser, variable, SCRIPT_WORD), "}", variable->quoted);
    take(parser, "}");
}

static void parse_substitution(struct parser *parser, struct script_node *word, bool backquotes, bool tested)
{
    struct script_node *substitution = add_node(parser, word, SCRIPT_SUBSTITUTION);
    bool outer = parser->in_backquotes;
    substitution->tested = tested;
    parser->in_backquotes = backquotes;
    parse_list(parser, substitution, backquotes ? NULL : ")");
    parser->in_backquotes = outer;
    if (backquotes)
        take(parser, "`");
}

/* From just after a "$". */
static void parse_dollar(struct parser *parser, struct script_node *word, bool quoted)
{
    if (take(parser, "((")) {
        skip_arithmetic(parser);
        add_text(parser, word, "$(())", strlen("$(())"), true);
    } else if (take(parser, "(")) {
        parse_substitution(parser, word, false, false);
    } else if (!quoted && take(parser, "'")) {
        parse_single_quotes(parser, word, true);
    } else if (script_name_length(parser->at) || at_any(parser, "{0123456789@*#?$!")) {
        struct script_node *variable = add_node(parser, word, SCRIPT_VARIABLE);
        variable->quoted = quoted;
        if (take(parser, "{"))
            parse_braces(parser, variable);
        else
            take_name(parser, variable);
    } else {
        add_text(parser, word, "$", 1, quoted);
    }
}

static void parse_part(struct parser *parser, struct script_node *word, bool quoted)
{
    if (take(parser, "\\\n"))
        return;
    if (take(parser, "\\")) {
        if (quoted && !at_any(parser, "$`\"\\"))
            add_text(parser, word, "\\", 1, true);
        add_next(parser, word, true);
    } else if (!quoted && take(parser, "'")) {
        parse_single_quotes(parser, word, false);
    } else if (take(parser, "\"")) {
        add_text(parser, word, "", 0, true);
        parse_parts(parser, word, "\"", true);
        take(parser, "\"");
    } else if (take(parser, "$")) {
        parse_dollar(parser, word, quoted);
    } else if (take(parser, "`")) {
        parse_substitution(parser, word, true, false);
    } else {
        add_next(parser, word, quoted);
    }
}

static void parse_parts(struct parser *parser, struct script_node *word, const char *ends, bool quoted)
{
    if (++parser->depth > SCRIPT_MAX_DEPTH)
        give_up(parser);
    while (!at_end(parser) && !at_any(parser, ends))
        parse_part(parser, word, quoted);
    parser->depth--;
}

/* An array's items become one word, with spaces between them. */
static void parse_array(struct parser *parser, struct script_node *word)
{
    for (skip_lines(parser); !at_end(parser) && !take(parser, ")"); skip_lines(parser)) {
        parse_parts(parser, word, " \t\r\n)", false);
        add_text(parser, word, " ", 1, true);
    }
}

static struct script_node *parse_word(struct parser *parser, struct script_node *parent)
{
    struct script_node *word = add_node(parser, parent, SCRIPT_WORD);
    if (take(parser, "<(") || take(parser, ">("))
        parse_substitution(parser, word, false, true);
    const char *start = parser->at;
    parse_parts(parser, word, WORD_ENDS, false);
    if (*parser->at == '(' && parser->at > start && parser->at[-1] == '=' && take(parser, "("))
        parse_array(parser, word);
    if (!parser->cut && (size_t)(parser->at - start) <= SCRIPT_MAX_WORD)
        buf_add(&word->text, start, (size_t)(parser->at - start));
    return word;
}

static void parse_heredoc(struct parser *parser, struct script_node *parent)
{
    struct buf delimiter = {0};
    bool indented = take(parser, "-");
    skip_blanks(parser);
    script_add_written(&delimiter, parse_word(parser, &parser->ignored));
    struct script_node *node = add_node(parser, parent, SCRIPT_HEREDOC);
    vec_push(&parser->awaited, (struct awaited){node, buf_take(&delimiter), indented});
}

static bool parse_redirection(struct parser *parser, struct script_node *parent)
{
    const char *sign = parser->at + (*parser->at == '&' ? 1 : strspn(parser->at, "0123456789"));
    if ((*sign != '<' && *sign != '>') || sign[1] == '(')
        return false;
    bool standard = sign == parser->at || at_any(parser, "&1"), input = *sign == '<';
    parser->at = sign;
    if (!take(parser, "<<<") && take(parser, "<<")) {
        parse_heredoc(parser, parent);
        return true;
    }
    parser->at += strspn(parser->at, "<>|");
    bool to_descriptor = take(parser, "&");
    skip_blanks(parser);
    if (standard && !to_descriptor)
        parse_word(parser, add_node(parser, parent, input ? SCRIPT_INPUT : SCRIPT_OUTPUT));
    else
        parse_word(parser, &parser->ignored);
    return true;
}

/* Inside [[ ]], operators are only words. */
static void parse_test(struct parser *parser, struct script_node *command)
{
    for (; !at_end(parser) && !take_keyword(parser, "]]"); skip_lines(parser))
        if (at_any(parser, WORD_ENDS))
            next(parser);
        else
            parse_word(parser, command);
}

static void parse_simple(struct parser *parser, struct script_node *pipeline)
{
    struct script_node *command = add_node(parser, pipeline, SCRIPT_COMMAND);
    if (at_keyword(parser, "[["))
        parse_test(parser, command);
    for (skip_blanks(parser); !at_end(parser); skip_blanks(parser)) {
        if (parse_redirection(parser, command))
            continue;
        if (at_any(parser, "\n;&|()"))
            break;
        if (!parse_word(parser, command)->children.count && !at_end(parser))
            next(parser); /* such as the digits of "2<(": nothing here can be a word */
    }
}

static void skip_case_pattern(struct parser *parser)
{
    skip_lines(parser);
    if (at_keyword(parser, "esac"))
        return;
    parse_parts(parser, add_node(parser, &parser->ignored, SCRIPT_WORD), ")", false);
    take(parser, ")");
}

static void parse_case(struct parser *parser, struct script_node *list)
{
    skip_blanks(parser);
    parse_word(parser, &parser->ignored);
    skip_lines(parser);
    take_keyword(parser, "in");
    skip_case_pattern(parser);
    parse_list(parser, list, "esac");
}

/* Returns NULL if no compound command starts here. */
static struct script_node *parse_compound(struct parser *parser, struct script_node *parent)
{
    static const struct {
        const char *opener, *closer;
    } pairs[] = {{"{", "}"}, {"if", "fi"}, {"while", "done"}, {"until", "done"}, {"for", "done"}, {"case", "esac"}};
    struct script_node *list = NULL;
    if (take(parser, "((")) {
        skip_arithmetic(parser);
        list = add_node(parser, parent, SCRIPT_LIST);
    } else if (take(parser, "(")) {
        parse_list(parser, list = add_node(parser, parent, SCRIPT_SUBSHELL), ")");
    }
    for (size_t at = 0; !list && at < COUNT_OF(pairs); at++) {
        if (!at_keyword(parser, pairs[at].opener))
            continue;
        list = add_node(parser, parent, SCRIPT_LIST);
        if (at_keyword(parser, "for"))
            parse_simple(parser, add_node(parser, list, SCRIPT_PIPELINE));
        else
            take(parser, pairs[at].opener);
        if (text_equal(pairs[at].opener, "case"))
            parse_case(parser, list);
        else
            parse_list(parser, list, pairs[at].closer);
    }
    return list;
}

static bool parse_function(struct parser *parser, struct script_node *pipeline)
{
    bool announced = take_keyword(parser, "function");
    skip_blanks(parser);
    struct slice name = {parser->at, strcspn(parser->at, WORD_ENDS "=$\"'`\\")};
    const char *after = name.data + name.length + strspn(name.data + name.length, " \t");
    if (!name.length || (!announced && !text_starts(after, "()")))
        return false;
    parser->at = after;
    take(parser, "()");
    struct script_node *function = add_node(parser, pipeline, SCRIPT_FUNCTION);
    buf_add(&function->text, name.data, name.length);
    skip_lines(parser);
    parse_compound(parser, function);
    return true;
}

static void parse_command(struct parser *parser, struct script_node *pipeline)
{
    struct script_node *compound = parse_compound(parser, pipeline);
    if (!compound && !parse_function(parser, pipeline))
        parse_simple(parser, pipeline);
    do
        skip_blanks(parser);
    while (compound && parse_redirection(parser, compound));
}

static void parse_pipeline(struct parser *parser, struct script_node *list)
{
    struct script_node *pipeline = add_node(parser, list, SCRIPT_PIPELINE);
    pipeline->tested = take_keyword(parser, "!");
    do {
        skip_lines(parser);
        parse_command(parser, pipeline);
    } while (!text_starts(parser->at, "||") && (take(parser, "|&") || take(parser, "|")));
    pipeline->tested |= take(parser, "||") || take(parser, "&&") || take(parser, "&");
}

/* A "then" or "do" has shown that the pipelines from `first` on were a condition. */
static void mark_condition(struct script_node *list, size_t first)
{
    for (size_t at = first; at < list->children.count; at++)
        list->children.items[at]->tested = list->children.items[at]->condition = true;
}

static bool take_closer(struct parser *parser, const char *closer)
{
    return closer && (*closer == ')' ? take(parser, closer) : take_keyword(parser, closer));
}

static void parse_list(struct parser *parser, struct script_node *list, const char *closer)
{
    size_t condition = list->children.count;
    if (++parser->depth > SCRIPT_MAX_DEPTH)
        give_up(parser);
    for (skip_lines(parser); !at_end(parser) && !take_closer(parser, closer); skip_lines(parser)) {
        if (text_equal(closer, "esac") && (take(parser, ";;&") || take(parser, ";;") || take(parser, ";&"))) {
            skip_case_pattern(parser);
        } else if (take_keyword(parser, "then") || take_keyword(parser, "do")) {
            mark_condition(list, condition);
            condition = list->children.count;
        } else if (take_keyword(parser, "elif") || take_keyword(parser, "else")) {
            condition = list->children.count;
        } else if (!take(parser, ";") && !take(parser, ")")) {
            parse_pipeline(parser, list);
        }
    }
    parser->depth--;
}

static void free_children(struct script_node *node)
{
    vec_each (child, &node->children)
        script_tree_free(*child);
    vec_free(&node->children);
}

struct script_node *script_parse(const char *text, int first_line, bool *cut)
{
    struct parser parser = {.start = text, .at = text, .line = first_line};
    struct script_node *script = mem_alloc(sizeof *script);
    script->line = first_line;
    parse_list(&parser, script, NULL);
    read_heredocs(&parser);
    free_children(&parser.ignored);
    *cut |= parser.cut;
    return script;
}

void script_tree_free(struct script_node *node)
{
    free_children(node);
    buf_free(&node->text);
    free(node);
}

void script_add_written(struct buf *out, const struct script_node *node)
{
    const char *between = node->kind == SCRIPT_WORD       ? ""
                          : node->kind == SCRIPT_COMMAND  ? " "
                          : node->kind == SCRIPT_PIPELINE ? " | "
                                                          : "; ";
    if (node->kind == SCRIPT_TEXT || node->kind == SCRIPT_VARIABLE) {
        buf_printf(out, "%s%s", node->kind == SCRIPT_VARIABLE ? "$" : "", buf_text(&node->text));
    } else if (node->kind != SCRIPT_INPUT && node->kind != SCRIPT_OUTPUT) {
        buf_add_text(out, node->kind == SCRIPT_SUBSTITUTION ? "$(" : "");
        vec_each (child, &node->children) {
            buf_add_text(out, child == node->children.items ? "" : between);
            script_add_written(out, *child);
        }
        buf_add_text(out, node->kind == SCRIPT_SUBSTITUTION ? ")" : "");
    }
}
