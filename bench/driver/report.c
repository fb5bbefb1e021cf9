#include "report.h"

#include "../runner/basics.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* More than any measurement here can support. */
enum { DIGITS = 5 };

static size_t rows_printed;

static const char *text_of(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

/* ---- Table ---- */

static void print_time(const json_t *row, const char *key)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    const json_t *value = json_object_get(row, key);
    if (json_is_null(value)) {
        printf("%10s", "-");
        return;
    }
    double time = json_number_value(value);
    size_t unit = 0;
    for (; time >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        time /= 1000;
    printf("%7.*f %-2s", time < 10 ? 3 : time < 100 ? 2 : 1, time, units[unit]);
}

static void print_number(const json_t *row, const char *key, int decimals, const char *suffix)
{
    enum { WIDTH = 8 };
    const json_t *value = json_object_get(row, key);
    if (json_is_null(value))
        printf(" %*s", WIDTH, "-");
    else
        printf(" %*.*f%s", WIDTH - (int)strlen(suffix), decimals,
               json_number_value(value) * (*suffix == '%' ? 100 : 1), suffix);
}

static void print_table_heading(const json_t *row)
{
    if (rows_printed == 0)
        printf("  %-14s %7s %9s %8s %9s %8s %9s %9s %8s %8s %8s\n", "scheduler", "workers",
               "median", "spread", "best", "to cadge", "ideal", "CPU", "requests", "steals",
               "answered");
    printf("%s: %s a %s\n", text_of(row, "workload"),
           strcmp(text_of(row, "figure"), "cpu") == 0 ? "CPU time" : "time", text_of(row, "unit"));
}

static void print_table_row(const json_t *row, double full_input)
{
    printf("  %-14s %7.0f", text_of(row, "scheduler"),
           json_number_value(json_object_get(row, "workers")));
    if (strcmp(text_of(row, "status"), "ok") != 0) {
        printf("  %s\n", text_of(row, "status"));
        return;
    }
    print_time(row, "median_ns");
    print_number(row, "spread", 0, "%");
    print_time(row, "best_ns");
    print_number(row, "ratio_to_cadge", 2, "x");
    print_time(row, "ideal_ns");
    print_time(row, "cpu_ns");
    if (!json_is_null(json_object_get(row, "requests"))) {
        print_number(row, "requests", 0, "");
        print_number(row, "steals", 0, "");
        print_number(row, "answered_share", 0, "%");
    }
    double input = json_number_value(json_object_get(row, "input"));
    if (input < full_input)
        printf("  (input %.0f, not %.0f)", input, full_input);
    printf("\n");
}

static double largest_input(const json_t *summaries)
{
    double largest = 0;
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        double input = json_number_value(json_object_get(json_array_get(summaries, i), "input"));
        if (input > largest)
            largest = input;
    }
    return largest;
}

/* ---- CSV ---- */

static void print_csv_text(const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    printf("%s", quote);
    for (; *text; text++)
        printf("%s%c", *text == '"' ? quote : "", *text);
    printf("%s", quote);
}

static void print_csv_line(json_t *row, bool heading)
{
    const char *separator = "";
    const char *key;
    json_t *value;
    json_object_foreach(row, key, value)
    {
        printf("%s", separator);
        separator = ",";
        if (heading || json_is_string(value))
            print_csv_text(heading ? key : json_string_value(value));
        else if (!json_is_null(value))
            json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS));
    }
    printf("\n");
}

static void flush(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write the report: %s", strerror(errno));
}

void report_workload(enum format format, const json_t *summaries)
{
    for (size_t i = 0; i < json_array_size(summaries); i++, rows_printed++) {
        json_t *row = json_array_get(summaries, i);
        switch (format) {
        case FORMAT_TABLE:
            if (i == 0)
                print_table_heading(row);
            print_table_row(row, largest_input(summaries));
            break;
        case FORMAT_CSV:
            if (rows_printed == 0)
                print_csv_line(row, true);
            print_csv_line(row, false);
            break;
        case FORMAT_JSON:
            printf("%s", rows_printed == 0 ? "[\n" : ",\n");
            json_dumpf(row, stdout, JSON_REAL_PRECISION(DIGITS));
            break;
        }
    }
    flush();
}

void report_end(enum format format)
{
    if (format == FORMAT_JSON)
        printf("%s\n]\n", rows_printed == 0 ? "[" : "");
    flush();
}
