# For tests of Python plug-ins on a card.
# shellcheck disable=SC2034 # the tests use the variables

need_module() {
    "${RIDGELINE_PYTHON:-python3}" -c "import importlib.util as u; exit(not u.find_spec('$1'))" || skip "Python has no $1"
}

# run_alone CASE OPTION...: without our families. The rows are printed, to be seen if the test fails.
run_alone() {
    printf 'kernels none\n%s\n' "$1" >cases.suite
    run ridgeline run cases.suite --no-baselines --no-report --verdict-only --time-cap 0.2 "${@:2}"
    ridgeline query "SELECT m, kernel, config, status, time_us, gated, kernel_count, function, notes, diagnosis, reason
                     FROM latest GROUP BY entry, position" || true
}

# rows CONDITION
rows() { ridgeline query --no-header "SELECT count(DISTINCT entry || '/' || position) FROM latest WHERE $1"; }
timed_as_graph="status = 'ok' AND time_us > 0 AND kernel_count > 0 AND NOT gated"
