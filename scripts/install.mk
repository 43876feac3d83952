# Installing, packing and cleaning what Automake does not know of. An installation is a copy of the build's
# layout in $(pkglibdir), with a link to it in $(bindir): the program finds its parts beside itself.

shipped_plugins = $(call plugin_files,$(filter-out tests/% examples/%,$(device_plugins) $(emulated_plugins) $(host_plugins)))

ridgeline.1: ridgeline $(srcdir)/scripts/manual
	$(call announce,GEN) $(srcdir)/scripts/manual ./ridgeline $(VERSION) >$@

install-parts: all
	$(MKDIR_P) '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)' '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(completiondir)'
	rm -rf '$(DESTDIR)$(pkglibdir)/lib' '$(DESTDIR)$(pkglibdir)/share'
	for file in $(shipped_plugins) `find share -type f ! -name '*.pyc'`; do \
	    $(MKDIR_P) "$(DESTDIR)$(pkglibdir)/$${file%/*}" && \
	    $(INSTALL_DATA) $$file "$(DESTDIR)$(pkglibdir)/$$file" || exit; \
	done
	ln -sfr '$(DESTDIR)$(pkglibdir)/ridgeline' '$(DESTDIR)$(bindir)/ridgeline'
	ln -sfr '$(DESTDIR)$(pkglibdir)/lib/libridgeline.so' '$(DESTDIR)$(libdir)/libridgeline.so'
	$(INSTALL_DATA) $(srcdir)/scripts/completion.bash '$(DESTDIR)$(completiondir)/ridgeline'

uninstall-parts:
	rm -rf '$(DESTDIR)$(pkglibdir)/lib' '$(DESTDIR)$(pkglibdir)/share'
	rm -f '$(DESTDIR)$(bindir)/ridgeline' '$(DESTDIR)$(libdir)/libridgeline.so' '$(DESTDIR)$(completiondir)/ridgeline'

clean-parts:
	rm -rf against bats generated lib obj share stamp/target-* $(unit_programs) ridgeline.1

# Whole folders are packed, so a build in the source folder leaves things there to be taken out again.
dist-parts:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name .deps -o -name .dirstamp -o -name '*.o' -o -name '*_test' -o -name __pycache__ \) -prune -exec rm -rf {} +
	$(srcdir)/scripts/source-commit >$(distdir)/.commit
	cd $(srcdir) && for path in README.md docs results/* plots/*; do \
	    case $$path in results/results* | plots/run-* | plots/latest) continue ;; esac; \
	    test ! -e "$$path" || cp -R --parents --no-preserve=mode "$$path" '$(abspath $(distdir))' || exit; \
	done

.PHONY: install-parts uninstall-parts clean-parts dist-parts
