/* What the program must undo when it ends early: by a signal, or by giving up. */
#ifndef WL_CLI_SIGNALS_H
#define WL_CLI_SIGNALS_H

/* Turns a closed pipe or a file size limit into a write error, and cleans up on interruption. */
void wl_handle_signals(void);

/* Notes a temporary file, with `old` null, or forgets it, with `path` null. */
void wl_track_temporary(const char *old, const char *path);
/* Removes the temporary files. Safe in a signal handler. */
void wl_clean_up(void);

#endif
