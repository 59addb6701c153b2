/* A shell script as a tree. The parser knows the syntax that bash scripts use, and takes any text: what it does not
 * understand becomes ordinary words. The caller owns the tree. */
#ifndef RFTOP_ACTION_MANIFEST_SCRIPT_TREE_H
#define RFTOP_ACTION_MANIFEST_SCRIPT_TREE_H

#include "base/text.h"
#include "base/vec.h"

#define SCRIPT_MAX_DEPTH 100
#define SCRIPT_MAX_NODES 200000
#define SCRIPT_MAX_WORD 256 /* bytes of a word whose source is kept */

enum script_kind {
    SCRIPT_LIST,     /* pipelines, then redirections: a script, a { } group, or an if, case or loop with its branches */
    SCRIPT_SUBSHELL, /* the same, in ( ) */
    SCRIPT_PIPELINE, /* lists, subshells, functions and commands */
    SCRIPT_FUNCTION, /* `text` is its name, and its child its body */
    SCRIPT_COMMAND,  /* words and redirections. The head of a for loop is one too. */
    SCRIPT_INPUT,    /* a redirection of standard input; its child is a word */
    SCRIPT_OUTPUT,   /* of standard output */
    SCRIPT_HEREDOC,  /* `text` is its body */
    SCRIPT_WORD,     /* the three below; `text` is its source, if that is short */
    SCRIPT_TEXT,
    SCRIPT_VARIABLE,     /* `text` is its name, and its child, if any, the word after `operation` */
    SCRIPT_SUBSTITUTION, /* pipelines, in $( ), backquotes or <( ) */
};

struct script_node {
    enum script_kind kind;
    int line;
    size_t offset; /* of its start in the text; exact for a word */
    bool quoted;
    bool tested;    /* a pipeline or <( ) whose failure cannot end the script */
    bool condition; /* a pipeline that an if or a loop asks */
    char operation; /* '-' for a default, '+' for an alternative, '#' for a length, '?' for the rest; or 0 */
    struct buf text;
    VEC(struct script_node *) children;
};

/* Past the limits above the rest is left out, and `cut` is set. */
NEVER_NULL struct script_node *script_parse(const char *text, int first_line, bool *cut);
void script_tree_free(struct script_node *node);
/* Appends the node as it was written, less its quotes and redirections. */
void script_add_written(struct buf *out, const struct script_node *node);
/* The length of the variable's name at the start of the text; 0 if there is none. */
size_t script_name_length(const char *text);
/* Whether the word is one of those in a list parted by spaces. */
bool script_is_among(const char *word, const char *words);

#endif
