/* `time` and `devices` in a build without libdrm. */
#include "cli/time_commands.h"

enum wl_exit wl_run_time(const struct wl_arguments *arguments)
{
	wl_complain("`%s` needs libdrm_amdgpu, and this wavelint was built without it\n"
		    "install its headers (libdrm-dev or libdrm-devel), and build again after "
		    "`meson setup --wipe -Ddrm=enabled build`",
		    arguments->command->name);
	return WL_EXIT_TROUBLE;
}

enum wl_exit wl_run_devices(const struct wl_arguments *arguments)
{
	return wl_run_time(arguments);
}
