#include "lib/configuration.h"

#include <errno.h>
#include <stdlib.h>

#include "analyzer/isa/target.h"
#include "lib/catalog.h"
#include "lib/document.h"

enum field {
	RULE,
	KERNEL,
	TARGET,
	REASON,
};

static bool check_rule(const char *rule, struct wl_error *error)
{
	if (!rule)
		return wl_fail(error, "the waiver has no 'rule'");
	return wl_require_rule(rule, error);
}

static bool check_target(const char *glob, struct wl_error *error)
{
	struct wl_target target;
	return !glob || strpbrk(glob, "*?[") || wl_parse_target(glob, &target, error);
}

static bool copy_if_given(char **copy, const char *value)
{
	return !value || (*copy = strdup(value));
}

static bool take_waiver(void *context, const struct wl_entry *entry, struct wl_error *error)
{
	if (!check_rule(entry->values[RULE], error) || !check_target(entry->values[TARGET], error))
		return false;

	struct wl_configuration *configuration = context;
	if (configuration->waiver_count == configuration->waiver_capacity) {
		size_t capacity = 2 * configuration->waiver_capacity + 8;
		struct wl_waiver *waivers =
			reallocarray(configuration->waivers, capacity, sizeof(*waivers));
		if (!waivers)
			return wl_fail(error, "out of memory");
		configuration->waivers = waivers;
		configuration->waiver_capacity = capacity;
	}
	struct wl_waiver *waiver = &configuration->waivers[configuration->waiver_count++];
	*waiver = (struct wl_waiver){ .line = entry->line };
	return (copy_if_given(&waiver->rule, entry->values[RULE]) &&
		copy_if_given(&waiver->kernel, entry->values[KERNEL]) &&
		copy_if_given(&waiver->target, entry->values[TARGET])) ||
	       wl_fail(error, "out of memory");
}

bool wl_configuration_read(struct wl_configuration *configuration, FILE *file,
			   struct wl_error *error)
{
	static const struct wl_document_format format = {
		.name = "configuration",
		.version = 1,
		.list = "waivers",
		.fields = { [RULE] = "rule",
			    [KERNEL] = "kernel",
			    [TARGET] = "target",
			    [REASON] = "reason" },
		.take = take_waiver,
	};
	return wl_read_document(file, &format, configuration, error);
}

bool wl_load_configuration(struct wl_configuration *configuration, const char *path,
			   struct wl_error *error)
{
	*configuration = (struct wl_configuration){ .path = strdup(path) };
	FILE *file = configuration->path ? fopen(path, "rbe") : NULL;
	struct wl_error cause;
	bool read = file ? wl_configuration_read(configuration, file, &cause)
			 : wl_fail(&cause, "%s", strerror(errno));
	if (file)
		fclose(file);
	if (!read)
		wl_configuration_free(configuration);
	return read || wl_fail(error, "%s: %s", path, cause.message);
}

void wl_configuration_free(struct wl_configuration *configuration)
{
	for (size_t i = 0; i < configuration->waiver_count; i++) {
		free(configuration->waivers[i].rule);
		free(configuration->waivers[i].kernel);
		free(configuration->waivers[i].target);
	}
	free(configuration->waivers);
	free(configuration->path);
	*configuration = (struct wl_configuration){ 0 };
}
