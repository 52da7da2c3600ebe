/* The lines that are printed here are HotSpot's, since monitoring scripts look for them. */
#include "ending.h"
#include "flags.h"

#include <errno.h>
#include <fcntl.h>
#include <petri/file-names.h>
#include <petri/thread.h>
#include <petri/vm.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

#define OUT_OF_MEMORY_STATUS 3

static void (*on_exit_hook) (int status);
static void (*on_abort_hook) (void);

static void
run_command (const char *pattern)
{
  g_autoptr (GString) command = g_string_new (NULL);
  pid_t child;

  for (const char *at = pattern; *at != '\0'; at++)
    if (g_str_has_prefix (at, "%p"))
      {
        g_string_append_printf (command, "%d", getpid ());
        at++;
      }
    else
      g_string_append_c (command, g_str_has_prefix (at, "%%") ? *at++ : *at);
  petri_launcher.print (stdout, "#   Executing /bin/sh -c \"%s\"...\n", command->str);

  int code = posix_spawn (&child, "/bin/sh", NULL, NULL,
                          (char *[]){ "sh", "-c", command->str, NULL }, environ);
  if (code != 0)
    petri_launcher.print (stderr, "petri: cannot run that command: %s\n", g_strerror (code));
  while (code == 0 && waitpid (child, NULL, 0) < 0 && errno == EINTR)
    continue;
}

static void
run_commands (const char *flag)
{
  g_auto (GStrv) commands = g_strsplit_set (petri_flags_get_text (flag), ";\n", -1);

  petri_launcher.print (stdout, "# -XX:%s=\"%s\"\n", flag, petri_flags_get_text (flag));
  for (char **command = commands; *command != NULL; command++)
    if (*g_strchug (*command) != '\0')
      run_command (*command);
}

/* With the world stopped, a second thread that runs out cannot exit before the commands are done.
 */
static void
run_out_of_memory_commands (const char *message)
{
  static gboolean have_run;

  if (*petri_flags_get_text ("OnOutOfMemoryError") == '\0' || have_run)
    return;
  petri_world_stop (petri_current_thread);
  if (!have_run)
    {
      petri_launcher.print (stdout, "#\n# java.lang.OutOfMemoryError: %s\n", message);
      run_commands ("OnOutOfMemoryError");
      have_run = TRUE;
    }
  petri_world_resume ();
}

static void
out_of_memory (const char *message)
{
  run_out_of_memory_commands (message);
  if (petri_flags_is_on ("CrashOnOutOfMemoryError"))
    {
      /* Stopped, so that the core dump holds still, and no second thread cuts the report short. */
      petri_world_stop (petri_current_thread);
      petri_launcher.print (stdout, "Aborting due to java.lang.OutOfMemoryError: %s\n", message);
      abort ();
    }
  if (petri_settings.get_boolean ("vm.exit-on-out-of-memory"))
    {
      petri_launcher.print (stdout, "Terminating due to java.lang.OutOfMemoryError: %s\n", message);
      petri_vm_finish (OUT_OF_MEMORY_STATUS);
      _exit (OUT_OF_MEMORY_STATUS);
    }
}

/* It replaces no file: that may be the report of an earlier crash. */
static void
write_error_file (void (*report) (int descriptor))
{
  g_autofree char *path = petri_file_name_expand (petri_flags_get_text ("ErrorFile"), 0);
  int descriptor = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

  if (descriptor < 0)
    {
      petri_launcher.print (stderr, "petri: cannot write %s: %s\n", path, g_strerror (errno));
      return;
    }
  report (descriptor);
  close (descriptor);
  petri_launcher.print (stderr, "The report is also in %s\n", path);
}

void
petri_ending_report_crash (void (*report) (int descriptor))
{
  report (STDERR_FILENO);
  if (petri_flags_is_on ("ErrorFileToStdout"))
    report (STDOUT_FILENO);
  if (*petri_flags_get_text ("ErrorFile") != '\0')
    write_error_file (report);
  if (*petri_flags_get_text ("OnError") != '\0')
    {
      /* A command, such as a debugger, may take longer than a report is allowed to. */
      alarm (0);
      run_commands ("OnError");
    }
  if (on_abort_hook != NULL)
    on_abort_hook ();
  if (!petri_flags_is_on ("CreateCoredumpOnCrash"))
    _exit (EXIT_FAILURE);
}

G_NORETURN static void
exit_as_asked (int status)
{
  if (on_exit_hook != NULL)
    on_exit_hook (status);
  exit (status);
}

G_NORETURN static void
give_up (void)
{
  if (on_abort_hook != NULL)
    on_abort_hook ();
  _exit (EXIT_FAILURE);
}

void
petri_ending_start (void (*exit_hook) (int status), void (*abort_hook) (void))
{
  on_exit_hook = exit_hook;
  on_abort_hook = abort_hook;
  petri_launcher.out_of_memory = out_of_memory;
  petri_launcher.exit = exit_as_asked;
  petri_launcher.give_up = give_up;
}
