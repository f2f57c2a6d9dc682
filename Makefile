.DEFAULT_GOAL := help
.NOTPARALLEL:

export AWS_EC2_METADATA_DISABLED := true

# Everything but the race detector builds with these, and so shares one build cache.
STATIC := CGO_ENABLED=0 GOFLAGS="$(shell go env GOFLAGS) -trimpath"
GO := $(STATIC) go
# Watching bcrypt's cipher, whose state is never shared, would make each password cost seconds.
RACE := -race -gcflags=golang.org/x/crypto/blowfish=-race=false
# $(call tool,NAME) is the path of a pinned program, which is built on first use.
tool = "$$($(GO) run ./hack/tool $(1))"
# sudo would otherwise hide Go and the caches.
AS_ROOT = sudo --preserve-env env 'PATH=$$PATH' 'HOME=$$HOME'

GENERATED := api config docs/api.md internal/argocd
# The contract test has its own module, because Argo CD v2 needs older Kubernetes libraries.
CONTRACT := hack/tools/argocd-v2
# These tests drive bin/manager-race from outside, so it is there that the race detector belongs.
DRIVERS := ./test/operator ./test/e2e

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: demo
demo: ## Run the whole story on two local clusters; KEEP=1 leaves them running
	@$(MAKE) --no-print-directory tools
	@echo "Building the operator (about 3 minutes the first time)."
	@$(MAKE) --no-print-directory --silent build
	@$(GO) build -o bin/demo ./hack/demo
	@bin/demo $(if $(filter-out 0,$(KEEP)),--keep)

.PHONY: test
test: tools contract ## Run the contract test, the unit tests, then the API-server and end-to-end tests, with the race detector
	go build $(RACE) -o bin/manager-race ./cmd/manager
	go test $(RACE) $(TESTFLAGS) $$(go list ./... | grep -vF $(DRIVERS:.%=-e %))
	$(GO) test -timeout 40m -parallel 6 $(TESTFLAGS) $(DRIVERS)

# The test cache cannot see test/samples, which these tests build. Vetting is left to lint.
.PHONY: contract
contract: embed ## Read what the operator writes with Argo CD v2's own types and parsers
	$(GO) test -C $(CONTRACT) -count=1 -vet=off $(TESTFLAGS) ./contract

.PHONY: bench
bench: tools build ## Measure the running operator
	$(GO) test -run '^$$' -bench . -benchtime 100x ./test/bench

# The tools are built first, so that SUDO=1 makes root run the tests and build nothing but argocd-v2.
.PHONY: e2e-pods
e2e-pods: tools build ## Test the operator and Argo CD as real pods; needs root or SUDO=1, and .ci/install-pod-tools
	$(GO) test -tags pods -count=1 -v -timeout 40m $(if $(filter-out 0,$(SUDO)),-exec "$(AS_ROOT)") $(TESTFLAGS) ./test/pods

.PHONY: build
build: embed ## Build bin/manager; RELEASES="v3.5.13" embeds more of Argo CD's, from MANIFESTS_URL if set
	$(GO) build -o bin/manager ./cmd/manager

.PHONY: image
image: build ## Write the operator's image to bin/image.tar
	$(GO) run ./hack/image

.PHONY: generate
generate: ## Write the CRDs, the manager's role, the deep-copy functions and the API reference
	$(call tool,controller-gen) object paths=./api/... paths=./internal/argocd
	$(call tool,controller-gen) crd paths=./api/... output:crd:dir=config/crd/bases
	$(call tool,controller-gen) rbac:roleName=manager paths=./controllers/... paths=./internal/... output:rbac:dir=config/rbac
	$(call tool,crd-ref-docs) --log-level=error --config=hack/api-reference.yaml --source-path=api --max-depth=20 --renderer=markdown --output-path=docs/api.md

.PHONY: verify
verify: ## Fail if a generated file or go.mod is out of date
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
tools: ## Build the programs that the demo and the tests run
	@$(GO) run ./hack/tool lab >/dev/null

.PHONY: embed
embed:
	$(GO) run ./hack/embed $(if $(MANIFESTS_URL),--manifests-url="$(MANIFESTS_URL)") $(RELEASES)
