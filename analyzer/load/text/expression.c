/* As in the GNU assembler and in LLVM's, shifts bind as tightly as multiplication. */
#include "analyzer/load/text/expression.h"

#include "analyzer/load/text/lexer.h"

enum {
	MAX_PARENTHESES = 16
};

struct parser {
	struct wl_bytes rest;
	struct wl_symbols symbols;
	unsigned depth;
	bool failed;
};

static bool take(struct parser *parser, const char *token)
{
	parser->rest = wl_trim(parser->rest);
	if (parser->failed || !wl_starts_with(parser->rest, token))
		return false;
	parser->rest = wl_after(parser->rest, strlen(token));
	return true;
}

static int64_t sum(struct parser *parser);

static int64_t factor(struct parser *parser)
{
	if (parser->depth < MAX_PARENTHESES && take(parser, "(")) {
		parser->depth++;
		int64_t value = sum(parser);
		parser->depth--;
		parser->failed |= !take(parser, ")");
		return value;
	}
	parser->rest = wl_trim(parser->rest);
	struct wl_bytes name = wl_first_name(parser->rest);
	parser->rest = wl_after(parser->rest, name.size);
	uint64_t value = 0;
	bool is_known = wl_read_number(name, &value) ||
			parser->symbols.value_of(parser->symbols.context, name, &value);
	parser->failed |= !is_known || value > INT64_MAX;
	return (int64_t)(value & INT64_MAX);
}

static int64_t divisor(struct parser *parser)
{
	int64_t value = factor(parser);
	parser->failed |= value <= 0;
	return parser->failed ? 1 : value;
}

static int64_t power_of_two(struct parser *parser)
{
	int64_t exponent = factor(parser);
	parser->failed |= exponent < 0 || exponent > 62;
	return parser->failed ? 1 : INT64_C(1) << exponent;
}

static int64_t multiply(struct parser *parser, int64_t a, int64_t b)
{
	int64_t value = 0;
	bool overflows = __builtin_mul_overflow(a, b, &value);
	parser->failed |= overflows;
	return value;
}

static int64_t product(struct parser *parser)
{
	for (int64_t value = factor(parser);;) {
		if (take(parser, "*"))
			value = multiply(parser, value, factor(parser));
		else if (take(parser, "<<"))
			value = multiply(parser, value, power_of_two(parser));
		else if (take(parser, ">>"))
			value /= power_of_two(parser);
		else if (take(parser, "/"))
			value /= divisor(parser);
		else if (take(parser, "%"))
			value %= divisor(parser);
		else
			return value;
	}
}

static int64_t sum(struct parser *parser)
{
	int64_t value = product(parser);
	for (bool adds; (adds = take(parser, "+")) || take(parser, "-");) {
		int64_t term = product(parser);
		bool overflows = adds ? __builtin_add_overflow(value, term, &value)
				      : __builtin_sub_overflow(value, term, &value);
		parser->failed |= overflows || value < 0;
	}
	return value;
}

bool wl_evaluate(struct wl_bytes text, struct wl_symbols symbols, uint64_t *value)
{
	struct parser parser = { .rest = text, .symbols = symbols };
	*value = (uint64_t)sum(&parser);
	return take(&parser, ",") || (!parser.failed && !parser.rest.size);
}
