#include "lib/configuration.h"

#include <errno.h>
#include <stdlib.h>

#include "analyzer/isa/target.h"
#include "lib/catalog.h"
#include "lib/document.h"
#include "cli/messages.h"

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
	if (wl_is_rule_or_group(rule))
		return true;
	struct wl_text message = { 0 };
	wl_put_unknown_rule(&message, rule);
	wl_fail(error, "%s", wl_text_string(&message));
	wl_text_free(&message);
	return false;
}

static bool check_target(const char *glob, struct wl_error *error)
{
	struct wl_target target;
	return !glob || strpbrk(glob, "*?[") || wl_parse_target(glob, &target, error);
}

static char *copy_if_given(const char *value)
{
	return value ? wl_copy_string(value) : NULL;
}

static bool take_waiver(void *context, const struct wl_entry *entry, struct wl_error *error)
{
	if (!check_rule(entry->values[RULE], error) || !check_target(entry->values[TARGET], error))
		return false;

	struct wl_configuration *configuration = context;
	if (configuration->waiver_count == configuration->waiver_capacity) {
		configuration->waiver_capacity = 2 * configuration->waiver_capacity + 8;
		configuration->waivers =
			wl_reallocate(configuration->waivers, configuration->waiver_capacity,
				      sizeof(*configuration->waivers));
	}
	struct wl_waiver *waiver = &configuration->waivers[configuration->waiver_count++];
	waiver->rule = wl_copy_string(entry->values[RULE]);
	waiver->kernel = copy_if_given(entry->values[KERNEL]);
	waiver->target = copy_if_given(entry->values[TARGET]);
	waiver->line = entry->line;
	atomic_init(&waiver->used, false);
	return true;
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

void wl_load_configuration(struct wl_configuration *configuration, const char *path)
{
	*configuration = (struct wl_configuration){ .path = path ? path : ".wavelint.yaml" };
	FILE *file = fopen(configuration->path, "rbe");
	if (!file && !path && errno == ENOENT)
		return;
	if (!file)
		wl_die("%s: %s", configuration->path, strerror(errno));
	struct wl_error error;
	if (!wl_configuration_read(configuration, file, &error))
		wl_die("%s: %s", configuration->path, error.message);
	fclose(file);
}

void wl_configuration_free(struct wl_configuration *configuration)
{
	for (size_t i = 0; i < configuration->waiver_count; i++) {
		free(configuration->waivers[i].rule);
		free(configuration->waivers[i].kernel);
		free(configuration->waivers[i].target);
	}
	free(configuration->waivers);
	*configuration = (struct wl_configuration){ 0 };
}
