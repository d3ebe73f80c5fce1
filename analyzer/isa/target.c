#include "analyzer/isa/target.h"

#include <stdio.h>
#include <string.h>

#include "analyzer/base/bytes.h"

struct refused_processor {
	char name[20];
	uint8_t mach;
};

#include "analyzer/isa/processors.inc"

const size_t wl_processor_count = WL_COUNT_OF(wl_processors);

const struct wl_processor *wl_processor_by_mach(unsigned mach, struct wl_error *error)
{
	for (size_t i = 0; i < wl_processor_count; i++)
		if (wl_processors[i].mach == mach)
			return &wl_processors[i];
	for (size_t i = 0; i < WL_COUNT_OF(refused_processors); i++) {
		if (refused_processors[i].mach == mach) {
			wl_fail(error, "%s is not supported: wavelint reads gfx8 to gfx13",
				refused_processors[i].name);
			return NULL;
		}
	}
	wl_fail(error, "unknown processor (number %#x in e_flags)", mach);
	return NULL;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return strlen(word) == length && !memcmp(text, word, length);
}

static const struct wl_processor *find_processor(const char *name, size_t length,
						 struct wl_error *error)
{
	for (size_t i = 0; i < wl_processor_count; i++)
		if (is_word(name, length, wl_processors[i].name))
			return &wl_processors[i];
	for (size_t i = 0; i < WL_COUNT_OF(refused_processors); i++)
		if (is_word(name, length, refused_processors[i].name))
			return wl_processor_by_mach(refused_processors[i].mach, error);
	wl_fail(error, "unknown processor '%.*s' (expected a name such as gfx942)", (int)length,
		name);
	return NULL;
}

/* Reads one "xnack+" or the like. */
static bool parse_setting(const char *text, size_t length, struct wl_target *target,
			  struct wl_error *error)
{
	bool has_sign = length && (text[length - 1] == '+' || text[length - 1] == '-');
	enum wl_setting *setting;

	if (has_sign && is_word(text, length - 1, "xnack"))
		setting = &target->xnack;
	else if (has_sign && is_word(text, length - 1, "sramecc"))
		setting = &target->sramecc;
	else
		return wl_fail(error,
			       "unknown target feature '%.*s' (expected xnack+, xnack-, sramecc+ "
			       "or sramecc-)",
			       (int)length, text);
	if (*setting == WL_UNSUPPORTED)
		return wl_fail(error, "%s has no %.*s setting", target->processor->name,
			       (int)length - 1, text);
	if (*setting != WL_ANY)
		return wl_fail(error, "%.*s is set twice", (int)length - 1, text);
	*setting = text[length - 1] == '+' ? WL_ON : WL_OFF;
	return true;
}

/*
 * From LLVM 23 a triple can name the processor by itself: amdgpu9.42 is gfx942, amdgpu12.50s is
 * gfx1250-strict, and amdgpu9.4 and amdgpu11 are generic processors.
 */
static const struct wl_processor *find_by_version(const char *version, struct wl_error *error)
{
	int major_length = (int)strspn(version, "0123456789");
	const char *minor = version + major_length + (version[major_length] == '.');
	int minor_length = (int)strspn(minor, "0123456789abcdef");
	bool is_strict = minor[minor_length] == 's';
	char name[WL_TARGET_NAME_SIZE];

	if (!major_length || minor_length > 2 || strcspn(minor + minor_length + is_strict, "-:")) {
		wl_fail(error, "the triple names no processor (expected one such as "
			       "amdgcn-amd-amdhsa--gfx942)");
		return NULL;
	}
	snprintf(name, sizeof(name), "gfx%.*s%s%.*s%s%s", major_length, version,
		 minor_length == 1 ? "-" : "", minor_length, minor,
		 minor_length < 2 ? "-generic" : "", is_strict ? "-strict" : "");
	return find_processor(name, strlen(name), error);
}

/* The part of a target id before its settings. */
static const struct wl_processor *parse_processor(const char *id, size_t length,
						  struct wl_error *error)
{
	const size_t arch_length = strlen("amdgcn");
	if (strncmp(id, "amdgcn", arch_length) != 0 && strncmp(id, "amdgpu", arch_length) != 0)
		return find_processor(id, length, error);
	const char *name = memmem(id, length, "-gfx", strlen("-gfx"));
	if (!name)
		return find_by_version(id + arch_length, error);
	return find_processor(name + 1, length - (size_t)(name + 1 - id), error);
}

bool wl_parse_target(const char *id, struct wl_target *target, struct wl_error *error)
{
	size_t length = strcspn(id, ":");
	struct wl_target parsed = { .processor = parse_processor(id, length, error) };

	if (!parsed.processor)
		return false;
	if (wl_has(parsed.processor, WL_FEATURE_XNACK_SUPPORT))
		parsed.xnack = WL_ANY;
	if (wl_has(parsed.processor, WL_FEATURE_SRAMECC_SUPPORT))
		parsed.sramecc = WL_ANY;
	while (id[length]) {
		id += length + 1;
		length = strcspn(id, ":");
		if (!parse_setting(id, length, &parsed, error))
			return false;
	}
	*target = parsed;
	return true;
}

const char *wl_target_name(const struct wl_target *target, char name[WL_TARGET_NAME_SIZE])
{
	static const char sramecc[][10] = { [WL_OFF] = ":sramecc-", [WL_ON] = ":sramecc+" };
	static const char xnack[][8] = { [WL_OFF] = ":xnack-", [WL_ON] = ":xnack+" };

	snprintf(name, WL_TARGET_NAME_SIZE, "%s%s%s", target->processor->name,
		 sramecc[target->sramecc], xnack[target->xnack]);
	return name;
}

const char *wl_feature_name(enum wl_feature feature)
{
	return feature < WL_FEATURE_COUNT ? feature_names[feature] : "";
}

bool wl_same_encoding_family(const struct wl_processor *a, const struct wl_processor *b)
{
	static const unsigned families[] = {
		WL_GFX8, WL_GFX9, WL_GFX10, WL_GFX11, WL_GFX12 & ~WL_GFX13, WL_GFX13
	};

	for (size_t i = 0; i < WL_COUNT_OF(families); i++)
		if (wl_is(a, families[i]))
			return wl_is(b, families[i]);
	return false;
}
