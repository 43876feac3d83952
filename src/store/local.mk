libharness_a_SOURCES += src/store/cases.c src/store/connection.c src/store/fields.c src/store/merge.c \
    src/store/math_functions.c src/store/remembered.c src/store/runs.c src/store/samples.c \
    src/store/sql.c src/store/store.c
embedded_files += src/store/schema.sql src/store/schema_2.sql src/store/schema_3.sql src/store/views.sql
