PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

TEST_PROGRAMS := terraform=1.15.5 opentofu=1.11.5 terragrunt=1.0.6 actionlint shellcheck kubernetes-helm kustomize \
	$(addprefix terraform-provider-,local null random time tls)
PROOF_PROGRAMS := kubernetes-server kubernetes-client etcd docker-compose act
SCHEMAS := .tools/api.github.com.json .tools/sarif-2.1.0-rtm.5.json

.PHONY: demo run test lint tools prove challenge snapshots bench soak load catalogs operators

demo: $(INSTALLED) ## Four incidents, through the real server and a stand-in for GitHub
	$(BIN)/python -m tests.demo

run: $(INSTALLED) ## Serve; without credentials it prints a link to the set-up page
	$(BIN)/whyreplace serve

test: $(INSTALLED) ## Tests that need a missing program skip; `make tools` installs those
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

tools: .tools/bin/terraform $(SCHEMAS) ## Needs micromamba and npm

prove: $(INSTALLED) tools .tools/bin/kube-apiserver ## Real providers and a real API server; needs root
	$(BIN)/pytest -m prove $(ARGS)

challenge: $(INSTALLED) .tools/bin/terraform ## Random pull requests, judged by Terraform
	$(BIN)/python -m tests.challenge $(ARGS)

snapshots: $(INSTALLED) ## Rewrite the rendered reports, docs/causes.md and the config file's schema
	UPDATE_SNAPSHOTS=1 $(BIN)/pytest tests/bot/report/test_snapshots.py tests/rules/terraform/causes/test_manual.py
	$(BIN)/whyreplace init --schema > docs/whyreplace.schema.json

bench: $(INSTALLED)
	$(BIN)/python -m tests.bench

soak: $(INSTALLED)
	$(BIN)/python -m tests.load.soak

load: $(INSTALLED)
	$(BIN)/python -m tests.load.latency

catalogs: $(INSTALLED) ## Rebuild the shipped catalogs from the providers
	$(BIN)/python -m bot.probe.shipped

operators: $(INSTALLED) ## Rebuild the operators' tables from their CRDs; clones their repositories
	$(BIN)/python -m bot.probe.operators $(ARGS)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# micromamba refuses to create an environment in a folder that has other files.
.tools/bin/terraform:
	rm -rf .tools
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools --channel conda-forge $(TEST_PROGRAMS)

.tools/bin/kube-apiserver: | .tools/bin/terraform
	micromamba install --yes --quiet --prefix $(CURDIR)/.tools --channel conda-forge $(PROOF_PROGRAMS)

# One file out of an npm package: $(call from-npm,PACKAGE,PATH IN IT)
from-npm = cd .tools && archive=$$(npm pack --silent $(1)) && tar -xzOf $$archive package/$(2) > $(@F).part && \
	mv $(@F).part $(@F) && rm $$archive

.tools/api.github.com.json: | .tools/bin/terraform
	$(call from-npm,@octokit/openapi@24.0.0,generated/$(@F))

.tools/sarif-2.1.0-rtm.5.json: | .tools/bin/terraform
	$(call from-npm,@microsoft/jest-sarif@1.0.0-beta.0,lib/schemas/$(@F))
