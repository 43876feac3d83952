host_plugins += tests/scripted tests/vendor
tests_scripted_sources = tests/plugins/scripted.c
tests_vendor_sources = tests/plugins/scripted.c
tests_vendor_flags = -DAS_BASELINE

cuda_plugins += tests/uncapturable
tests_uncapturable_sources = tests/plugins/uncapturable.cu

cuda_plugins += tests/slowed
tests_slowed_sources = benchmarks/slowed.cu

host_plugins += tests/abi1 tests/abi1_baseline
tests_abi1_sources = tests/abi1/plugin.c
tests_abi1_baseline_sources = tests/abi1/plugin.c
tests_abi1_baseline_flags = -DAS_BASELINE=true

## Their tests put lib/ on the library path.
host_plugins += tests/through_library tests/through_library_on_card
tests_through_library_sources = tests/plugins/through_library.c
tests_through_library_libs = -Llib -lridgeline
tests_through_library_on_card_sources = tests/plugins/through_library.c
tests_through_library_on_card_flags = -DTARGET=RL_TARGET_CUDA
tests_through_library_on_card_libs = -Llib -lridgeline
lib/tests/through_library.so lib/tests/through_library_on_card.so: | lib/libridgeline.so
