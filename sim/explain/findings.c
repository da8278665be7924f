#include "explain/findings.h"

void finding_add(findings *all, const char *kind, origin where, const char *path,
                 const char *advice, const char *format, ...) {
    json_t *finding = put_object(all->build, all->list, NULL);
    put_string(all->build, finding, "kind", kind);

    text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    put_text(all->build, finding, "message", &message);

    put_string(all->build, finding, "advice", advice);
    put_string(all->build, finding, "path", path);
    put_string(all->build, finding, "file", where.file);
    put_count(all->build, finding, "line", where.line);
    put_count(all->build, finding, "column", where.column);
}
