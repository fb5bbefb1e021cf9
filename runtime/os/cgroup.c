/* The file "cgroup" in /proc names the thread's group, and "mountinfo" says where each part of the
 * hierarchy is mounted. A container often sees only its own part. Both are read through
 * thread-self, because /proc/self stops answering once main has called pthread_exit. */
#include "os/cgroup.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* Both buffers are on the stack of a thread that may have little. Nested Kubernetes makes group
 * paths of about 400 bytes. Longer lines, such as those of overlay mounts, are skipped. */
enum { LINE_BYTES = 1024, GROUP_BYTES = 768 };

/* Two 64-bit numbers in decimal, and their separators. */
enum { NUMBERS_BYTES = 48 };

enum version { NO_CGROUP, CGROUP_V1, CGROUP_V2 };

struct group {
    enum version version;
    char path[GROUP_BYTES];
};

struct mount {
    char *top;   /* The group that appears at the mount point. */
    char *point; /* Absolute. */
};

struct lines {
    int file;
    size_t begin, end; /* The bytes of text that are read and not yet returned. */
    char text[LINE_BYTES];
};

static bool lines_open(struct lines *lines, int folder, const char *name)
{
    lines->begin = lines->end = 0;
    lines->file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    return lines->file >= 0;
}

/* The next line that fits the buffer, without its line end, or NULL. */
static char *lines_next(struct lines *lines)
{
    bool too_long = false;
    for (;;) {
        char *line = lines->text + lines->begin;
        size_t held = lines->end - lines->begin;
        char *newline = memchr(line, '\n', held);
        if (newline) {
            *newline = '\0';
            lines->begin += (size_t)(newline - line) + 1;
            if (!too_long)
                return line;
            too_long = false;
            continue;
        }
        if (held == sizeof lines->text) {
            too_long = true;
            held = 0;
        }
        memmove(lines->text, line, held);
        ssize_t got = read(lines->file, lines->text + held, sizeof lines->text - held);
        if (got <= 0)
            return NULL;
        lines->begin = 0;
        lines->end = held + (size_t)got;
    }
}

/* Whether a list with commas has the item "cpu", which "cpuset" and "cpuacct" are not. */
static bool lists_cpu(char *list)
{
    while (list) {
        if (strcmp(strsep(&list, ","), "cpu") == 0)
            return true;
    }
    return false;
}

/* Lines read ID:CONTROLLERS:PATH. A controller belongs to one hierarchy, so where both versions
 * are mounted, v2 counts only if no v1 line claims the CPU. */
static void find_group(struct lines *lines, struct group *group)
{
    for (char *rest; group->version != CGROUP_V1 && (rest = lines_next(lines));) {
        const char *id = strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest || strlen(rest) >= sizeof group->path)
            continue;
        if (strcmp(id, "0") == 0)
            group->version = CGROUP_V2;
        else if (lists_cpu(controllers))
            group->version = CGROUP_V1;
        else
            continue;
        memcpy(group->path, rest, strlen(rest) + 1);
    }
}

/* mountinfo writes a space, tab, line end or backslash as a backslash and three octal digits. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return path;
}

/* Lines read ID PARENT DEVICE TOP POINT FLAGS [TAG...] - TYPE SOURCE OPTIONS. False unless this
 * one mounts the hierarchy that has the CPU controller. */
static bool parse_mount(char *line, enum version version, struct mount *mount)
{
    char *rest = strstr(line, " - ");
    if (!rest)
        return false;
    *rest = '\0';
    rest += strlen(" - ");
    if (strcmp(strsep(&rest, " "), version == CGROUP_V1 ? "cgroup" : "cgroup2") != 0)
        return false;
    strsep(&rest, " ");
    if (version == CGROUP_V1 && !lists_cpu(rest))
        return false;

    for (int field = 0; field < 3; field++)
        strsep(&line, " ");
    char *top = strsep(&line, " ");
    char *point = strsep(&line, " ");
    if (!top || !point || *point != '/')
        return false;
    *mount = (struct mount){.top = unescape(top), .point = unescape(point)};
    return true;
}

/* What follows the whole components of top in path, or NULL if path does not start with them. */
static char *path_below(char *path, const char *top)
{
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(path, top, length) != 0 || (path[length] != '/' && path[length] != '\0'))
        return NULL;
    return path + length;
}

/* Reads the numbers that start a file. Any that is missing, "max" or -1 stays 0. */
static void read_numbers(int folder, const char *name, uint64_t *numbers, int count)
{
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char text[NUMBERS_BYTES];
    ssize_t length = read(file, text, sizeof text);
    close(file);
    int index = 0;
    for (ssize_t i = 0; i < length && index < count; i++) {
        if (text[i] == ' ')
            index++;
        else if (text[i] >= '0' && text[i] <= '9')
            numbers[index] = numbers[index] * 10 + (uint64_t)(text[i] - '0');
        else
            break;
    }
}

/* Lowers *cpus to the quota of the group in this folder. */
static void apply_quota(int folder, enum version version, int *cpus)
{
    enum { QUOTA, PERIOD };
    uint64_t times[2] = {0, 0};
    if (version == CGROUP_V2) {
        read_numbers(folder, "cpu.max", times, 2);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &times[QUOTA], 1);
        if (times[QUOTA])
            read_numbers(folder, "cpu.cfs_period_us", &times[PERIOD], 1);
    }
    if (!times[QUOTA] || !times[PERIOD])
        return;
    uint64_t rounded_up = (times[QUOTA] - 1) / times[PERIOD] + 1;
    if (rounded_up < (uint64_t)*cpus)
        *cpus = (int)rounded_up;
}

static int open_folder(int parent, const char *name)
{
    return openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* Applies each quota from the mount point down to the group. True if it got there. */
static bool descend(int root, const struct mount *mount, struct group *group, int *cpus)
{
    char *rest = path_below(group->path, mount->top);
    /* A cgroup namespace names the groups outside itself with "..". */
    if (!rest || path_below(rest, "/.."))
        return false;
    int folder = open_folder(root, mount->point[1] ? mount->point + 1 : ".");
    while (folder >= 0) {
        apply_quota(folder, group->version, cpus);
        int parent = folder;
        char *name = rest + strspn(rest, "/");
        if (!*name) {
            close(parent);
            return true;
        }
        /* The path is cut for one call only, since a later mount may need it whole. */
        rest = strchrnul(name, '/');
        char separator = *rest;
        *rest = '\0';
        folder = open_folder(parent, name);
        *rest = separator;
        close(parent);
    }
    return false;
}

static int tightest_quota(int root)
{
    struct lines lines;
    struct group group;
    group.version = NO_CGROUP;
    int cpus = CGROUP_NO_QUOTA;

    if (!lines_open(&lines, root, "proc/thread-self/cgroup"))
        return cpus;
    find_group(&lines, &group);
    close(lines.file);

    if (group.version == NO_CGROUP || !lines_open(&lines, root, "proc/thread-self/mountinfo"))
        return cpus;
    for (char *line; (line = lines_next(&lines));) {
        struct mount mount;
        /* A mount of the whole hierarchy ends the search: a host may have thousands more. */
        if (parse_mount(line, group.version, &mount) && descend(root, &mount, &group, &cpus) &&
            strcmp(mount.top, "/") == 0)
            break;
    }
    close(lines.file);
    return cpus;
}

int cadge_cgroup_cpu_quota(const char *root)
{
    int folder = open_folder(AT_FDCWD, root);
    if (folder < 0)
        return CGROUP_NO_QUOTA;
    int cpus = tightest_quota(folder);
    close(folder);
    return cpus;
}
