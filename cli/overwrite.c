#include "cli/overwrite.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analyzer/load/store.h"

enum {
	HEAD_SIZE = 4096
};

static bool stat_directory_of(const char *path, struct stat *status)
{
	char *directory = wl_path_beside(path, ".");
	bool exists = directory && stat(directory, status) == 0;
	free(directory);
	return exists;
}

bool wl_would_replace(const char *written, const char *other)
{
	if (!written || !other || strcmp(written, "-") == 0)
		return false;
	struct stat a;
	struct stat b;
	if (stat(written, &a) != 0)
		return strcmp(basename(written), basename(other)) == 0 &&
		       stat_directory_of(written, &a) && stat_directory_of(other, &b) &&
		       wl_same_file(&a, &b);
	bool exists = strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &b) == 0 : stat(other, &b) == 0;
	return S_ISREG(a.st_mode) && exists && wl_same_file(&a, &b);
}

static bool is_below(const char *file, const char *directory)
{
	char *whole = realpath(file, NULL);
	char *top = realpath(directory, NULL);
	size_t length = top ? strlen(top) : 0;
	bool below = whole && top && strncmp(whole, top, length) == 0 &&
		     (whole[length] == '/' || length == 1);
	free(whole);
	free(top);
	return below;
}

static bool is_below_any(const char *file, struct wl_strings directories)
{
	for (size_t i = 0; i < directories.count; i++)
		if (is_below(file, directories.items[i]))
			return true;
	return false;
}

static bool is_operand(const struct wl_arguments *arguments, const char *path)
{
	for (size_t i = 0; i < arguments->operands.count; i++)
		if (wl_would_replace(path, arguments->operands.items[i]))
			return true;
	return false;
}

bool wl_is_among_inputs(const struct wl_arguments *arguments, const char *path)
{
	return is_operand(arguments, path) || is_below_any(path, arguments->operands);
}

static bool has_extension(const char *path, const char *const *extensions)
{
	const char *dot = strrchr(basename(path), '.');
	for (; dot && *extensions; extensions++)
		if (strcasecmp(dot + 1, *extensions) == 0)
			return true;
	return false;
}

struct kind {
	const char *name;	 /* null for a file that may be an earlier report */
	enum wl_content content; /* of an option that may replace it */
};

static struct kind kind_by_name(const char *path)
{
	static const char *const assembly[] = { "s", "asm", "amdgcn", NULL };
	static const char *const sources[] = { "inc", "inl", "h",    "hh",  "hpp", "hxx", "cuh",
					       "c",   "cc",  "cpp",  "cxx", "cl",  "cu",  "hip",
					       "ll",  "mir", "mlir", "py",  NULL };
	if (has_extension(path, assembly))
		return (struct kind){ "an assembly file", WL_WRITES_ASSEMBLY };
	return (struct kind){ .name = has_extension(path, sources) ? "a source file" : NULL };
}

/* Reports quote instructions and errors, but no line of theirs starts with a directive. */
static bool has_directive(const char *text)
{
	static const char *const directives[] = { ".amdgcn_target", ".amdhsa_", ".text",
						  ".macro",	    ".include", ".set",
						  "#define",	    "#include" };
	for (const char *line = text; *line; line += strcspn(line, "\n")) {
		line += strspn(line, " \t\r\n");
		for (size_t i = 0; i < WL_COUNT_OF(directives); i++)
			if (wl_has_prefix(line, directives[i]))
				return true;
	}
	return false;
}

/* The start of a file, with a NUL after it. */
struct head {
	char text[HEAD_SIZE + 1];
	size_t size;
};

static struct head read_head(const char *path)
{
	struct head head = { 0 };
	FILE *file = fopen(path, "rbe");
	if (file) {
		head.size = fread(head.text, 1, HEAD_SIZE, file);
		fclose(file);
	}
	return head;
}

/* What `disasm` and `fix --diff` write looks like assembly, and may be named like it. */
static bool is_listing_or_patch(const char *text)
{
	return wl_has_prefix(text, "\033[") || wl_has_prefix(text, "--- ") ||
	       (wl_has_prefix(text, "// ") && strstr(text, ")\n\n<"));
}

static struct kind kind_by_content(const struct head *head)
{
	if (wl_has_prefix(head->text, ELFMAG))
		return (struct kind){ "an ELF file", WL_WRITES_CODE_OBJECT };
	if (strlen(head->text) < head->size)
		return (struct kind){ "a binary file", WL_WRITES_DATA };
	if (wl_has_prefix(head->text, "{\n  \"version\": "))
		return (struct kind){ "a baseline", WL_WRITES_BASELINE };
	if (has_directive(head->text))
		return (struct kind){ "an assembly file", WL_WRITES_ASSEMBLY };
	return (struct kind){ 0 };
}

static struct kind kind_of(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
		return (struct kind){ 0 };
	/* Such a name stands for a file that the shell has opened, and is appended to. */
	if (wl_has_prefix(path, "/dev/std") || wl_has_prefix(path, "/dev/fd/"))
		return (struct kind){ 0 };
	struct head head = read_head(path);
	if (is_listing_or_patch(head.text))
		return (struct kind){ 0 };
	char *target = realpath(path, NULL);
	struct kind kind = kind_by_name(path);
	if (!kind.name && target)
		kind = kind_by_name(target);
	free(target);
	return kind.name ? kind : kind_by_content(&head);
}

static void protect_other_options(const struct wl_arguments *arguments, const char *name,
				  const char *path, unsigned content)
{
	static const char *const others[] = { "baseline", "write-baseline", "config", "assembler",
					      "trace" };
	for (size_t i = 0; i < WL_COUNT_OF(others); i++) {
		/* A baseline may be brought up to date. */
		bool is_update = content & WL_WRITES_BASELINE && strstr(others[i], "baseline");
		if (!is_update && wl_would_replace(path, wl_option_value(arguments, others[i])))
			wl_usage_error(arguments, "--%s and --%s name the same file", name,
				       others[i]);
	}
	if (wl_would_replace(path, WL_DEFAULT_CONFIGURATION))
		wl_usage_error(arguments, "--%s would replace the configuration file %s", name,
			       path);
}

void wl_protect_file(const struct wl_arguments *arguments, const char *name, const char *path,
		     unsigned content)
{
	if (!path || strcmp(path, "-") == 0)
		return;
	struct kind kind = kind_of(path);
	bool is_searched = is_below_any(path, arguments->operands) ||
			   is_below_any(path, wl_option_values(arguments, "include-dir"));
	if (is_operand(arguments, path) ||
	    (is_searched && kind.name && kind.content != WL_WRITES_BASELINE))
		wl_usage_error(arguments, "--%s would replace the input %s", name, path);
	protect_other_options(arguments, name, path, content);
	if (kind.name && !(kind.content & content))
		wl_usage_error(
			arguments,
			"--%s would replace %s, which is %s; if that is meant, remove it first",
			name, path, kind.name);
}

/* Without slashes at its end, as in "kernels/". */
static int parent_length(const char *path)
{
	size_t length = strlen(path);
	while (length && path[length - 1] == '/')
		length--;
	const char *slash = memrchr(path, '/', length);
	return slash ? (int)(slash + 1 - path) : 0;
}

static bool are_siblings(const char *a, const char *b)
{
	return parent_length(a) == parent_length(b) && strncmp(a, b, parent_length(a)) == 0;
}

void wl_protect_sibling(const struct wl_arguments *arguments, const char *path,
			struct wl_bytes result)
{
	const char *input = arguments->operands.items[0];
	if (!arguments->output_comes_first || strcmp(input, "-") == 0 || strcmp(path, "-") == 0 ||
	    !are_siblings(arguments->output, input) || is_operand(arguments, path))
		return;
	struct kind kind = kind_of(path);
	if (kind.name && !wl_file_holds(path, result))
		wl_usage_error(arguments,
			       "--output would replace %s, which is %s; if that is meant, put the "
			       "option after the input",
			       path, kind.name);
}

bool wl_open_output(const struct wl_arguments *arguments, struct wl_output *output,
		    unsigned content)
{
	wl_protect_file(arguments, "output", arguments->output, content);
	return wl_output_open(output, arguments->output, arguments->colour);
}
