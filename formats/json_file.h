/* The JSON files beside a recording: each names its format and version, and has one object. */
#pragma once

#include "formats/error.h"

#include <json-glib/json-glib.h>

struct json_format {
    const char *name;
    int version;
    const char *content; /* the name of the object */
};

/* Visits the object's members. A file that does not exist has none. */
MUST_USE bool json_file_read(const char *path, struct json_format format, JsonObjectForeach visit,
                             void *data, GError **error);

/* Takes over `content`. */
MUST_USE bool json_file_write(const char *path, struct json_format format, JsonObject *content,
                              GError **error);

/* Both take any node or NULL, and give NULL if it has no such part. */
JsonNode *json_member(JsonNode *object, const char *name, GType type);
JsonNode *json_element(JsonNode *array, guint index);

/* 0 unless it is a number. */
double json_real_member(JsonNode *object, const char *name);

/* False unless it is true. */
bool json_flag_member(JsonNode *object, const char *name);
