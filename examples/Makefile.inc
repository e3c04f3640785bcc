# A night's run against the history in RESULTS. ARGS go to `assay run`, and may name another device.

RESULTS = results
if HAVE_CUDA
NIGHTLY_DEVICE = --device 0
endif

nightly: assay$(EXEEXT)
	$(SHELL) $(srcdir)/examples/nightly/nightly.sh ./assay "$(RESULTS)" $(NIGHTLY_DEVICE) $(ARGS)

.PHONY: nightly

EXTRA_DIST += examples/nightly/nightly.sh examples/nightly/assay-nightly.service \
	examples/nightly/assay-nightly.timer examples/nightly/github-actions.yml \
	examples/nightly/shards.sbatch
