/* A git.exe for the tests under Wine, which hands its work to the git of the Linux machine.
 *
 * Wine can start a Linux program, but can neither wait for it nor give it a pipe. So the streams
 * pass through files in a temporary folder, and the file `status` appears when git has ended.
 */
#include <windows.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>

static const char SCRIPT[] =
    "at=$1; shift; git \"$@\" <$at/in >$at/out 2>$at/err; echo $? >$at/end; mv $at/end $at/status";

static char folder[MAX_PATH];

static const char *in_folder(const char *name)
{
    static char path[2 * MAX_PATH];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void copy(FILE *from, FILE *to)
{
    _setmode(_fileno(from), _O_BINARY);
    _setmode(_fileno(to), _O_BINARY);
    for (int byte; (byte = getc(from)) != EOF;)
        putc(byte, to);
    fclose(from);
    fclose(to);
}

int main(int count, char **arguments)
{
    /* The working directory is on drive Z, so this path means the same to both systems. */
    snprintf(folder, sizeof folder, "/tmp/pathfix-git-%lu-%lu", GetCurrentProcessId(), GetTickCount());
    if (!CreateDirectoryA(folder, NULL))
        return 128;
    FILE *script = fopen(in_folder("script"), "wb");
    fputs(SCRIPT, script);
    fclose(script);
    copy(stdin, fopen(in_folder("in"), "wb"));

    char line[4096];
    int length = snprintf(line, sizeof line, "sh %s %s", in_folder("script"), folder);
    for (int index = 1; index < count; index++)
        length += snprintf(line + length, sizeof line - length, " \"%s\"", arguments[index]);
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    if (!CreateProcessA("Z:\\bin\\sh", line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &process))
        return 128;

    FILE *ending;
    for (int waits = 0; !(ending = fopen(in_folder("status"), "r")); waits++) {
        if (waits > 6000)
            return 128;
        Sleep(10);
    }
    int status = 128;
    fscanf(ending, "%d", &status);
    fclose(ending);
    copy(fopen(in_folder("out"), "rb"), stdout);
    copy(fopen(in_folder("err"), "rb"), stderr);

    const char *names[] = {"script", "in", "out", "err", "status"};
    for (int index = 0; index < 5; index++)
        remove(in_folder(names[index]));
    RemoveDirectoryA(folder);
    return status;
}
