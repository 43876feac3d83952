libharness_a_SOURCES += src/run/protocol.c src/run/request.c
libharness_a_SOURCES += src/run/supervisor/card_lock.c \
    src/run/supervisor/edge_check.c \
    src/run/supervisor/group_run.c \
    src/run/supervisor/inspect.c \
    src/run/supervisor/interrupt.c \
    src/run/supervisor/loaded_worker.c \
    src/run/supervisor/plan.c \
    src/run/supervisor/plugin_selection.c \
    src/run/supervisor/progress.c \
    src/run/supervisor/provenance.c \
    src/run/supervisor/python_command.c \
    src/run/supervisor/reproducer.c \
    src/run/supervisor/rerun.c \
    src/run/supervisor/run.c \
    src/run/supervisor/sanitizer.c \
    src/run/supervisor/sanitizer_log.c \
    src/run/supervisor/scoring.c \
    src/run/supervisor/single_case.c \
    src/run/supervisor/vendor_roofs.c \
    src/run/supervisor/winners.c \
    src/run/supervisor/worker_process.c \
    src/run/worker/audited_launches.c \
    src/run/worker/contender.c \
    src/run/worker/contender_list.c \
    src/run/worker/group.c \
    src/run/worker/inspect.c \
    src/run/worker/results.c \
    src/run/worker/run_off.c \
    src/run/worker/search.c \
    src/run/worker/standings.c \
    src/run/worker/steps.c \
    src/run/worker/timing.c \
    src/run/worker/tuning.c \
    src/run/worker/worker.c
