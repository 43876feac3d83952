libharness_a_SOURCES += src/export/junit.c src/export/rows.c
embedded_files += src/export/junit.sql
embedded_files += src/export/winners.sql
