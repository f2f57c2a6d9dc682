.DEFAULT_GOAL := help
.NOTPARALLEL:

export AWS_EC2_METADATA_DISABLED := true
export GCE_METADATA_HOST := 127.0.0.1:0

# Everything but the race detector builds with these, and so shares one build cache.
STATIC := CGO_ENABLED=0 GOFLAGS="$(shell go env GOFLAGS) -trimpath"
GO := $(STATIC) go
# Most of the unit tests' time goes to linking them, and a sixth of that to collecting garbage.
UNIT := GOGC=400 $(GO) test -vet=off
# Watching bcrypt's cipher, whose state is never shared, would make each password cost seconds.
RACE := -race -gcflags=golang.org/x/crypto/blowfish=-race=false
# $(call tool,NAME) is the path of a pinned program, which is built on first use.
tool = "$$($(GO) run ./hack/tool $(1))"
# sudo would otherwise hide Go and the caches.
AS_ROOT = sudo --preserve-env env 'PATH=$$PATH' 'HOME=$$HOME'

# What make dist and make publish write into the packages. The bundle in the checkout has these defaults.
VERSION := 0.1.0
DATE := 2026-12-25
REGISTRY := ghcr.io/argofleet
EMAIL := maintainers@argofleet.io
SERVICE_ID := argofleet.fling.vsphere.vmware.com
OPM_IMAGE := quay.io/operator-framework/opm:v1.73.0
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST = $(GO) run ./hack/dist --version="$(VERSION)" --date="$(DATE)" --registry="$(REGISTRY)" --email="$(EMAIL)" --service-id="$(SERVICE_ID)" --images="$(IMAGES)"
THIS_PLATFORM = $(shell go env GOOS)/$(shell go env GOARCH)

GENERATED := api config docs/reference/api.md internal/argocd bundle bundle.Dockerfile
# The contract test has its own module, because Argo CD v2 needs older Kubernetes libraries.
CONTRACT := hack/tools/argocd-v2
# These tests drive the manager from outside. A rig that sets Race gets one that has the race detector.
# Two run at once. With three on two cores, a first install can outlast the patience of a test.
# The first and the last often wait, so each gets a busy one beside it.
DRIVERS := ./test/faults ./test/e2e ./test/operator ./hack/lab ./test/packages
# Only packages that start goroutines or share state between them are tested under it. It makes a test several times slower.
# internal/delivery does neither: it imports sync only to compute a value once.
SHARING = $(shell go list -f '{{.ImportPath}}: {{join .Imports " "}} ' ./controllers/... ./internal/... | grep -E ':.* (sync|\S+/errgroup|\S+/kube/pool) ' | cut -d: -f1 | grep -v /internal/delivery)

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: demo
demo: ## Run the whole story on two local clusters; KEEP=1 leaves them running, with the dashboard
	@$(MAKE) --no-print-directory tools
	@echo "Building the operator and the plugin (about 3 minutes the first time)."
	@$(MAKE) --no-print-directory --silent embed
	@$(GO) build -o bin/ ./cmd/manager ./cmd/kubectl-argofleet ./hack/demo
	@bin/demo $(if $(filter-out 0,$(KEEP)),--keep)

.PHONY: lab
lab: ## Start three empty clusters and a Git server for docs/tutorial.md, until Ctrl-C
	@$(MAKE) --no-print-directory tools
	@echo "Building the operator and the plugin (about 3 minutes the first time)."
	@$(MAKE) --no-print-directory --silent embed
	@$(GO) build -o bin/ ./cmd/manager ./cmd/kubectl-argofleet ./hack/lab
	@bin/lab

# Vetting is left to lint: here it would go through every dependency again.
.PHONY: test
test: tools contract ## Run the contract test, the unit tests, then the API-server and end-to-end tests, with the race detector
	@$(GO) run ./hack/tool prometheus >/dev/null
	go build $(RACE) -o bin/manager-race ./cmd/manager
	$(GO) build -o bin/ ./cmd/... ./hack/dist
	@$(UNIT) $(TESTFLAGS) $(filter-out $(SHARING) $(shell go list $(DRIVERS)),$(shell go list ./...))
	@GORACE=atexit_sleep_ms=0 go test $(RACE) -vet=off $(TESTFLAGS) $(SHARING)
	$(GO) test -vet=off -timeout 40m -p 2 -parallel 6 $(TESTFLAGS) $(DRIVERS)

.PHONY: test-unit
test-unit: embed ## Run each package's own tests, which need no cluster
	$(UNIT) $(TESTFLAGS) ./cmd/... ./controllers/... ./internal/...

# The test cache cannot see test/samples, which these tests build.
.PHONY: contract
contract: embed ## Read what the operator writes with Argo CD v2's own types and parsers
	$(GO) test -C $(CONTRACT) -count=1 -vet=off $(TESTFLAGS) ./contract

.PHONY: faults
faults: tools build ## Inject every fault, of which make test has a sample; TESTFLAGS="-seed 2" chooses others
	$(GO) test -vet=off -count=1 -v -timeout 180m ./test/faults -all $(TESTFLAGS)

.PHONY: e2e-upgrade
e2e-upgrade: tools build ## Upgrade Argo CD under running workloads; needs another Argo CD, as in docs/contributing/lab.md
	$(GO) test -vet=off -tags upgrade -count=1 -v -timeout 20m -run TestUpgradeOfArgoCD $(TESTFLAGS) ./test/e2e

.PHONY: test-browser
test-browser: tools build ## Test the dashboard in Chromium; TESTFLAGS="-screenshots DIR" keeps pictures of every view
	@$(GO) run ./hack/tool prometheus >/dev/null
	$(GO) test -vet=off -tags browser -count=1 -timeout 20m -run TestDashboard ./test/e2e $(TESTFLAGS)

.PHONY: alerts
alerts: ## Test the alert rules and the dashboard's queries; needs promtool
	$(GO) test -vet=off -tags promtool -run 'Alert|Queries' ./test/docs

.PHONY: fuzz
fuzz: embed ## Fuzz each parser for FUZZTIME, by default 20s
	grep -r --include='*_test.go' -o '^func Fuzz\w*' internal | while IFS=': ' read -r file _ name; do \
		$(GO) test -vet=off -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),20s) "./$$(dirname "$$file")" || exit; \
	done

.PHONY: bench
bench: tools build ## Measure the running operator; TESTFLAGS="-bench Registration -tenth" runs less
	$(GO) test -vet=off -tags browser -run '^$$' -bench . -benchtime 1x -timeout 120m ./test/bench $(TESTFLAGS)

# The tools are built first, so that SUDO=1 makes root run the tests and build nothing but argocd-v2.
.PHONY: e2e-pods
e2e-pods: tools ## Test the operator and Argo CD as real pods; needs root or SUDO=1, and .ci/install-pod-tools
	$(MAKE) --no-print-directory dist PLATFORMS=$(THIS_PLATFORM)
	$(GO) test -vet=off -tags pods -count=1 -v -timeout 40m $(if $(filter-out 0,$(SUDO)),-exec "$(AS_ROOT)") $(TESTFLAGS) ./test/pods

.PHONY: build
build: embed ## Build bin/manager and bin/kubectl-argofleet; RELEASES="listed v3.5.13" embeds more of Argo CD's, from MANIFESTS_URL if set
	$(GO) build -o bin/ ./cmd/...

.PHONY: dist
dist: programs ## Write every package to dist; VERSION, REGISTRY, PLATFORMS and more are in docs/contributing/releasing.md
	$(DIST) write

.PHONY: publish
publish: RELEASES ?= listed
publish: programs ## Write dist with every listed release of Argo CD and every image's digest, and push the images, the chart and the bundles to REGISTRY
	$(DIST) --opm-image="$(OPM_IMAGE)" publish

.PHONY: check-carvel
check-carvel: ## After make publish, try its Supervisor Service with your own imgpkg, ytt, kbld and kapp
	hack/check-carvel dist/supervisor-service.yaml

# The manager is only for Linux.
.PHONY: programs
# A release that the lab was given is in no package.
$(foreach part,ARGOCD MANIFESTS HELM,$(eval programs: override export ARGOFLEET_LAB_$(part) :=))
programs: embed
	rm -rf bin/platforms
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch $(GO) build -buildvcs=false -ldflags '-s -w -X main.version=v$(VERSION:v%=%)' -o bin/platforms/$${os}_$$arch/ \
			./cmd/kubectl-argofleet $$([ $$os != linux ] || echo ./cmd/manager) || exit; \
	done

.PHONY: generate
generate: embed ## Write the CRDs, the manager's role, the deep-copy functions, the API reference and the OLM bundle
	$(call tool,controller-gen) object paths=./api/... paths=./internal/argocd
	$(call tool,controller-gen) crd paths=./api/... output:crd:dir=config/crd/bases
	sed -E -i.bak -f hack/variables.sed config/crd/bases/*.yaml && rm config/crd/bases/*.bak
	$(call tool,controller-gen) rbac:roleName=manager paths=./controllers/... paths=./internal/... output:rbac:dir=config/rbac
	$(call tool,crd-ref-docs) --log-level=error --config=hack/api-reference.yaml --source-path=api --max-depth=20 --renderer=markdown --output-path=docs/reference/api.md
	@# It links to aliases, for which it writes no section.
	sed -E -i.bak -e "s/\[($$(sed -nE 's/^type (.*) = string$$/\1/p' api/v1alpha1/*.go | paste -sd '|' -))\]\(#[a-z]+\)/string/g" \
		-e "s/\[Switch\]\(#switch\)/boolean or variable/g" docs/reference/api.md && rm docs/reference/api.md.bak
	$(DIST) bundle

.PHONY: verify
verify: embed ## Fail if a generated file or go.mod is out of date
	@before=$$(mktemp -d) && trap 'rm -rf "$$before"' EXIT && \
	tar -cf - $(GENERATED) | tar -xf - -C "$$before" && \
	$(MAKE) --no-print-directory generate && \
	for path in $(GENERATED); do \
		diff -ru "$$before/$$path" "$$path" || { echo "$$path was out of date; commit what make generate wrote"; exit 1; }; \
	done
	go mod tidy -diff

.PHONY: lint
lint: ## Run go vet and golangci-lint, which also checks the direction of imports
	$(GO) vet ./...
	$(STATIC) $(call tool,golangci-lint) run ./...
	linter=$(call tool,golangci-lint) && cd $(CONTRACT) && $(STATIC) "$$linter" run ./...

.PHONY: tools
tools: ## Build the programs that the demo and most tests run
	@$(GO) run ./hack/tool lab >/dev/null

.PHONY: embed
embed:
	$(GO) run ./hack/embed $(if $(MANIFESTS_URL),--manifests-url="$(MANIFESTS_URL)") $(RELEASES)
