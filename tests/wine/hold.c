/* Usage: hold FILE SHARING
 * Keeps FILE open, as a player or an editor does, until its input ends. SHARING has `r` if others may read the file,
 * and `w` if they may write it. It prints a line once it has the file. Any input then becomes the file's content. */
#include <stdio.h>
#include <windows.h>

int wmain(int count, wchar_t **arguments) {
    if (count != 3) return 2;
    DWORD sharing = (wcschr(arguments[2], L'r') ? FILE_SHARE_READ : 0) | (wcschr(arguments[2], L'w') ? FILE_SHARE_WRITE : 0);
    DWORD access = sharing ? GENERIC_READ : GENERIC_WRITE;
    HANDLE file = CreateFileW(arguments[1], access, sharing, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) return 1;
    puts("held");
    fflush(stdout);

    char bytes[4096];
    DWORD length;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &length, NULL) && length > 0) {
        if (!WriteFile(file, bytes, length, &length, NULL) || !SetEndOfFile(file)) return 1;
    }
    return 0;
}
