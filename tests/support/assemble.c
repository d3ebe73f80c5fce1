#include "tests/support/assemble.h"

#include <elf.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test.h"

static bool asks_for_wave64(const char *source)
{
	return strstr(source, "// wave64") || strstr(source, "with: -mwavefrontsize64");
}

static struct wl_bytes run_llvm_mc(const char *target, const char *source)
{
	char cpu[64];
	char features[64];
	snprintf(cpu, sizeof(cpu), "-mcpu=%.*s", (int)strcspn(target, ":"), target);
	snprintf(features, sizeof(features), "-mattr=%s%s%s",
		 asks_for_wave64(source) ? "+wavefrontsize64," : "",
		 strstr(target, "xnack+") ? "+xnack" : "",
		 strstr(target, "xnack-") ? "-xnack" : "");
	char *argv[] = { WL_LLVM_MC, "-triple=amdgcn-amd-amdhsa", "-filetype=obj", cpu, features,
			 NULL };

	int input = memfd_create("source", 0);
	int output = memfd_create("object", 0);
	assert_int_equal(pwrite(input, source, strlen(source), 0), strlen(source));

	posix_spawn_file_actions_t files;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
	pid_t child = 0;
	int status = 0;
	assert_int_equal(posix_spawn(&child, argv[0], &files, NULL, argv, environ), 0);
	posix_spawn_file_actions_destroy(&files);
	assert_int_equal(waitpid(child, &status, 0), child);
	if (status != 0)
		fail_msg("llvm-mc refused this for %s:\n%s", target, source);

	size_t size = (size_t)lseek(output, 0, SEEK_END);
	uint8_t *data = malloc(size);
	assert_int_equal(pread(output, data, size, 0), size);
	close(input);
	close(output);
	return (struct wl_bytes){ data, size };
}

struct wl_bytes assemble(const char *target, const char *source)
{
	/* LLVM 22 lacks these. gfx13 shares only some encodings with gfx10, s_endpgm's among them.
	 */
	static const struct {
		const char *name, *stand_in;
		uint8_t mach;
	} newer[] = { { "gfx1250-strict", "gfx1250", 0xeb }, { "gfx1310", "gfx1030", 0x50 } };
	for (size_t i = 0; i < WL_COUNT_OF(newer); i++) {
		if (strcmp(target, newer[i].name) == 0) {
			struct wl_bytes object = run_llvm_mc(newer[i].stand_in, source);
			((uint8_t *)object.data)[offsetof(Elf64_Ehdr, e_flags)] = newer[i].mach;
			return object;
		}
	}
	return run_llvm_mc(target, source);
}

struct wl_bytes assemble_kernel(const char *target, const char *body)
{
	bool unified_registers = !strncmp(target, "gfx90a", 6) || !strncmp(target, "gfx94", 5) ||
				 !strncmp(target, "gfx95", 5) || !strncmp(target, "gfx9-4", 6);
	char *source = NULL;
	char descriptor[512] = "";
	if (!strstr(body, "no descriptor"))
		snprintf(descriptor, sizeof(descriptor),
			 ".rodata\n.p2align 6\n.amdhsa_kernel k\n"
			 ".amdhsa_next_free_vgpr 256\n.amdhsa_next_free_sgpr 80\n"
			 ".amdhsa_group_segment_fixed_size 65536\n%s%s.end_amdhsa_kernel\n",
			 unified_registers ? ".amdhsa_accum_offset 128\n" : "",
			 strstr(body, "arguments at s[0:1]")
				 ? ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
				 : "");
	assert_true(asprintf(&source,
			     ".text\n.globl k\n.type k,@function\n.p2align 8\n"
			     "k:\n%s\ns_endpgm\n.size k, .-k\n%s",
			     body, descriptor) > 0);
	struct wl_bytes object = assemble(target, source);
	free(source);
	return object;
}

void free_assembled(struct wl_bytes object)
{
	free((void *)object.data);
}
