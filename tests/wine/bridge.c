/* A Windows program that runs the Linux program of its own name, so ffmpeg.exe runs ffmpeg. It passes on the
 * arguments, the three streams and the status. Built with winegcc, it can call both systems. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <windows.h>

static const DWORD STREAMS[3] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
static int pipes[3][2];

static char *utf8(const WCHAR *wide) {
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

/* Only ffmpeg's `file:` arguments hold paths. A prefix has a link for each drive. */
static char *linux_argument(const WCHAR *wide) {
    char *text = utf8(wide);
    if (strncmp(text, "file:", 5) != 0) return text;
    for (char *at = text; *at; at++) {
        if (*at == '\\') *at = '/';
    }
    char *path = text + 5;
    if (!path[0] || path[1] != ':') return text;
    return asprintf(&text, "file:%s/dosdevices/%c%s", getenv("WINEPREFIX"), path[0] | 0x20, path + 1) < 0 ? "" : text;
}

static DWORD WINAPI pass_input(void *unused) {
    char bytes[65536];
    DWORD length;
    (void)unused;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &length, NULL) && length > 0) {
        if (write(pipes[0][1], bytes, length) != (ssize_t)length) break;
    }
    return close(pipes[0][1]);
}

static DWORD WINAPI pass_output(void *number) {
    intptr_t stream = (intptr_t)number;
    char bytes[65536];
    ssize_t length;
    DWORD written;
    while ((length = read(pipes[stream][0], bytes, sizeof bytes)) > 0) {
        if (!WriteFile(GetStdHandle(STREAMS[stream]), bytes, length, &written, NULL)) break;
    }
    return close(pipes[stream][0]);
}

int wmain(int count, WCHAR **wide) {
    char **arguments = calloc(count + 1, sizeof *arguments);
    for (int index = 0; index < count; index++) arguments[index] = linux_argument(wide[index]);
    for (char *at = arguments[0]; *at; at++) {
        if (*at == '\\' || *at == '/') arguments[0] = at + 1;
    }
    *strrchr(arguments[0], '.') = 0;
    for (int stream = 0; stream < 3; stream++) {
        if (pipe2(pipes[stream], O_CLOEXEC) != 0) return 126;
    }

    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (int stream = 0; stream < 3; stream++) dup2(pipes[stream][stream > 0], stream);
        execvp(arguments[0], arguments);
        _exit(127);
    }
    for (int stream = 0; stream < 3; stream++) close(pipes[stream][stream > 0]);
    CreateThread(NULL, 0, pass_input, NULL, 0, NULL);
    HANDLE errors = CreateThread(NULL, 0, pass_output, (void *)2, 0, NULL);
    pass_output((void *)1);
    WaitForSingleObject(errors, INFINITE);
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 126;
}
