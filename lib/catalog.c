#include "lib/catalog.h"

#include "hazards/former_names.h"
#include "hazards/rule_list.h"
#include "lib/names.h"
#include "sched/advice/advice.h"

const char *const wl_severity_names[] = { "note", "warning", "error", NULL };
const char *const wl_risk_names[] = {
	[WL_RISK_COVERED] = "covered",	 [WL_RISK_UNLIKELY] = "unlikely",
	[WL_RISK_UNPROVED] = "unproved", [WL_RISK_RACY] = "racy",
	[WL_RISK_EXPOSED] = "exposed",
};

size_t wl_catalog_size(void)
{
	return wl_rule_count() + WL_ADVICE_RULE_COUNT;
}

const struct wl_rule *wl_catalog_at(size_t index)
{
	size_t hazards = wl_rule_count();
	return index < hazards ? wl_rule_at(index) : &wl_advice_rules[index - hazards];
}

bool wl_names_rule(const char *name, const struct wl_rule *rule)
{
	return strcmp(name, rule->name) == 0 || strcmp(name, rule->group) == 0;
}

bool wl_is_rule_or_group(const char *name)
{
	for (size_t i = 0; i < wl_catalog_size(); i++)
		if (wl_names_rule(name, wl_catalog_at(i)))
			return true;
	return wl_is_former_name(name);
}

void wl_put_unknown_rule(struct wl_text *text, const char *name)
{
	struct wl_suggestion suggestion = { .wrong = name };
	for (size_t i = 0; i < wl_catalog_size(); i++) {
		wl_suggest(&suggestion, wl_catalog_at(i)->name);
		wl_suggest(&suggestion, wl_catalog_at(i)->group);
	}
	wl_printf(text, "unknown rule '%s'", name);
	wl_put_suggestion(text, &suggestion, "`wavelint rules` lists them");
}

bool wl_require_rule(const char *name, struct wl_error *error)
{
	if (wl_is_rule_or_group(name))
		return true;
	struct wl_text message = { 0 };
	wl_put_unknown_rule(&message, name);
	wl_fail(error, "%s", wl_text_string(&message));
	wl_text_free(&message);
	return false;
}

void wl_put_archs(struct wl_text *text, unsigned archs)
{
	/* Each family comes before its members, so the first that fits is the widest. */
	static const struct {
		unsigned archs;
		const char *name;
	} names[] = {
		{ WL_ANY_ARCH, "all" },
		{ WL_GFX8, "gfx8" },
		{ WL_GFX9, "gfx9" },
		{ WL_GFX900, "gfx900-90c" },
		{ WL_GFX908, "gfx908" },
		{ WL_GFX90A, "gfx90a" },
		{ WL_GFX942, "gfx942" },
		{ WL_GFX950, "gfx950" },
		{ WL_GFX10, "gfx10" },
		{ WL_GFX10_1, "gfx10.1" },
		{ WL_GFX10_3, "gfx10.3" },
		{ WL_GFX11, "gfx11" },
		{ WL_GFX11_0, "gfx11.0" },
		{ WL_GFX11_5, "gfx11.5" },
		{ WL_GFX11_7, "gfx11.7" },
		{ WL_GFX12_0 | WL_GFX12_5, "gfx12" },
		{ WL_GFX12_0, "gfx12.0" },
		{ WL_GFX12_5, "gfx12.5" },
		{ WL_GFX1250, "gfx1250" },
		{ WL_GFX1251, "gfx1251" },
		{ WL_GFX1250_STRICT, "gfx1250-strict" },
		{ WL_GFX13, "gfx13" },
	};
	const char *separator = "";
	for (size_t i = 0; i < WL_COUNT_OF(names); i++) {
		if ((archs & names[i].archs) == names[i].archs) {
			wl_printf(text, "%s%s", separator, names[i].name);
			separator = ", ";
			archs &= ~names[i].archs;
		}
	}
}

void wl_put_example(struct wl_text *text, const struct wl_example *example,
		    enum wl_example_form form, const char *indent)
{
	for (const char *line = example->code; *line; line += *line == '\n') {
		bool marked = *line == WL_FAILING || *line == WL_GUARDED;
		bool shown = !marked || *line == (char)form;
		line += marked;
		line += strspn(line, " \t");
		size_t length = strcspn(line, "\n");
		if (shown) {
			wl_put(text, indent);
			if (marked)
				wl_style(text, form == WL_GUARDED ? WL_GREEN : WL_RED);
			wl_put_bytes(text, line, length);
			wl_style(text, WL_PLAIN);
			wl_put_char(text, '\n');
		}
		line += length;
	}
}
